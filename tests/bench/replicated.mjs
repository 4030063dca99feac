// The servers that real replicas are measured on. Each has
//   store(folder, terrains): leaves in the folder a document for each {name: batches};
//   start(folder):           a server on that folder, as processes.mjs gives it, with
//     join(name, count):     {ms, bytes, voxels} of that many joins at once; `voxels` has each one's;
//     fill(side, rounds):    the same for each fill of a box, with the reader's voxels.
import { SQLite } from "@hocuspocus/extension-sqlite";
import { join } from "node:path";
import * as Y from "yjs";
import { timed } from "./checks.mjs";
import { withDaemon } from "./daemon.mjs";
import { buildFolder, runPinned } from "./processes.mjs";
import { hocuspocusDatabase, servers } from "./servers.mjs";
import { CELLS, cellsOf, importTerrain } from "./terrain.mjs";
import { chunksOf, countVoxels, joinYjs } from "./yjs-replica.mjs";

const CHUNK_SIDE = 16;

export const voxsync = {
  name: "voxsync",
  store: (folder, terrains) =>
    withDaemon(folder, async (daemon) => {
      for (const [name, batches] of Object.entries(terrains)) {
        await daemon.document(name).call("create");
        await importTerrain(daemon.document(name), batches);
      }
    }),
  async start(folder) {
    const server = await servers.voxsync(folder, {});
    const run = async (plan) => {
      const whole = JSON.stringify({ ...plan, port: server.port, token: server.target.token });
      return JSON.parse(await runPinned("generator", [join(buildFolder, "bin/voxsync-replicas"), whole]));
    };
    return {
      ...server,
      join: (document, joins) => run({ document, joins }),
      fill: (side, fills) => run({ document: "bench", side, fills }),
    };
  },
};

async function storeInSqlite(folder, terrains) {
  const extension = new SQLite({ database: hocuspocusDatabase(folder) });
  await extension.onConfigure();
  for (const [documentName, batches] of Object.entries(terrains)) {
    const document = new Y.Doc();
    for (const [x, y, z, bytes] of batches.flatMap(({ chunks }) => chunks)) {
      chunksOf(document).set(`${x},${y},${z}`, cellsOf(bytes));
    }
    await extension.onStoreDocument({ documentName, document });
  }
  extension.db.close();
}

const receivedBy = (replicas) => replicas.reduce((sum, replica) => sum + replica.receivedBytes(), 0);

async function joinDocs(port, name, count) {
  const [ms, replicas] = await timed(() => Promise.all(Array.from({ length: count }, () => joinYjs(port, name))));
  replicas.forEach(({ socket }) => socket.terminate());
  return { ms, bytes: receivedBy(replicas), voxels: replicas.map(({ doc }) => countVoxels(doc)) };
}

async function fillOnce(author, reader, keys, block) {
  const bytesBefore = receivedBy([author, reader]);
  // The echo to the author would take the core from the reader.
  author.socket.pause();
  const [ms] = await timed(() => {
    const cells = new Uint8Array(CELLS).fill(block);
    author.edit(() => keys.forEach((key) => chunksOf(author.doc).set(key, cells)));
    return reader.until(() => chunksOf(reader.doc).get(keys.at(-1))?.at(-1) === block);
  });
  author.socket.resume();
  await author.sync();
  return { ms, bytes: receivedBy([author, reader]) - bytesBefore, voxels: [countVoxels(reader.doc)] };
}

async function fillDocs(port, side, rounds) {
  const steps = [...Array(side / CHUNK_SIDE).keys()];
  const keys = steps.flatMap((x) => steps.flatMap((y) => steps.map((z) => `${x},${y},${z}`)));
  const replicas = [await joinYjs(port, "bench"), await joinYjs(port, "bench")];
  const fills = [];
  for (let round = 1; round <= rounds; round++) fills.push(await fillOnce(...replicas, keys, round));
  replicas.forEach(({ socket }) => socket.terminate());
  return fills;
}

export const hocuspocus = {
  name: "Hocuspocus",
  store: storeInSqlite,
  async start(folder) {
    const server = await servers.hocuspocus(folder, { flushDelay: false });
    return {
      ...server,
      join: (name, count) => joinDocs(server.port, name, count),
      fill: (side, rounds) => fillDocs(server.port, side, rounds),
    };
  },
};
