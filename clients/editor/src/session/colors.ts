// A colour block's id is its colour, so users who pick at the same moment never give one id two colours.
import type { Block } from "voxsync";

export const IDS_PER_SLOT = 65536;
/** The last 32 of the 128 slots hold seven bits for each of red, green and blue. */
export const FIRST_COLOR_SLOT = 96;
const FIRST_COLOR_ID = FIRST_COLOR_SLOT * IDS_PER_SLOT;

export const channelsOf = (hex: string) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

export const hexOf = (channels: number[]) =>
  `#${channels.map((channel) => Math.round(channel).toString(16).padStart(2, "0")).join("")}`;

/** Of the nearest colour block to "#rrggbb". No channel is off by more than 1. */
export const colorId = (hex: string) =>
  FIRST_COLOR_ID + channelsOf(hex).reduce((bits, channel) => bits * 128 + (channel >> 1), 0);

/** The colour block that an id stands for, if it is among theirs. */
export function colorBlock(id: number): Block | undefined {
  if (id < FIRST_COLOR_ID) return undefined;
  const color = hexOf([14, 7, 0].map((shift) => (id >> shift) & 127).map((half) => half * 2 + (half >> 6)));
  return { id, name: color, color };
}

export const isColorBlock = ({ id, color }: Block) => color !== undefined && color === colorBlock(id)?.color;
