// Node.js has no flock. Instead each contender leaves a claim beside the file and then looks for
// others: of two that race, at least one sees the other. A claim is void once its process has gone.
import { readdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { threadId } from "node:worker_threads";
import { VoxsyncError } from "../error.js";

/** By this thread. Any other claim with its numbers is that of an earlier process, as in a container. */
const held = new Set<string>();

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Gives the function that unlocks it. */
export async function lock(file: string): Promise<() => Promise<void>> {
  const folder = dirname(file);
  const prefix = `${basename(file)}.lock-`;
  const own = `${prefix}${process.pid}-${threadId}`;
  const inUse = (claim: string) => new VoxsyncError("conflict", `${file} is in use, says ${join(folder, claim)}`);
  const unlock = () => rm(join(folder, own), { force: true }).finally(() => held.delete(file));
  if (held.has(file)) throw inUse(own);
  held.add(file);
  try {
    await writeFile(join(folder, own), "");
    for (const claim of await readdir(folder)) {
      const pid = claim.startsWith(prefix) && claim !== own && /^(\d+)-\d+$/.exec(claim.slice(prefix.length))?.[1];
      if (!pid) continue;
      if (isRunning(Number(pid))) throw inUse(claim);
      await rm(join(folder, claim), { force: true });
    }
  } catch (error) {
    await unlock();
    throw error;
  }
  return unlock;
}
