// A three.js material for each of the mesher's.
import {
  CanvasTexture, DoubleSide, FrontSide, NearestFilter, NearestMipmapLinearFilter, ShaderMaterial, Uniform, Vector3,
  Vector4,
} from "three";
import type { Blockset, Material } from "voxsync";
import { DEFAULT_TILE_SIZE, findBlockset } from "../session/atlases.js";
import type { Air } from "./air.js";
import type { Part } from "./jobs.js";
import { fragmentShader, vertexShader } from "./voxel-shader.js";

/** Where faces of two layers lie in one plane, the higher wins. Those above this one are level with each other. */
const MAX_LIFT = 8;

function textureOf(image: ImageBitmap): CanvasTexture {
  // Unlike a bitmap, a canvas can be premultiplied on upload, which keeps clear texels out of the mipmaps.
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(image, 0, 0);
  const options = { magFilter: NearestFilter, minFilter: NearestMipmapLinearFilter, premultiplyAlpha: true };
  return Object.assign(new CanvasTexture(canvas), options, { flipY: false });
}

/** The blocksets that have an image. */
export class Atlases {
  #blocksets: Blockset[] = [];
  #textures = new Map<string, { image: ImageBitmap; texture?: CanvasTexture }>();

  set(blocksets: Blockset[], images: ReadonlyMap<string, ImageBitmap>): void {
    const old = this.#textures;
    this.#blocksets = blocksets;
    this.#textures = new Map([...images].map(([id, image]) =>
      [id, old.get(id)?.image === image ? old.get(id)! : { image }]));
    for (const [id, entry] of old) if (this.#textures.get(id) !== entry) entry.texture?.dispose();
  }

  find({ textured, blocksetId, blocksetSlot, tileTexels }: Material) {
    const blockset = findBlockset(this.#blocksets, blocksetId, blocksetSlot);
    const entry = textured && blockset && this.#textures.get(blockset.id);
    if (!entry) return undefined;
    const pitch = blockset.tileSize ?? DEFAULT_TILE_SIZE;
    const sizes = pitch | tileTexels | entry.image.width | entry.image.height;
    const tiling = new Vector3(pitch, tileTexels || pitch, Math.log2(sizes & -sizes));
    return { texture: (entry.texture ??= textureOf(entry.image)), tiling };
  }
}

export class Materials {
  /** A colour for ghosts, and how much of it they take. */
  readonly wash = new Vector4();
  readonly #known = new Map<string, [ShaderMaterial, Material]>();

  constructor(private readonly air: Air, private readonly atlases: Atlases, private readonly isGhost: boolean) {}

  /** `order` is that of the layer. */
  get({ material, materialKey }: Part, order: number): ShaderMaterial {
    const lift = Math.min(order, MAX_LIFT) + (this.isGhost ? MAX_LIFT + 1 : 0);
    const key = `${lift}${materialKey}`;
    if (!this.#known.has(key)) this.#known.set(key, [this.#create(material, lift), material]);
    return this.#known.get(key)![0];
  }

  /** After a change to the atlases. */
  retexture(): void {
    for (const [shader, material] of this.#known.values()) this.#texture(shader, material);
  }

  #create(material: Material, lift: number): ShaderMaterial {
    const { alphaMode, alphaCutoff, doubleSided, textured } = material;
    const shader = new ShaderMaterial({
      vertexShader,
      fragmentShader,
      defines: { MASK: alphaMode === "mask", BLEND: alphaMode === "blend", TILED: textured, GHOST: this.isGhost },
      uniforms: {
        ...this.air.uniforms,
        atlas: new Uniform(null),
        tiling: new Uniform(null),
        cutoff: new Uniform(alphaCutoff),
        wash: new Uniform(this.wash),
      },
      side: doubleSided ? DoubleSide : FrontSide,
      transparent: alphaMode === "blend" || this.isGhost,
      depthWrite: alphaMode !== "blend",
      polygonOffset: lift > 0,
      polygonOffsetFactor: -lift / MAX_LIFT,
      polygonOffsetUnits: -lift,
    });
    this.#texture(shader, material);
    return shader;
  }

  #texture(shader: ShaderMaterial, material: Material): void {
    const atlas = this.atlases.find(material);
    shader.uniforms.atlas.value = atlas?.texture ?? null;
    shader.uniforms.tiling.value = atlas?.tiling;
    shader.defines.ATLAS = atlas !== undefined;
    shader.needsUpdate = true;
  }
}
