import assert from "node:assert/strict";
import test from "node:test";
import { addLayer, at, box, cube, dot, fill, removeLayer, shiftLayer } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { eventually } from "./support/wait.mjs";

const digestOf = async (doc, params) => (await doc.call("digest", params)).digest;
const namesOf = async (doc) => (await doc.call("snapshot.list")).snapshots.map(({ name }) => name);
const onObjects = (action, metadata) => ({ action, layerName: "things", metadata });
const addObject = (id, x) => onObjects("object-added", { object: { id, x, y: 0, z: 0 } });

test("a snapshot reads as it did, after later edits and a crash", async (t) => {
  const doc = await startDocument(t);
  const revision = await doc.submit(fill("ground", cube(-20, 20), 1));
  const digest = await digestOf(doc);
  const snapshot = await doc.call("snapshot.create", { name: "before the flood" });
  assert.deepEqual({ ...snapshot, time: 0 }, { name: "before the flood", revision, time: 0 });
  await doc.submit(fill("ground", cube(-30, 30), 9));
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual(await doc.call("snapshot.list"), { snapshots: [snapshot] });
  assert.equal(await digestOf(doc, { snapshot: snapshot.name }), digest);
  assert.deepEqual((await doc.call("count", { snapshot: snapshot.name })).blocks, [[1, 40 ** 3]]);

  await doc.call("snapshot.delete", { name: snapshot.name });
  await doc.server.restart();
  assert.deepEqual(await namesOf(doc), []);
  await refused(doc.call("count", { snapshot: snapshot.name }), "not-found", snapshot.name);
});

test("a snapshot's name is unique, and cannot be taken for a revision or an automatic one", async (t) => {
  const doc = await startDocument(t);
  await doc.call("snapshot.create", { name: "v1" });
  await refused(doc.call("snapshot.create", { name: "v1" }), "exists", "v1");
  for (const name of ["12", "auto-3", ""]) await refused(doc.call("snapshot.create", { name }), "invalid", "name");
  await refused(doc.call("info", { snapshot: "v1", revision: 0 }), "invalid", "either");
  const token = doc.server.token({ role: "editor" });
  await refused(doc.call("snapshot.create", { name: "v2" }, { token }), "forbidden");
  await refused(doc.call("snapshot.delete", { name: "v1" }, { token }), "forbidden");
  assert.deepEqual(await namesOf(doc), ["v1"]);
});

test("an automatic snapshot keeps the state before the next spell of work", async (t) => {
  const doc = await startDocument(t);
  const settings = await doc.call("configure", { snapshotSeconds: 1 });
  assert.deepEqual(settings, { frozen: false, snapshotSeconds: 1, retentionSeconds: 0 });
  await doc.call("checkpoint");
  let x = 0;
  await eventually(async () => {
    await doc.submit(dot(x++));
    await doc.call("checkpoint");
    return (await namesOf(doc)).length > 0;
  }, "an automatic snapshot");
  const before = (await doc.revision()) - 1;
  assert.deepEqual(await namesOf(doc), [`auto-${before}`]);
  assert.equal((await doc.call("count", { snapshot: `auto-${before}` })).total, x - 1);
});

test("a restore reaches peers live, and can be undone", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", cube(0, 30), 1), addLayer("roof"), ["roof", 0, 40, 0, 5, 0]);
  await doc.submit({ action: "block-defined", block: { id: 1, name: "stone" } });
  await doc.call("snapshot.create", { name: "good" });
  const good = await digestOf(doc);
  await doc.submit(removeLayer("roof"), addLayer("junk"), shiftLayer("ground", at(3, 0, 0)), dot(-5));
  await doc.submit({ action: "block-removed", blockId: 1 });
  const bad = await digestOf(doc);
  const peer = await doc.join({ effects: true });

  await doc.submit({ action: "restored", snapshot: "good" });
  assert.equal(await digestOf(doc), good);
  await doc.assertMirroredBy(peer);
  await doc.server.kill();
  await doc.server.start();
  await doc.submit({ action: "undo" });
  assert.equal(await digestOf(doc), bad);
});

test("a restore by box takes back its voxels and objects, and nothing else", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(addLayer("roof"), ["roof", 1, 0, 0, 5, 0, 20, 0, 0, 5, 0], dot(2), dot(21));
  const revision = await doc.submit(onObjects("object-layer-added"), addObject("inside", 1.5), addObject("far", 20));
  await doc.submit(removeLayer("roof"), shiftLayer("ground", at(3, 0, 0)), addLayer("junk"));
  await doc.submit(["junk", 4, 0, 0, 9, 0, 30, 0, 0, 9, 0], addObject("litter", 2));
  await doc.submit(...["inside", "far"].map((objectId) => onObjects("object-removed", { objectId })));

  await doc.submit({ action: "restored", revision, ...box([0, 0, 0], [10, 1, 1]) });
  const xsOf = async (layerId) =>
    [...(await doc.cells({ layerId })).keys()].map((key) => parseInt(key)).sort((a, b) => a - b);
  assert.deepEqual([await xsOf("ground"), await xsOf("roof"), await xsOf("junk")], [[2, 24], [1], [30]]);
  assert.deepEqual((await doc.call("info")).objectLayers[0].objects.map(({ id }) => id), ["inside"]);
});

test("a restore needs an admin, and one point in the past", async (t) => {
  const doc = await startDocument(t);
  const editor = await doc.join({ token: doc.server.token({ role: "editor" }) });
  await refused(editor.submit([{ action: "restored", revision: 0 }]), "forbidden", "restored");
  await refused(doc.submit({ action: "restored" }), "invalid", "either");
  await refused(doc.submit({ action: "restored", revision: 2 }), "not-found", "revision 2");
  await refused(doc.submit({ action: "restored", snapshot: "none" }), "not-found", "commands[0].snapshot");
  await refused(doc.submit(dot(0), { action: "restored", revision: 0 }), "invalid", "only command");
  assert.equal(await doc.submit({ action: "restored", revision: 1 }), 1);
});

test("diff says what changed by layer, in both directions", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0), dot(1));
  await doc.call("snapshot.create", { name: "two" });
  const to = await doc.submit(dot(1, 2), dot(7), addLayer("sky"));
  const ground = { layerId: "ground", change: "changed", cells: 2, ...box([1, 0, 0], [8, 1, 1]) };
  assert.deepEqual(await doc.call("diff", { from: "two" }), {
    from: 2,
    to,
    changes: [ground, { layerId: "sky", change: "added", cells: 0 }],
  });
  const backwards = await doc.call("diff", { from: to, to: "two" });
  assert.deepEqual(backwards.changes, [{ layerId: "sky", change: "removed", cells: 0 }, ground]);
  await refused(doc.call("diff", { from: 0, to: 9 }), "not-found", "to");
});
