// Generated terrain on disk, and under the commands that take things back.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { backUp, serveCopy } from "./backup/support.mjs";
import {
  REDO, UNDO, addLayer, at, box, cloneLayer, command, fill, removeLayer, shiftLayer,
} from "./support/commands.mjs";
import { Document, joinEveryKind, startDocument } from "./support/document.mjs";
import { fsck, inspect } from "./support/offline.mjs";
import {
  CLASSIC, FLAT, FLAT_COLUMN_VOXELS, NEWER, addTerrain, blockAt, chunksOf, columns, generate, layerOf, setGenerator,
  startTerrain, untouched,
} from "./support/terrain.mjs";

const PIT = box([4, 1, 4], [24, 60, 12]);

const submitAs = (doc, user, ...commands) => doc.call("submit", { commands }, { token: doc.server.token({ user }) });

function storedOf({ server }) {
  const { files, checkpoints } = inspect(server.data).documents.find(({ name }) => name === "world");
  return [files.reduce((sum, { records }) => sum + records.chunks.count, 0), checkpoints.at(-1).observedColumns];
}

test("observed chunks take no records until they are edited, and dug-out ones stay empty", async (t) => {
  const doc = await startTerrain(t);
  await doc.submit(generate(columns(-2, -2, 4)));
  await doc.submit(cloneLayer("ground", "twin"), shiftLayer("twin", at(3, 3, 3)));
  await doc.call("checkpoint");
  assert.deepEqual(storedOf(doc), [0, 32]);
  await doc.submit(["ground", -1, 5, -1, 0, 0], fill("ground", columns(0, 0), 0));
  const expected = [await doc.digest(), await chunksOf(doc)];
  await doc.call("compact");
  await doc.server.restart();
  assert.deepEqual(storedOf(doc), [1, 32]);
  await doc.submit(generate(columns(-2, -2, 4)));
  assert.deepEqual([await doc.digest(), await chunksOf(doc)], expected);
  assert.equal((await chunksOf(doc, columns(0, 0))).size, 0);
  assert.deepEqual(await chunksOf(doc, { layerId: "twin" }), await untouched(t, doc, [CLASSIC, columns(-2, -2, 4)]));
});

test("a crash, a fork, a backup and the past all keep terrain and what is observed", async (t) => {
  const doc = await startTerrain(t);
  await doc.submit(fill("ground", columns(0, 0), 0), generate(columns(0, 0, 2)));
  await doc.call("checkpoint");
  await doc.submit(setGenerator(NEWER));
  await doc.submit(fill("ground", box([40, 0, 0], [44, 20, 4]), 0));
  const [digest, chunks, early] = [await doc.digest(), await chunksOf(doc), await doc.digest({ revision: 2 })];
  await doc.server.kill();
  assert.deepEqual(fsck(doc.server).problems, []);
  await doc.server.start();
  await doc.call("fork", { name: "fork" });
  const path = join(doc.server.folder, "backup");
  await backUp(doc.server, path);
  assert.deepEqual(fsck({ data: path }).problems, []);
  const restored = await serveCopy(t, path);
  for (const copy of [doc, new Document(t, doc.server, "fork"), restored]) {
    await copy.submit(generate(columns(0, 0, 3, 1)));
    assert.deepEqual([await copy.digest(), await chunksOf(copy)], [digest, chunks]);
  }
  assert.equal(await restored.digest({ revision: 2 }), early);
});

test("blame and a dry run tell the server's terrain from a user's edit", async (t) => {
  const doc = await startTerrain(t, FLAT);
  const dig = ["ground", 0, 3, 0, 0, 0];
  const { changes } = await doc.call("submit", { commands: [dig], dryRun: true });
  assert.deepEqual(changes.map(({ cells }) => cells), [1]);
  await doc.submit(dig);
  const blamed = await Promise.all([3, 2].map((y) => doc.call("blame", { position: at(0, y, 0) })));
  assert.deepEqual(blamed.map(({ revision, user }) => [revision, user]), [[3, "ada"], [2, null]]);
});

const WAYS_BACK = {
  "an undo": () => UNDO,
  "a revert": (revision) => ({ action: "reverted", revision }),
  "a rollback": () => ({ action: "rolled-back", users: ["eve"], since: 0 }),
  "a rollback in a box": () => ({ action: "rolled-back", users: ["eve"], since: 0, ...columns(0, 0, 9) }),
  "a restore": () => ({ action: "restored", revision: 1 }),
  "a restore of a box": () => ({ action: "restored", revision: 1, ...columns(0, 0, 9) }),
  "a restore of a box to before the layer": () => ({ action: "restored", revision: 0, ...columns(0, 0, 9) }),
};

for (const [way, takeBack] of Object.entries(WAYS_BACK)) {
  test(`${way} goes back to terrain as it was generated`, async (t) => {
    const doc = await startTerrain(t);
    const { revision } = await submitAs(doc, "eve", fill("ground", PIT, 0));
    await doc.submit(setGenerator(NEWER));
    await doc.submit(generate(columns(0, 0, 3, 1)));
    await doc.server.restart();
    assert.equal((await submitAs(doc, "eve", takeBack(revision))).leftAlone, undefined);
    await doc.server.kill();
    await doc.server.start();
    const expected = await untouched(t, doc, [CLASSIC, columns(0, 0, 2, 1)], [NEWER, columns(2, 0)]);
    assert.deepEqual(await chunksOf(doc), expected);
  });
}

test("a box that is restored after a move has the terrain of then, without holes", async (t) => {
  const doc = await startTerrain(t, FLAT);
  await doc.submit(shiftLayer("ground", at(32, 2, 0)));
  await doc.submit(generate(columns(0, 0)));
  await doc.submit({ action: "restored", revision: 1, ...columns(0, 0, 2, 1) });
  await doc.submit(generate(columns(0, 0, 2, 1)));
  const { total } = await doc.call("count", box([0, 0, 0], [32, 4, 16]));
  assert.deepEqual([total, (await layerOf(doc)).voxelCount], [2 * FLAT_COLUMN_VOXELS, 2 * FLAT_COLUMN_VOXELS]);
});

test("generation is no step, and cannot be reverted", async (t) => {
  const doc = await startTerrain(t, FLAT);
  await doc.submit(["ground", 0, 9, 0, 5, 0]);
  const revision = await doc.submit(generate(columns(0, 0, 2)));
  assert.equal(await doc.submit({ action: "reverted", revision }), revision);
  await doc.submit(UNDO);
  assert.equal((await layerOf(doc)).voxelCount, 4 * FLAT_COLUMN_VOXELS);
  await doc.submit(generate(columns(5, 5)));
  await doc.submit(REDO);
  assert.equal(await blockAt(doc, at(0, 9, 0)), 5);
});

test("undoing a generated layer removes it, unless others have built in it", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(addTerrain("land", FLAT), ["land", 0, 3, 0, 0, 0]);
  await doc.join({ area: columns(0, 0, 2) });
  await doc.submit(UNDO);
  assert.equal(await layerOf(doc, "land"), undefined);
  await doc.submit(REDO);
  await submitAs(doc, "eve", ["land", 40, 9, 0, 5, 0]);
  await doc.submit(UNDO);
  assert.equal((await layerOf(doc, "land")).voxelCount, 5 * FLAT_COLUMN_VOXELS + 1);
});

test("a recovered layer is not buried under the terrain of the one that took its id", async (t) => {
  const doc = await startTerrain(t, FLAT);
  await doc.submit(["ground", 0, 3, 0, 0, 0, 1, 3, 0, 5, 0]);
  await submitAs(doc, "eve", removeLayer("ground"), addTerrain("ground", FLAT));
  await doc.submit(["ground", 2, 3, 0, 4, 0]);
  await doc.submit({ action: "rolled-back", users: ["eve"], since: 0 });
  assert.deepEqual(await Promise.all([0, 1, 2, 3].map((x) => blockAt(doc, at(x, 3, 0)))), [undefined, 5, 4, 2]);
});

test("a stage's edits land in terrain that was generated meanwhile or not", async (t) => {
  const doc = await startTerrain(t);
  const { stage } = await doc.call("stage.open");
  await doc.call("stage.put", { stage, commands: [fill("ground", PIT, 0)] });
  await doc.submit(generate(columns(1, 0, 2, 1)));
  await doc.call("stage.commit", { stage });
  assert.equal((await doc.call("blame", { position: at(0, 0, 0) })).user, null);
  await doc.server.restart();
  await doc.submit(generate(columns(0, 0, 3, 1)));
  assert.equal((await doc.cells(PIT)).size, 0);
  await doc.submit(UNDO);
  assert.deepEqual(await chunksOf(doc), await untouched(t, doc, [CLASSIC, columns(0, 0, 3, 1)]));
});

const ENDINGS = {
  "a transform": [command("layer-transformed", "ground", { rotation: 1 })],
  "a rebase": [command("position-rebased", "ground", { position: at(5, 0, 0) })],
  "a merge": [addLayer("yard"), ["yard", 1, 1, 1, 5, 0], command("merged", "yard", { targetLayerId: "ground" })],
  "a removal": [cloneLayer("ground", "kept", { options: { generator: false } }), removeLayer("ground")],
};

for (const [ending, commands] of Object.entries(ENDINGS)) {
  test(`${ending} ends the generator and keeps the chunks, until it is undone`, async (t) => {
    const doc = await startTerrain(t, FLAT);
    await doc.submit(generate(columns(0, 0, 3, 1)), fill("ground", columns(1, 0), 0));
    const peers = await joinEveryKind(doc);
    const digest = await doc.digest();
    await doc.submit(...commands);
    await doc.join({ area: columns(0, 0, 4) });
    const [{ generator, voxelCount }] = (await doc.call("info")).layers;
    assert.deepEqual([generator, voxelCount], [undefined, 2 * FLAT_COLUMN_VOXELS]);
    await doc.assertMirroredBy(...peers);
    await doc.server.restart();
    await doc.submit(UNDO);
    await doc.submit(generate(columns(0, 0, 3, 1)));
    assert.equal(await doc.digest(), digest);
  });
}
