// The stage requests of docs/requests.md.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import { encodeChunk } from "./support/chunk.mjs";
import {
  UNDO, addLayer, command, cube, defineBlock, dot, fill, removeLayer, replaceChunks, times, updateLayer,
} from "./support/commands.mjs";
import { WAYS, joinEveryKind, startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";

/** Opens a stage, puts the commands in it, and gives the function that calls its other methods. */
async function stageWith(caller, ...commands) {
  const { stage } = await caller.call("stage.open");
  const call = (method, params, options) => caller.call(`stage.${method}`, { stage, ...params }, options);
  if (commands.length > 0) assert.deepEqual(await call("put", { commands }), { stage });
  return call;
}

for (const way of WAYS) {
  test(`a stage is unseen until one revision publishes it, as one undo step, in ${way.name}`, async (t) => {
    const doc = await startDocument(t);
    const [caller, peers, before] = [await way.open(doc), await joinEveryKind(doc), await doc.digest()];
    const bytes = encodeChunk({ cells: new Map([[1, { voxel: 512, partner: 0 }]]) });
    const stage = await stageWith(caller, addLayer("sky"), replaceChunks("sky", [[0, 1, 0, bytes]]));
    await refused(stage("put", { commands: [dot(9), removeLayer("moon")] }), "not-found", "commands[1]");
    await stage("put", { commands: [dot(0), defineBlock(2)] });
    assert.equal((await stage("commit", { dryRun: true })).changes.length, 3);
    assert.equal(await doc.digest(), before);

    assert.deepEqual(await stage("commit"), { revision: 2 });
    assertCells(await doc.cells(), { "0,0,0": "1/0", "1,16,0": "2/0" });
    await doc.assertMirroredBy(...peers);
    assert.equal(peers[0].entries[0][2].action, "staged");
    await refused(stage("commit"), "not-found");
    await caller.call("submit", { commands: [UNDO] });
    assert.equal(await doc.digest(), before);
  });
}

test("a stage takes more than fits in a message, and its commit survives kill -9", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  const cells = new Map(times(4096, (index) => [index, { voxel: random.between(1, 2 ** 23) * 256, partner: 0 }]));
  const bytes = encodeChunk({ cells });
  const perPut = Math.ceil((6 * 2 ** 20) / bytes.length);
  const stage = await stageWith(doc);
  for (const y of [0, 1, 2]) {
    await stage("put", { commands: [replaceChunks("ground", times(perPut, (x) => [x, y, 0, bytes]))] });
  }
  await stage("commit");
  await doc.server.kill();
  await doc.server.start();
  assert.equal((await doc.call("info")).layers[0].voxelCount, 3 * perPut * 4096);
  const [chunk] = await doc.chunks({ layerId: "ground", ...cube(0, 1) });
  assert.deepEqual(chunk.cells, cells);
});

test("a commit writes over the same cells and fields, and keeps the rest of others' work", async (t) => {
  const doc = await startDocument(t);
  const peers = await joinEveryKind(doc);
  const stage = await stageWith(
    doc, dot(0, 1), updateLayer("ground", { name: "Mine" }), addLayer("mine"), ["mine", 5, 0, 0, 1, 0],
  );
  await doc.submit(dot(0, 2), dot(1, 2), updateLayer("ground", { name: "Theirs", properties: { a: 1 } }));
  await doc.submit(addLayer("theirs"));
  await doc.call("checkpoint");
  await stage("commit");
  assertCells(await doc.cells(), { "0,0,0": "1/0", "1,0,0": "2/0", "5,0,0": "1/0" });
  const layers = Object.fromEntries((await doc.call("info")).layers.map((layer) => [layer.id, layer]));
  assert.deepEqual([layers.ground.name, layers.ground.properties], ["Mine", { a: 1 }]);
  assert.deepEqual([layers.theirs.handle, layers.mine.handle], [2, 3]);
  await doc.assertMirroredBy(...peers);
});

test("a taken id or a removed, transformed or merged layer is a conflict, and the stage stays", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(3), addLayer("top"), ["top", 4, 0, 0, 1, 0]);
  const clashes = [
    addLayer("sky"),
    removeLayer("ground"),
    command("layer-transformed", "ground", { rotation: 1 }),
    command("merged", "top", { targetLayerId: "ground" }),
  ];
  for (const clash of clashes) {
    const stage = await stageWith(doc, dot(0), addLayer("sky"));
    const revision = await doc.submit(clash);
    await refused(stage("commit"), "conflict");
    assert.equal(await doc.revision(), revision);
    await stage("abort");
    await doc.submit(UNDO);
  }
});

test("a commit heeds ifRevision, and with a seq may be repeated", async (t) => {
  const doc = await startDocument(t);
  const stage = await stageWith(doc, fill("ground", cube(0, 20), 1));
  await refused(stage("commit", { ifRevision: 0 }), "conflict");
  const commit = () => stage("commit", { ifRevision: 1, clientId: "importer", seq: 1 });
  assert.deepEqual([await commit(), await commit()], [{ revision: 2 }, { revision: 2 }]);
  await doc.server.restart();
  assert.deepEqual(await commit(), { revision: 2 });
});

test("a stage belongs to the editor who opened it", async (t) => {
  const doc = await startDocument(t);
  const stage = await stageWith(doc, dot(0));
  await refused(doc.call("stage.open", {}, { token: doc.server.token({ role: "viewer" }) }), "forbidden");
  const token = doc.server.token({ user: "bob" });
  for (const method of ["put", "commit", "abort"]) {
    await refused(stage(method, { commands: [dot(1)] }, { token }), "not-found");
  }
  await stage("commit");
  assertCells(await doc.cells(), { "0,0,0": "1/0" });
});

test("a user has at most 16 stages in a document, which end with an abort and with the server", async (t) => {
  const doc = await startDocument(t);
  const [first, second] = await Promise.all(times(16, (x) => stageWith(doc, dot(x))));
  await refused(stageWith(doc), "too-large");
  await first("abort");
  await refused(first("commit"), "not-found");
  await stageWith(doc);
  await doc.server.restart();
  await Promise.all(times(16, (x) => stageWith(doc, dot(x))));
  await refused(second("commit"), "not-found");
  assert.equal(await doc.revision(), 1);
});

test("one user's stages leave room for others, up to 64 in a document", async (t) => {
  const doc = await startDocument(t);
  const open = (user) => doc.call("stage.open", {}, { token: doc.server.token({ user, role: "editor" }) });
  for (const user of ["ada", "bob", "cy", "di"]) await Promise.all(times(16, () => open(user)));
  await refused(open("eve"), "too-large", "64 open stages");
});
