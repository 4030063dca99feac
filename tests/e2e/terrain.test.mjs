// When terrain is generated, and who gets it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { voxsync } from "./cli/program.mjs";
import {
  EDGE, WORLD, addLayer, at, box, capture, cloneLayer, command, cube, fill, replaceChunks, setVoxel, shiftLayer,
  times, updateLayer,
} from "./support/commands.mjs";
import { Document, joinEveryKind, startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { startServer } from "./support/server.mjs";
import {
  CLASSIC, FLAT, FLAT_COLUMN_VOXELS, NEWER, addTerrain, blockAt, chunksOf, columns, generate, layerOf, setGenerator,
  startTerrain, untouched,
} from "./support/terrain.mjs";

const flatColumnsOf = async (doc, id) => (await layerOf(doc, id)).voxelCount / FLAT_COLUMN_VOXELS;
const chunkCountOf = (peer) => peer.all("chunks").flatMap(({ chunks }) => chunks).length;

test("voxsync create --terrain gives a landscape with ores, trees, sand and water", async (t) => {
  const server = await startServer(t);
  const call = (...args) => voxsync(t, server, ["create", "world", ...args]);
  assert.match((await call("--terrain", "7")).stderr, /--terrain needs --preset/);
  assert.match((await call("--preset", "classic", "--terrain", "4294967296")).stderr, /expected a number from 0/);
  assert.equal((await call("--preset", "classic", "--terrain", "7")).status, 0);
  const doc = new Document(t, server, "world");
  assert.deepEqual((await layerOf(doc)).generator, CLASSIC);
  await doc.submit(generate(columns(-8, -8, 16)));
  const { blocks } = await doc.call("count", WORLD);
  assert.deepEqual(blocks.map(([blockId]) => blockId), [1, 2, 3, 7, 9, 12, 13, 14, 15, 16, 17, 18]);
});

test("a peer's box is generated before it is synced, nearest first, by the server", async (t) => {
  const doc = await startTerrain(t, FLAT);
  const peer = await doc.join({ area: columns(-8, -8, 24), token: doc.server.token({ role: "viewer" }) });
  assert.deepEqual([chunkCountOf(peer), await flatColumnsOf(doc)], [24 * 24, 24 * 24]);
  assert.deepEqual(new Set(peer.entries.map(([author]) => author)), new Set([0]));
  const [first, ...later] = peer.entries.map(([, , { metadata }]) => metadata);
  assert.deepEqual(first, columns(0, 0, 8));
  assert.deepEqual(later.map(({ min }) => min.x !== 0 && min.z !== 0), times(8, (i) => i >= 4));
  const [{ user, actions }] = (await doc.call("history", { limit: 1 })).revisions;
  assert.deepEqual([user, actions], [null, ["terrain-generated"]]);

  const revision = await doc.revision();
  await doc.join({ area: columns(-2, -2, 4) });
  assert.equal(await doc.revision(), revision);
  await peer.changeArea(columns(-7, -8, 24));
  assert.deepEqual([await doc.revision(), await flatColumnsOf(doc)], [revision + 3, 25 * 24]);
});

test("a box finds the terrain of a layer that is added or moved later", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join({ area: columns(0, 0, 2) });
  await peer.reach(await doc.submit(addTerrain("land", FLAT)) + 1);
  assert.equal(peer.mirror.cells("land").size, 4 * FLAT_COLUMN_VOXELS);
  await peer.reach(await doc.submit(shiftLayer("land", at(16, 5, 0))) + 1);
  assert.deepEqual([await flatColumnsOf(doc, "land"), await blockAt(doc, at(0, 8, 0))], [6, 2]);
});

test("a huge box generates only around its centre, and others edit meanwhile", async (t) => {
  const doc = await startTerrain(t, FLAT);
  const peer = await doc.greet({ area: WORLD });
  await doc.submit(setVoxel("ground", at(0, 9, 0), 5));
  assert.equal((await peer.message("synced")).clipped, true);
  const { min, max } = (await layerOf(doc)).worldBounds;
  assert.deepEqual([min.x, min.z, max.x, max.z], [-512, -512, 512, 512]);
});

test("reads and the area all generate nothing", async (t) => {
  const doc = await startTerrain(t);
  await joinEveryKind(doc);
  assert.equal((await doc.cells(columns(0, 0))).size, 0);
  assert.equal(await blockAt(doc, at(0, 0, 0)), undefined);
  await doc.call("submit", { commands: [generate(columns(0, 0))], dryRun: true });
  await refused(doc.submit(setVoxel("ground", at(0, 0, 0), 1), setVoxel("nowhere", at(0, 0, 0), 1)), "not-found");
  assert.equal(await doc.revision(), 1);
});

test("each command that writes has the server generate there first", async (t) => {
  const doc = await startTerrain(t, FLAT);
  const peers = await joinEveryKind(doc);
  await doc.submit(addLayer("yard"), fill("yard", cube(0, 2), 5), capture("yard", "hut"));
  const writes = [
    [1, ["ground", 0, 3, 0, 5, 0]],
    [2, ["ground", 16, 3, 0, 0, 0, 32, 900, 0, 5, 0]],
    [4, fill("ground", box([60, 0, 14], [70, 9, 18]), 0)],
    [1, command("template-placed", "ground", { templateId: "hut", position: at(-8, 3, 8) })],
    [1, command("box-copied", "yard", { ...cube(0, 2), to: at(-24, 3, 0), targetLayerId: "ground" })],
    [2, command("box-copied", "ground", { ...box([0, 0, 48], [2, 9, 50]), to: at(16, 1, 48), move: true })],
    [1, replaceChunks("ground", [[9, 0, 9, null]])],
  ];
  for (const [count, write] of writes) {
    const [from, before] = [await doc.revision(), await flatColumnsOf(doc)];
    assert.equal(await doc.submit(write), from + 2);
    const { revisions } = await doc.call("history", { limit: 2 });
    assert.deepEqual(revisions.map(({ user }) => user), ["ada", null]);
    const { layers } = await doc.call("info", { revision: from + 1 });
    assert.equal(layers[0].voxelCount / FLAT_COLUMN_VOXELS, before + count);
  }
  await doc.assertMirroredBy(...peers);
  await doc.submit(["ground", 500, 3, 0, 2, 0]);
  assert.equal(await blockAt(doc, at(500, 3, 0)), 2, "a write of what is generated there still shows");
});

test("a submit that makes a generated layer can write to it", async (t) => {
  const doc = await startDocument(t);
  const peers = await joinEveryKind(doc);
  await doc.submit(addTerrain("land", FLAT), ["land", 0, 3, 0, 0, 0], cloneLayer("land", "twin"),
    fill("twin", columns(1, 0), 0));
  await doc.submit(addTerrain("pit", FLAT), fill("pit", columns(0, 0), 0));
  await doc.assertMirroredBy(...peers);
  await doc.server.kill();
  await doc.server.start();
  await doc.submit(generate(columns(0, 0, 2, 1), "twin"), generate(columns(0, 0), "pit"));
  const { layers } = await doc.call("info");
  assert.deepEqual(layers.map(({ voxelCount }) => voxelCount), [0, FLAT_COLUMN_VOXELS - 1, FLAT_COLUMN_VOXELS - 1, 0]);
});

test("terrain does not depend on the order of visits", async (t) => {
  const doc = await startTerrain(t);
  const places = times(25, (i) => (i * 7) % 25);
  for (const place of places) await doc.submit(generate(columns(place % 5, Math.floor(place / 5))));
  assert.deepEqual(await chunksOf(doc), await untouched(t, doc, [CLASSIC, columns(0, 0, 5)]));
});

test("a newer version changes only the columns that are not yet observed", async (t) => {
  const doc = await startTerrain(t);
  await doc.submit(generate(columns(8, 8)));
  await doc.call("checkpoint");
  await doc.submit(setGenerator({ name: "classic", version: NEWER.version }));
  await doc.server.restart();
  await doc.join({ area: columns(7, 8, 3, 1) });
  const old = await untouched(t, doc, [CLASSIC, columns(7, 8, 3, 1)]);
  const newer = await untouched(t, doc, [NEWER, columns(7, 8, 3, 1)]);
  const isPinned = ([key]) => key.startsWith("8,");
  const expected = [[...old].filter(isPinned), [...newer].filter((chunk) => !isPinned(chunk))];
  assert.deepEqual(await chunksOf(doc), new Map(expected.flat()));
  assert.ok([...old].every(([key, bytes]) => !key.includes(",0,") || newer.get(key) !== bytes));
});

test("a generator fills only air, and its end keeps what is observed", async (t) => {
  const doc = await startDocument(t);
  const peers = await joinEveryKind(doc);
  await doc.submit(["ground", 0, 1, 0, 5, 0], setGenerator({ name: "flat" }));
  await doc.submit(fill("ground", columns(1, 0), 0), generate(columns(0, 0)));
  await doc.submit(updateLayer("ground", { visible: true, name: "renamed" }));
  assert.deepEqual([await blockAt(doc, at(0, 1, 0)), await blockAt(doc, at(0, 2, 0))], [5, 3]);
  await doc.assertMirroredBy(...peers);
  await doc.submit(setGenerator(false));
  await doc.assertMirroredBy(...peers);
  await refused(doc.submit(generate(columns(0, 0))), "invalid", "has no generator");
  await doc.submit(setGenerator(FLAT), generate(columns(0, 0, 3, 1)));
  assert.equal(await flatColumnsOf(doc), 2);
});

test("ifRevision ignores generation, also after a restart", async (t) => {
  const doc = await startTerrain(t, FLAT);
  const submit = (ifRevision, x) => doc.call("submit", { ifRevision, commands: [["ground", x, 9, 0, 5, 0]] });
  assert.equal((await submit(1, 0)).revision, 3);
  await doc.join({ area: columns(0, 0, 16, 1) });
  await doc.server.restart();
  await refused(submit(2, 1), "conflict");
  await refused(submit(6, 1), "conflict");
  assert.equal((await submit(3, 1)).revision, 6);
  await refused(submit(5, 2), "conflict");
});

test("a wrong generator or too much terrain is refused, and none leaves the world", async (t) => {
  const doc = await startTerrain(t);
  await refused(doc.submit(setGenerator("classic")), "invalid", "options.generator");
  await refused(doc.submit(setGenerator({ name: "alps" })), "invalid", "generator.name");
  await refused(doc.submit(setGenerator({ name: "flat", version: 2 })), "invalid", "has no version 2");
  await refused(doc.submit(setGenerator({ name: "flat", seed: -1 })), "invalid", "generator.seed");
  await refused(doc.submit(generate(columns(0, 0, 129))), "too-large", "16641 columns");
  await refused(doc.submit(fill("ground", WORLD, 0)), "too-large", "columns of terrain");
  await refused(new Document(t, doc.server, "bare").call("create", { generator: FLAT }), "invalid", "needs a preset");
  await doc.submit(shiftLayer("ground", at(-8, 0, 0)));
  await doc.submit(generate(box([EDGE - 24, 0, -EDGE], [EDGE, 1, 1 - EDGE])));
  const { min, max } = (await layerOf(doc)).worldBounds;
  assert.deepEqual([min.x, max.x, min.z], [EDGE - 24, EDGE - 8, -EDGE]);
});
