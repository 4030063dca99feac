// The height of the highest cell that blocks light in each column of the world, as a texture that wraps around.
// The shader shades what lies below, so a new roof needs no new mesh under it.
import { DataArrayTexture, IntType, RedIntegerFormat } from "three";
import type { Point } from "voxsync";
import { CHUNK_CELLS } from "./jobs.js";

/** In columns. No area may be wider. */
export const ROOFS_EDGE = 1024;
/** Each layer of the texture is a square of this edge, and is uploaded by itself. */
export const PAGE_EDGE = 64;
/** Added to each height, so that 0 lies below the world. */
export const HEIGHT_BIAS = 2 ** 27;

const PAGES = ROOFS_EDGE / PAGE_EDGE;
const PAGE_COLUMNS = PAGE_EDGE * PAGE_EDGE;

/** The `roofs` of a mesh, and where that stands. */
export interface Roof { origin: Point; heights: Uint8Array }

const wrap = (axis: number) => axis & (ROOFS_EDGE - 1);
const tileOf = (x: number, z: number) => wrap(x & -CHUNK_CELLS) + wrap(z & -CHUNK_CELLS) * ROOFS_EDGE;
const tilesOf = ({ origin: { x, z } }: Roof) =>
  [0, CHUNK_CELLS - 1].flatMap((dx) => [0, CHUNK_CELLS - 1].map((dz) => tileOf(x + dx, z + dz)));
const pageOf = (x: number, z: number) => Math.floor(wrap(x) / PAGE_EDGE) + Math.floor(wrap(z) / PAGE_EDGE) * PAGES;
const indexOf = (x: number, z: number) =>
  pageOf(x, z) * PAGE_COLUMNS + (x & (PAGE_EDGE - 1)) + (z & (PAGE_EDGE - 1)) * PAGE_EDGE;

export class Roofs {
  readonly #heights = new Int32Array(ROOFS_EDGE * ROOFS_EDGE);
  readonly texture = new DataArrayTexture(this.#heights, PAGE_EDGE, PAGE_EDGE, PAGES * PAGES);
  /** By the squares of 16 columns that they reach into. */
  readonly #roofs = new Map<number, Set<Roof>>();
  readonly #stale = new Set<number>();

  constructor() {
    Object.assign(this.texture, { format: RedIntegerFormat, type: IntType, needsUpdate: true });
  }

  add(roof: Roof): void {
    for (const tile of tilesOf(roof)) {
      this.#roofs.set(tile, (this.#roofs.get(tile) ?? new Set<Roof>()).add(roof));
      this.#stale.add(tile);
    }
  }

  remove(roof: Roof): void {
    for (const tile of tilesOf(roof)) {
      this.#roofs.get(tile)?.delete(roof);
      this.#stale.add(tile);
    }
  }

  /** Brings the texture up to date. */
  flush(): void {
    for (const tile of this.#stale) {
      const [left, back] = [tile % ROOFS_EDGE, Math.floor(tile / ROOFS_EDGE)];
      for (let z = back; z < back + CHUNK_CELLS; z++) {
        this.#heights.fill(0, indexOf(left, z), indexOf(left, z) + CHUNK_CELLS);
      }
      for (const roof of this.#roofs.get(tile) ?? []) this.#raise(tile, roof);
      this.texture.addLayerUpdate(pageOf(left, back));
      this.texture.needsUpdate = true;
    }
    this.#stale.clear();
  }

  #raise(tile: number, { origin, heights }: Roof): void {
    for (let column = 0; column < heights.length; column++) {
      const x = origin.x + (column % CHUNK_CELLS);
      const z = origin.z + Math.floor(column / CHUNK_CELLS);
      if (heights[column] === 0 || tileOf(x, z) !== tile) continue;
      const index = indexOf(x, z);
      this.#heights[index] = Math.max(this.#heights[index], HEIGHT_BIAS + origin.y + heights[column] - 1);
    }
  }
}
