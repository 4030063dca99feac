// Waiting that ends: a test that hangs fails and says what it waited for.
import { setTimeout as sleep } from "node:timers/promises";

/** Far above what anything takes, even under sanitizers on a busy machine. */
export const PATIENCE_MS = 60_000;

const POLL_MS = 10;

const gaveUp = (what) => new Error(`gave up waiting for ${what}`);

export function within(promise, what, patienceMs = PATIENCE_MS) {
  // Made here so that its stack shows the caller.
  const error = gaveUp(what);
  let timer;
  const deadline = new Promise((_, fail) => {
    timer = setTimeout(fail, patienceMs, error);
  });
  return Promise.race([promise, deadline]).finally(() => clearTimeout(timer));
}

/** Calls `probe` until it gives something truthy, and returns that. */
export async function eventually(probe, what) {
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    const found = await probe();
    if (found) return found;
    await sleep(POLL_MS);
  }
  throw gaveUp(what);
}
