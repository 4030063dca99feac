import { times } from "../support/commands.mjs";
import { model, palette, voxFile } from "./vox.mjs";

/** Red at (0, 0, -1) and green at (2, 0, -1). */
export const TWO_DOTS = voxFile([
  model(
    [3, 1, 1],
    [
      [0, 0, 0, 1],
      [2, 0, 0, 2],
    ],
  ),
  palette("ff0000ff", "00ff00ff"),
]);

/** Eight thousand million voxels: a test has time to interrupt its import. */
export const SLOW_WORLD = JSON.stringify({
  version: 5,
  chunkSize: 64,
  layers: [{ palette: [{ block: 1 }], chunks: times(2 ** 15, (x) => ({ at: [x, 0, 0], runs: [64 ** 3, 1] })) }],
});
