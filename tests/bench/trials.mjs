// A trial is {label, run}: `run(timing)` measures once and gives an object of figures.
// Trials with the same label do the same work.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { benchFolder, buildFolder, runPinned, withScratchFolder } from "./processes.mjs";
import { servers } from "./servers.mjs";

export async function generateLoad(server, plan) {
  const whole = { ...plan, ...server.target, port: server.port, serverPid: server.pid };
  const command = [join(buildFolder, "bin/voxsync-load"), JSON.stringify(whole)];
  const { figures, written } = JSON.parse(await runPinned("generator", command));
  const held = await server.holds?.();
  if (held && !isDeepStrictEqual(held, written)) {
    throw new Error(
      `the peers wrote ${JSON.stringify(written)}, but the server has ${JSON.stringify(held)}`,
    );
  }
  return figures;
}

/** A fresh server under the load of `work.plan` (load/plan.c), then a check of what it holds. */
export function loadTrial({ name, protocol, settings = {} }, work) {
  const run = (timing) =>
    withScratchFolder(async (folder) => {
      const server = await servers[protocol](folder, settings);
      try {
        return await generateLoad(server, { ...work.plan, ...timing, protocol });
      } catch (error) {
        throw new Error(`${name}: ${error.message}\n${await server.stop()}`, { cause: error });
      } finally {
        await server.stop();
      }
    });
  return { label: `${name}, ${work.name}`, run };
}

/** Syncs a file where the servers keep their data, from their core. */
export function diskSyncTrial(intervalUs, count) {
  const script = join(benchFolder, "disk-sync.mjs");
  const run = () =>
    withScratchFolder(async (folder) => {
      const command = [process.execPath, script, join(folder, "synced"), intervalUs, count];
      return JSON.parse(await runPinned("server", command.map(String)));
    });
  return { label: "disk", run };
}
