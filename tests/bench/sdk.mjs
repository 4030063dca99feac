// The SDK in Node.js against a daemon: edits, a join, reads and meshing.
import { join } from "node:path";
import { expectEqual } from "./checks.mjs";
import { withDaemon } from "./daemon.mjs";
import { median } from "./median.mjs";
import { pinToGeneratorCore, withScratchFolder } from "./processes.mjs";
import { markdownTable, NUMBER } from "./report.mjs";
import { importTerrain, TERRAIN, terrainBatches } from "./terrain.mjs";

const VOXELS = 4_000_000;
const EDITS = 100_000;
const BURST = 1000;
const DOWN = { x: 0.01, y: -1, z: 0 };

const cell = (index) => ({ x: index % 200, y: 130 + Math.floor(index / 40_000), z: Math.floor(index / 200) % 200 });
const rock = (index) => ({ x: (index * 7) % 200, y: index % 48, z: (index * 13) % 200 });

function repeat(count, work) {
  for (let index = 0; index < count; index++) work(index);
  return count;
}

async function setInBursts(doc, blockId) {
  for (let first = 0; first < EDITS; first += BURST) {
    repeat(BURST, (index) => doc.setVoxel(TERRAIN, { position: cell(first + index), blockId }));
    await doc.settled();
  }
  expectEqual("the last edit", (await doc.request("get", { position: cell(EDITS - 1) })).blockId, blockId);
  return EDITS;
}

function meshAll(doc, options) {
  const mesher = doc.mesher(options);
  const count = mesher.dirty().map((chunk) => mesher.mesh(chunk)?.indices.length).length;
  mesher.dispose();
  return count;
}

/** Each gets a block id of its own, and gives how many units it has done. */
const trialsOn = (doc, kept, mesher, connect) => [
  ["Join 4 million voxels", "join", async () => {
    const joined = await connect();
    expectEqual("the revision", joined.revision, doc.revision);
    await joined.close();
    return 1;
  }],
  ["`getVoxel`", "call", () => repeat(200_000, (index) => doc.getVoxel(rock(index)).blockId)],
  ["`worldBounds`", "call", () => repeat(20_000, () => doc.worldBounds(TERRAIN))],
  ["`raycast` down to the ground", "call", () => repeat(20_000, (index) =>
    doc.raycast({ origin: { ...rock(index), y: 128 }, direction: DOWN, maxDistance: 99 }).distance)],
  ["`read` of 128 × 48 × 128", "voxel", () =>
    doc.read({ min: { x: 0, y: 0, z: 0 }, max: { x: 128, y: 48, z: 128 } }).cells.length / 5],
  ["Mesh the world", "chunk", () => meshAll(doc, {})],
  ["Mesh it greedily, with occlusion", "chunk", () => meshAll(doc, { greedy: true, occlusion: true })],
  ["`setVoxel`, 1,000 at a time, until durable", "edit", (blockId) => setInBursts(doc, blockId)],
  ["The same with a `file`", "edit", async (blockId) => {
    const keeping = await kept();
    await setInBursts(keeping, blockId);
    await keeping.close();
    return EDITS;
  }],
  ["`setVoxel` in one transaction, until durable", "edit", async (blockId) => {
    await doc.transaction(() => repeat(EDITS, (index) => doc.setVoxel(TERRAIN, { position: cell(index), blockId })));
    return EDITS;
  }],
  ["`setVoxel`, one at a time, until durable", "edit", async (blockId) => {
    for (let index = 0; index < BURST; index++) await doc.setVoxel(TERRAIN, { position: cell(index), blockId });
    return BURST;
  }],
  ["`setVoxel`, and mesh what is dirty", "edit", (blockId) => repeat(BURST, (index) => {
    doc.setVoxel(TERRAIN, { position: rock(index), blockId });
    mesher.dirty().forEach((chunk) => mesher.mesh(chunk));
  })],
];

async function measureOn(daemon, folder, runs) {
  const { connect } = await import("../../clients/js/dist/node.js");
  const world = daemon.document("world");
  await world.call("create");
  await importTerrain(world, terrainBatches(VOXELS));
  const options = { url: `http://127.0.0.1:${daemon.port}`, document: "world", token: world.target.token };
  const doc = await connect(options);
  const mesher = doc.mesher();
  const kept = () => connect({ ...options, file: join(folder, "edits") });
  const results = [];
  let blockId = 6;
  for (const [work, unit, trial] of trialsOn(doc, kept, mesher, () => connect(options))) {
    const times = [];
    // The first run warms up.
    for (let run = 0; run <= runs; run++) {
      await doc.request("digest");
      mesher.dirty();
      const start = performance.now();
      const units = await trial(++blockId);
      times.push((1000 * (performance.now() - start)) / units);
    }
    results.push({ work, unit, us: median(times.slice(1)) });
  }
  expectEqual("the digest", (await doc.request("digest")).digest, doc.digest());
  await doc.close();
  return results;
}

function measure({ quick }) {
  pinToGeneratorCore();
  return withScratchFolder((folder) => withDaemon(folder, (daemon) => measureOn(daemon, folder, quick ? 1 : 5)));
}

const COLUMNS = { Work: ({ work }) => work, µs: ({ us }) => NUMBER.format(us), "For each": ({ unit }) => unit };

export const sdk = { measure, format: (results) => markdownTable(COLUMNS, results) };
