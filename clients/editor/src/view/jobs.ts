// What the page and the mesher's worker tell each other.
import type { Chunk, Material } from "voxsync";

/** Chunks are drawn together in cubes of this many along each edge. */
export const REGION_CHUNKS = 4;
export const CHUNK_CELLS = 16;

/** The faces of one material in a chunk. Positions count from the origin of its region. */
export interface Part {
  material: Material;
  /** Equal for equal materials. */
  materialKey: string;
  indices: Uint32Array;
  attributes: {
    position: Float32Array;
    uv: Float32Array;
    tile: Float32Array;
    tint: Uint8Array;
    /** The normal, and then the occlusion. */
    facing: Int8Array;
  };
}

export interface Meshed { chunk: Chunk; parts: Part[]; roofs?: Uint8Array }

/** Each job gets one, in their order. */
export type Answer = { meshed: Meshed[] } | { error: string };

export const regionOf = ({ key }: Chunk) => key.map((axis) => Math.floor(axis / REGION_CHUNKS));
