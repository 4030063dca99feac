// The tiles of an atlas, and the blocks that are made of them.
import type { Block, Blockset } from "voxsync";
import { DEFAULT_TILE_SIZE } from "../../session/atlases.js";
import { FIRST_COLOR_SLOT, IDS_PER_SLOT, hexOf } from "../../session/colors.js";
import { penFor } from "./draw.js";

/** Transparency is judged from this many pixels a side, at most. */
const SAMPLES = 64;

export class Tiles {
  readonly count: number;
  readonly #size: number;
  readonly #columns: number;

  constructor(readonly blockset: Blockset, readonly image: ImageBitmap) {
    this.#size = blockset.tileSize ?? DEFAULT_TILE_SIZE;
    this.#columns = Math.floor(image.width / this.#size);
    this.count = this.#columns * Math.floor(image.height / this.#size);
  }

  placeOf(index: number) {
    return { col: index % this.#columns, row: Math.floor(index / this.#columns) };
  }

  draw(pen: CanvasRenderingContext2D, index: number): void {
    const { col, row } = this.placeOf(index);
    pen.drawImage(this.image, col * this.#size, row * this.#size, this.#size, this.#size, 0, 0, 1, 1);
  }

  /** A cube without an id yet. Its colour is the tile's mean, for exports that have no textures. */
  blockAt(index: number): Block {
    const side = Math.min(this.#size, SAMPLES);
    const pen = penFor(document.createElement("canvas"), side);
    this.draw(pen, index);
    const { data } = pen.getImageData(0, 0, side, side);
    const alphas = data.filter((_, at) => at % 4 === 3);
    const weight = alphas.reduce((sum, alpha) => sum + alpha, 0);
    const mean = [0, 1, 2].map((channel) => alphas.reduce((sum, alpha, at) => sum + alpha * data[4 * at + channel], 0));
    const isPartial = (alpha: number) => alpha > 0 && alpha < 255;
    return {
      id: 0,
      name: `${this.blockset.id} ${index + 1}`,
      defaultTexture: { ...this.placeOf(index), blocksetId: this.blockset.id },
      alphaMode: alphas.some(isPartial) ? "blend" : alphas.includes(0) ? "mask" : "opaque",
      ...(weight > 0 && { color: hexOf(mean.map((sum) => sum / weight)) }),
    };
  }
}

/**
 * Free ids in the upper half of a blockset's slot, clear of those that imports count up. They start at random, so that
 * users who make blocks at the same moment are unlikely to meet.
 */
export function freeIds({ slot = 0 }: Blockset, count: number, taken: ReadonlyMap<number, Block>): number[] {
  const half = IDS_PER_SLOT / 2;
  const start = Math.floor(Math.random() * half);
  const ids = Array.from({ length: half }, (_, step) => slot * IDS_PER_SLOT + half + ((start + step) % half))
    .filter((id) => !taken.has(id));
  if (slot >= FIRST_COLOR_SLOT || ids.length < count) throw new Error("This atlas has no ids left for new blocks.");
  return ids.slice(0, count);
}
