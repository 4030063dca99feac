// Timing a call, and making sure that it did the work.
import { isDeepStrictEqual } from "node:util";

export function expectEqual(what, actual, expected) {
  if (!isDeepStrictEqual(actual, expected)) {
    throw new Error(`${what}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
  }
}

/** Gives `[milliseconds, result]`. */
export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}
