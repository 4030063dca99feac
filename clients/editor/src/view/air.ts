// The sky, the fog and the grid. Shaders work in sRGB, and with positions relative to the eye, which stay
// small wherever in the world that is.
import {
  DoubleSide, type DataArrayTexture, Mesh, PlaneGeometry, ShaderMaterial, Uniform, Vector2, Vector3,
} from "three";

/** The part of the reach that is free of fog. */
export const CLEAR = 0.62;

export const AIR_GLSL = /* glsl */ `
  uniform ivec3 eyeCell;
  uniform vec3 eyeInCell;
  uniform vec2 fogCentre;
  uniform float reach;
  varying vec3 fromEye;

  vec3 sky(vec3 direction) {
    const vec3 horizon = vec3(0.83, 0.90, 0.96), zenith = vec3(0.31, 0.55, 0.89), nadir = vec3(0.47, 0.56, 0.68);
    float up = 1.0 - max(direction.y, 0.0);
    return mix(mix(zenith, horizon, up * up * up), nadir, smoothstep(0.0, 0.95, -direction.y));
  }

  float fog() {
    return smoothstep(${CLEAR} * reach, reach, distance(fromEye.xz, fogCentre));
  }
`;

/** For a vertex shader. three.js makes `modelViewMatrix` in double precision. */
export const PROJECT_GLSL = /* glsl */ `
  vec4 seen = modelViewMatrix * vec4(position, 1.0);
  fromEye = seen.xyz * mat3(viewMatrix);
  gl_Position = projectionMatrix * seen;
`;

const SKY_VERTEX = /* glsl */ `
  varying vec3 fromEye;
  void main() {
    fromEye = vec3(position.x / projectionMatrix[0][0], position.y / projectionMatrix[1][1], -1.0) * mat3(viewMatrix);
    gl_Position = vec4(position.xy, 1.0, 1.0);
  }
`;

const GRID_FRAGMENT = /* glsl */ `
  ${AIR_GLSL}
  float lines(vec2 at) {
    vec2 pixel = fwidth(at), near = abs(fract(at + 0.5) - 0.5) / pixel;
    return (1.0 - min(min(near.x, near.y), 1.0)) * (1.0 - smoothstep(0.08, 0.4, max(pixel.x, pixel.y)));
  }
  void main() {
    vec2 at = vec2(eyeCell.xz & 15) + eyeInCell.xz + fromEye.xz;
    float line = max(0.4 * lines(at), 0.85 * lines(at / 16.0));
    gl_FragColor = vec4(mix(vec3(0.26, 0.31, 0.40), vec3(0.93, 0.96, 1.0), line), (0.5 + 0.3 * line) * (1.0 - fog()));
  }
`;

export class Air {
  readonly uniforms = {
    eyeCell: new Uniform(new Int32Array(3)),
    eyeInCell: new Uniform(new Vector3()),
    fogCentre: new Uniform(new Vector2()),
    reach: new Uniform(1),
    roofs: new Uniform<DataArrayTexture | null>(null),
  };

  readonly sky = new Mesh(new PlaneGeometry(2, 2), new ShaderMaterial({
    vertexShader: SKY_VERTEX,
    fragmentShader: `${AIR_GLSL} void main() { gl_FragColor = vec4(sky(normalize(fromEye)), 1.0); }`,
    depthWrite: false,
  }));

  readonly grid = new Mesh(new PlaneGeometry(2, 2).rotateX(-Math.PI / 2), new ShaderMaterial({
    uniforms: this.uniforms,
    vertexShader: `varying vec3 fromEye; void main() { ${PROJECT_GLSL} }`,
    fragmentShader: GRID_FRAGMENT,
    transparent: true,
    depthWrite: false,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
    side: DoubleSide,
  }));

  constructor() {
    // After the opaque voxels, so that only the pixels which they leave are shaded.
    Object.assign(this.sky, { frustumCulled: false, renderOrder: 1 });
    this.grid.renderOrder = -1;
  }

  /** Without a floor there is no grid. */
  update(eye: Vector3, centre: Vector3, reach: number, floor: number | null): void {
    const { uniforms, grid } = this;
    const cell = eye.clone().floor();
    uniforms.eyeCell.value.set(cell.toArray());
    uniforms.eyeInCell.value.subVectors(eye, cell);
    uniforms.fogCentre.value.set(centre.x - eye.x, centre.z - eye.z);
    uniforms.reach.value = reach;
    grid.visible = floor !== null;
    grid.position.set(centre.x, floor ?? 0, centre.z);
    grid.scale.setScalar(reach);
  }
}
