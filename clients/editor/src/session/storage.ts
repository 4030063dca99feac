/** Gives undefined in a browser that keeps nothing for sites, where even naming a storage throws. */
export function withStorage<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
