// A colour block's id is its colour, so users who pick at the same moment never give one id two colours.
import type { Block } from "voxsync";

/** The last 32 of the 128 slots hold seven bits for each of red, green and blue. */
export const FIRST_COLOR_SLOT = 96;
const FIRST_COLOR_ID = FIRST_COLOR_SLOT * 65536;

/** The nearest block to "#rrggbb". No channel is off by more than 1. */
export function colorBlock(hex: string): Block {
  const channels = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) >> 1);
  const color = `#${channels.map((half) => (half * 2 + (half >> 6)).toString(16).padStart(2, "0")).join("")}`;
  return { id: FIRST_COLOR_ID + channels.reduce((bits, half) => bits * 128 + half), name: color, color };
}
