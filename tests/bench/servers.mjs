// The servers under test. Each starts in an empty folder and gives {port, pid, stop}, with
//   target:  what the load generator needs to know besides the port;
//   holds(): how many edits it applied and how many cells it has, unless it keeps nothing;
// voxsync also has all that daemon.mjs gives for a daemon and for its document.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addLayer, startDaemon } from "./daemon.mjs";
import { benchFolder, buildFolder, LISTENING, startServer } from "./processes.mjs";

async function fetchOk(port, path) {
  const response = await fetch(`http://127.0.0.1:${port}${path}`);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return response;
}

function slowSyncEnvironment(delayUs) {
  const library = join(buildFolder, "lib/libslow_sync.so");
  // The loader only warns about a missing library, and the disk would stay fast.
  if (!existsSync(library)) throw new Error(`${library} is not built`);
  return { LD_PRELOAD: library, SLOW_SYNC_US: String(delayUs) };
}

async function voxsync(folder, { syncDelayUs }) {
  const daemon = await startDaemon(folder, syncDelayUs ? slowSyncEnvironment(syncDelayUs) : {});
  const doc = daemon.document("bench");
  await doc.call("create");
  await doc.submit(addLayer("ground"));
  const holds = async () => {
    const { revision, layers } = await doc.call("info");
    // Each layer came in a revision of its own.
    return { edits: revision - layers.length, cells: layers.find(({ id }) => id === "ground").voxelCount };
  };
  return { ...daemon, ...doc, holds };
}

async function nats(folder, goSettings) {
  const config = join(folder, "nats.conf");
  writeFileSync(config, `listen: "127.0.0.1:-1"\nwebsocket { host: "127.0.0.1", port: -1, no_tls: true }\n`);
  // Debian puts it in /usr/sbin, which is not on a user's path.
  const env = { ...goSettings, PATH: `${process.env.PATH}:/usr/sbin` };
  return startServer(["nats-server", "--config", config], /websocket clients on ws:\/\/127\.0\.0\.1:(\d+)\n/, env);
}

export const hocuspocusDatabase = (folder) => join(folder, "documents.sqlite");

async function hocuspocus(folder, settings) {
  const script = join(benchFolder, "hocuspocus-server.mjs");
  const command = [process.execPath, script, hocuspocusDatabase(folder), JSON.stringify(settings)];
  const server = await startServer(command, LISTENING, { NODE_ENV: "production" });
  return { ...server, holds: async () => (await fetchOk(server.port, "/")).json() };
}

/** By the name of the load generator's protocol for them. */
export const servers = { voxsync, nats, hocuspocus };
