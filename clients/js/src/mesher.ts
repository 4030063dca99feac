// The mesher of doc/mesh.h. docs/meshing.md has its rules.
import { expect } from "./checks.js";
import type { Core } from "./core.js";
import { VoxsyncError } from "./error.js";
import type { AlphaMode, Box, ChunkKey, Point } from "./model.js";
import type { Source } from "./reads.js";
import type { Address } from "./values.js";

export interface MesherOptions {
  /** Joins equal faces into rectangles. Their tile then repeats, which takes a shader. */
  greedy?: boolean;
  /** Fills in `occlusion`. */
  occlusion?: boolean;
}

/** What a read with these fields sees, as if it were the only layer and lay at the origin. */
export type Excerpt = Partial<Box> & Source;

/** A chunk of a layer. */
export interface Chunk {
  /** Equal for the same chunk, as a key for a Map. */
  id: string;
  /** Of its layer. */
  handle: number;
  key: ChunkKey;
}

/** A mesher gives the same object for equal materials, so that it can be the key of a Map. */
export interface Material {
  alphaMode: AlphaMode;
  alphaCutoff: number;
  doubleSided: boolean;
  materialGroup: string | null;
  blendGroup: string | null;
  textured: boolean;
  /** If it is null, the atlas is the blockset with `blocksetSlot`. */
  blocksetId: string | null;
  blocksetSlot: number;
  /** The edge of a tile, or 0 for the blockset's `tileSize`. */
  tileTexels: number;
}

/** A run of `indices`, and the run of vertices that it uses. */
export interface Batch { material: Material; start: number; count: number; firstVertex: number; vertexCount: number }

/** The arrays are the caller's own, and share one buffer. */
export interface Mesh {
  /** Where it stands in the world: its layer's position plus 16 × its key. */
  origin: Point;
  /** At x + 16 z: 1 more than the y of the highest cell there that blocks light, or 0. */
  roofs: Uint8Array<ArrayBuffer>;
  /** Triangles, anticlockwise from outside. */
  indices: Uint32Array<ArrayBuffer>;
  /** Three for each vertex, in cells from `origin`. */
  positions: Float32Array<ArrayBuffer>;
  /** Two for each: in tiles, right and down. */
  uvs: Float32Array<ArrayBuffer>;
  /** Two for each: the tile's column and row in the atlas. */
  tiles: Float32Array<ArrayBuffer>;
  /** Four for each: the block's sRGB and alpha, else white. */
  colors: Uint8Array<ArrayBuffer>;
  /** Three for each, of length 127. */
  normals: Int8Array<ArrayBuffer>;
  /** One for each, from 0 in the open to 255 in a corner. */
  occlusion: Uint8Array<ArrayBuffer>;
  /** One for each material. */
  batches: Batch[];
}

/** The words of `struct arrays` in wasm/mesher.c, of a `struct vx_batch` and of a `struct vx_mesh_place`. */
const ARRAYS_WORDS = 9;
const BATCH_WORDS = 5;
const PLACE_WORDS = 4;
const COLUMNS = 16 * 16;

type ArrayKind<T> = new (buffer: ArrayBuffer, offset: number, length: number) => T;

class MesherBase {
  readonly #core: Core;
  #address: Address;
  readonly #materials = new Map<string, Material>();
  /** Addresses last until the next `advance`. */
  readonly #materialsAt = new Map<Address, Material>();

  /** @internal */
  constructor(core: Core, { greedy = false, occlusion = false }: MesherOptions) {
    this.#core = core;
    this.#address = core.check(core.exports.newMesher(greedy, occlusion));
  }

  /** @internal */
  protected call(name: "dirtyChunks" | "packJob" | "unpackJob", value: unknown): Uint8Array<ArrayBuffer> {
    return this.#core.call((at) => this.#core.exports[name](this.#live(), at), value) as Uint8Array<ArrayBuffer>;
  }

  /** @internal */
  protected advance(name: "dirtyChunks" | "unpackJob", value: unknown): Chunk[] {
    const places = new Int32Array(this.call(name, value).buffer);
    this.#materialsAt.clear();
    const chunks: Chunk[] = [];
    for (let at = 0; at < places.length; at += PLACE_WORDS) {
      const key: ChunkKey = [places[at + 1], places[at + 2], places[at + 3]];
      chunks.push({ id: `${places[at]}/${key.join()}`, handle: places[at], key });
    }
    return chunks;
  }

  /** The chunk as it was at the last call of `dirty` or `unpack`, or null if it shows nothing. */
  mesh({ handle, key }: Omit<Chunk, "id">): Mesh | null {
    const { exports, values } = this.#core;
    const arrays = this.#core.check(exports.meshChunk(this.#live(), handle, ...key));
    const [vertices, indices, batches, bytesAt, size, batchesAt, x, y, z] = values.words(arrays, ARRAYS_WORDS);
    if (indices === 0) return null;
    const buffer = values.copy(bytesAt, size);
    let offset = 0;
    const next = <T extends ArrayBufferView>(Kind: ArrayKind<T>, length: number): T => {
      const array = new Kind(buffer, offset, length);
      offset += array.byteLength;
      return array;
    };
    return {
      origin: { x, y, z },
      roofs: next(Uint8Array<ArrayBuffer>, COLUMNS),
      indices: next(Uint32Array<ArrayBuffer>, indices),
      positions: next(Float32Array<ArrayBuffer>, 3 * vertices),
      uvs: next(Float32Array<ArrayBuffer>, 2 * vertices),
      tiles: next(Float32Array<ArrayBuffer>, 2 * vertices),
      colors: next(Uint8Array<ArrayBuffer>, 4 * vertices),
      normals: next(Int8Array<ArrayBuffer>, 3 * vertices),
      occlusion: next(Uint8Array<ArrayBuffer>, vertices),
      batches: Array.from({ length: batches }, (_, index) => this.#batch(batchesAt + 4 * BATCH_WORDS * index)),
    };
  }

  /** Lets go of the version that it holds. */
  dispose(): void {
    if (this.#address !== 0) this.#core.exports.freeMesher(this.#address);
    this.#address = 0;
  }

  #live(): Address {
    if (this.#address === 0) throw new VoxsyncError("invalid", "the mesher has been disposed of");
    return this.#address;
  }

  #batch(at: Address): Batch {
    const [materialAt, firstVertex, vertexCount, start, count] = this.#core.values.words(at, BATCH_WORDS);
    return { material: this.#material(materialAt), start, count, firstVertex, vertexCount };
  }

  #material(at: Address): Material {
    const known = this.#materialsAt.get(at);
    if (known) return known;
    const described = this.#core.take(this.#core.exports.material(at)) as Material;
    const key = JSON.stringify(described);
    const material = this.#materials.get(key) ?? Object.freeze(described);
    this.#materials.set(key, material);
    this.#materialsAt.set(at, material);
    return material;
  }
}

export class Mesher extends MesherBase {
  readonly #only: Excerpt | undefined;

  /** @internal */
  constructor(core: Core, options: MesherOptions & { only?: Excerpt }) {
    super(core, options);
    this.#only = options.only;
  }

  /** The chunks whose meshes have changed since the last call; at first, all. */
  dirty(): Chunk[] {
    return this.advance("dirtyChunks", this.#only);
  }

  /** All that a JobMesher needs for these chunks, as they were at the last call of `dirty`. */
  pack(chunks: Omit<Chunk, "id">[]): Uint8Array<ArrayBuffer> {
    const places = Int32Array.from(chunks.flatMap(({ handle, key }) => [handle, ...key]));
    return this.call("packJob", new Uint8Array(places.buffer));
  }
}

/** A mesher without a document, for a worker. */
export class JobMesher extends MesherBase {
  /** Takes what `pack` gave, in place of the last job, and gives its chunks. */
  unpack(job: Uint8Array): Chunk[] {
    expect(job instanceof Uint8Array, "job", "a Uint8Array");
    return this.advance("unpackJob", job);
  }
}
