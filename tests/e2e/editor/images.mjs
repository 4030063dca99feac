import { PNG } from "pngjs";
import { times } from "../support/commands.mjs";

/** A PNG with a row of square tiles, each of one colour `[r, g, b, a]`. */
export function atlasOf(side, tiles) {
  const image = new PNG({ width: side * tiles.length, height: side });
  image.data.set(times(side, () => tiles.map((tile) => times(side, () => tile))).flat(3));
  return PNG.sync.write(image);
}
