// A layer's place in the stack is its rank: a fraction in base 62 that does not end in 0.
import type { Layer } from "voxsync";

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/** `low` is less than `high`. An empty one is no bound. */
function rankBetween(low: string, high: string): string {
  const below = DIGITS.indexOf(low[0] ?? "0");
  const above = high ? DIGITS.indexOf(high[0]) : DIGITS.length;
  if (above - below > 1) return DIGITS[(below + above) >> 1];
  return DIGITS[below] + rankBetween(low.slice(1), above === below ? high.slice(1) : "");
}

/** The new ranks that leave `below` other layers under the one with that id. The stack is from the bottom up. */
export function ranksToMove(stack: Layer[], id: string, below: number): [id: string, rank: string][] {
  const others = stack.filter((layer) => layer.id !== id);
  const low = others[below - 1]?.rank ?? "";
  const above = others.slice(below);
  // Users who move layers at once can give them the same rank. Nothing fits between those, so they move too.
  const tied = above.filter(({ rank }) => rank === low);
  const high = above[tied.length]?.rank ?? "";
  let rank = low;
  return [id, ...tied.map((layer) => layer.id)].map((moved) => [moved, (rank = rankBetween(rank, high))]);
}
