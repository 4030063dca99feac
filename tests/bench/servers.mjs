// The servers under test. Each starts in an empty folder and gives {port, pid, stop}, with
//   target:  what the load generator needs to know besides the port;
//   holds(): how many edits it applied and how many cells it has, unless it keeps nothing;
//   call(), post(): for voxsync, a request to its document, with JSON or with any body.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { benchFolder, buildFolder, runPinned, startServer } from "./processes.mjs";

const LISTENING = /listening on http:\/\/127\.0\.0\.1:(\d+)\n/;

async function fetchOk(port, path, options) {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, options);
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
  const daemon = join(buildFolder, "bin/voxsyncd");
  const data = ["--data", folder];
  const env = syncDelayUs ? slowSyncEnvironment(syncDelayUs) : {};
  const server = await startServer([daemon, ...data, "--listen", "127.0.0.1:0"], LISTENING, env);
  const token = await runPinned("generator", [daemon, "token", ...data, "--user", "bench", "--role", "admin"]);
  const path = "/v1/docs/bench";
  const post = (method, type, body) =>
    fetchOk(server.port, `${path}/${method}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": type },
      body,
    });
  const call = async (method, params = {}) => (await post(method, "application/json", JSON.stringify(params))).json();
  await call("create");
  const start = await call("submit", {
    commands: [{ action: "added", layerId: "ground", metadata: { name: "Ground" } }],
  });
  const holds = async () => {
    const { revision, layers } = await call("info");
    return { edits: revision - start.revision, cells: layers[0].voxelCount };
  };
  return { ...server, target: { path, token }, holds, call, post };
}

async function nats(folder, goSettings) {
  const config = join(folder, "nats.conf");
  writeFileSync(config, `listen: "127.0.0.1:-1"\nwebsocket { host: "127.0.0.1", port: -1, no_tls: true }\n`);
  // Debian puts it in /usr/sbin, which is not on a user's path.
  const env = { ...goSettings, PATH: `${process.env.PATH}:/usr/sbin` };
  return startServer(["nats-server", "--config", config], /websocket clients on ws:\/\/127\.0\.0\.1:(\d+)\n/, env);
}

async function hocuspocus(folder, settings) {
  const script = join(benchFolder, "hocuspocus-server.mjs");
  const command = [process.execPath, script, join(folder, "documents.sqlite"), JSON.stringify(settings)];
  const server = await startServer(command, LISTENING, { NODE_ENV: "production" });
  return { ...server, holds: async () => (await fetchOk(server.port, "/")).json() };
}

/** By the name of the load generator's protocol for them. */
export const servers = { voxsync, nats, hocuspocus };
