import { AIR_GLSL, PROJECT_GLSL } from "./air.js";
import { HEIGHT_BIAS, PAGE_EDGE, ROOFS_EDGE } from "./roofs.js";

export const vertexShader = /* glsl */ `
  attribute vec2 tile;
  attribute vec4 tint, facing;
  varying vec3 fromEye, outward;
  varying vec4 paint;
  varying vec2 corner;
  // With multisampling, these would else be taken from beyond the edge of a face.
  centroid varying vec3 uvAndOcclusion;

  void main() {
    ${PROJECT_GLSL}
    outward = mat3(modelMatrix) * facing.xyz;
    paint = tint;
    corner = tile;
    uvAndOcclusion = vec3(uv, facing.w);
  }
`;

export const fragmentShader = /* glsl */ `
  ${AIR_GLSL}
  uniform sampler2D atlas;
  // The pitch of the atlas and the edge of a tile in texels, and the last mipmap in which tiles stay apart.
  uniform vec3 tiling;
  uniform float cutoff;
  uniform vec4 wash;
  uniform highp isampler2DArray roofs;
  varying vec3 outward;
  varying vec4 paint;
  varying vec2 corner;
  centroid varying vec3 uvAndOcclusion;

  const vec3 SUN = vec3(0.16, 0.87, 0.47);

  vec4 surface(vec2 inTile, float cellsPerPixel) {
  #ifdef ATLAS
    vec2 texel = round(corner * tiling.x) + min(floor(inTile * tiling.y), tiling.y - 1.0) + 0.5;
    float level = min(log2(cellsPerPixel * tiling.y) + 0.4, tiling.z);
    vec4 color = textureLod(atlas, texel / vec2(textureSize(atlas, 0)), level);
    return vec4(color.rgb / max(color.a, 0.004), color.a);
  #else
    // Even black keeps a little of the light, which shows its form.
    vec4 color = vec4(0.06 + 0.94 * paint.rgb, paint.a);
    #ifdef TILED
      // Tiles of an atlas that is missing can at least be told apart.
      if (color.r + color.g + color.b > 2.99)
        color.rgb = 0.62 + 0.2 * cos(dot(round(corner), vec2(2.4, 1.1)) + vec3(0, 2, 4));
    #endif
    // Faint seams show the cells of a plain wall.
    vec2 toEdge = 0.5 - abs(inTile - 0.5);
    float seam = 1.0 - min(min(toEdge.x, toEdge.y) / cellsPerPixel, 1.0);
    return vec4(color.rgb * (1.0 - 0.13 * seam * (1.0 - smoothstep(0.03, 0.2, cellsPerPixel))), color.a);
  #endif
  }

  float isOpen(ivec2 column, float height) {
    ivec2 at = (eyeCell.xz + column) & ${ROOFS_EDGE - 1};
    ivec2 page = at >> ${Math.log2(PAGE_EDGE)};
    int roof = texelFetch(roofs, ivec3(at & ${PAGE_EDGE - 1}, page.x + ${ROOFS_EDGE / PAGE_EDGE} * page.y), 0).r;
    return step(float(roof - ${HEIGHT_BIAS} - eyeCell.y), height + 0.02);
  }

  // 0 under a block that blocks light, and 1 in the open, with a soft edge between columns.
  float daylight(vec3 normal) {
    vec3 at = eyeInCell + fromEye + 0.5 * normal;
    vec2 low = floor(at.xz - 0.5), part = smoothstep(0.15, 0.85, at.xz - 0.5 - low);
    ivec2 column = ivec2(low);
    return mix(mix(isOpen(column, at.y), isOpen(column + ivec2(1, 0), at.y), part.x),
               mix(isOpen(column + ivec2(0, 1), at.y), isOpen(column + 1, at.y), part.x), part.y);
  }

  vec3 light(vec3 normal, float day) {
    vec3 ambient = mix(vec3(0.58, 0.55, 0.53), vec3(0.67, 0.71, 0.79), 0.5 + 0.5 * normal.y) + 0.08 * abs(normal.z);
    vec3 sun = vec3(0.38, 0.31, 0.19) * max(dot(normal, SUN), 0.0);
    return (ambient * mix(0.9, 1.0, day) + sun * mix(0.25, 1.0, day)) * (1.0 - 0.46 * uvAndOcclusion.z);
  }

  void main() {
    vec4 color = surface(fract(uvAndOcclusion.xy), sqrt(length(dFdx(fromEye)) * length(dFdy(fromEye))));
  #ifdef MASK
    if (color.a < cutoff) discard;
  #endif
  #ifndef BLEND
    color.a = 1.0;
  #endif
    vec3 normal = gl_FrontFacing ? outward : -outward;
  #ifdef GHOST
    gl_FragColor = vec4(mix(color.rgb, wash.rgb, wash.a) * light(normal, 1.0), 0.72 * max(color.a, 0.5));
  #else
    vec3 sight = normalize(fromEye);
    float day = daylight(normal);
    color.rgb *= light(normal, day);
    #ifdef BLEND
      // Water and glass mirror the sky at a flat angle.
      float glance = 1.0 - abs(dot(sight, normal));
      color = mix(color, vec4(sky(reflect(sight, normal)), 1.0), 0.55 * day * pow(glance, 4.0));
    #endif
    gl_FragColor = vec4(mix(color.rgb, sky(sight), fog()), color.a);
  #endif
  }
`;
