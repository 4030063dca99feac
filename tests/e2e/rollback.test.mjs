import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import {
  addLayer, at, box, command, defineBlock, dot, fill, removeLayer, shiftLayer, times,
} from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";

const digestOf = async (doc) => (await doc.call("digest")).digest;
const blocksOf = (doc, xs) =>
  Promise.all(xs.map(async (x) => (await doc.call("get", { position: at(x, 0, 0) }))?.blockId ?? 0));
const submitAs = (doc, user, ...commands) =>
  doc.call("submit", { commands }, { token: doc.server.token({ user, role: "editor" }) });
const rollBack = (users, since, more) => ({ action: "rolled-back", users, since, ...more });

test("one rollback brings back a wrecked world of 100 million voxels, with the others' work", async (t) => {
  const doc = await startDocument(t);
  const spared = await createDocument(t, doc.server, "spared");
  const both = (user, ...commands) => Promise.all([doc, spared].map((each) => submitAs(each, user, ...commands)));
  await both("ada", fill("ground", box([0, -100, 0], [1000, 0, 1000]), 1), addLayer("town"));
  assert.equal((await doc.call("count")).total, 100_000_000);
  const since = (await doc.revision()) + 1;

  const vandal = await doc.join({ token: doc.server.token({ user: "eve", role: "editor" }), area: "none" });
  times(600, (x) => vandal.post([["ground", x, -1, 5, 0, 0]]));
  await vandal.settle();
  await submitAs(doc, "eve", fill("ground", box([300, -80, 300], [460, 0, 460]), 0, { shape: "ellipsoid" }));
  await both("bob", fill("ground", box([700, 0, 700], [720, 9, 720]), 4), ["town", 1, 1, 1, 5, 0]);
  await submitAs(doc, "eve", fill("ground", box([0, -100, 0], [600, 0, 600]), 11), shiftLayer("town", at(0, 7, 0)));
  await doc.call("checkpoint");
  await submitAs(doc, "mal", command("cloned", "ground", { cloneId: "loot" }), removeLayer("ground"));
  await both("bob", addLayer("bridge", { rank: "z" }), ["bridge", 2, 2, 2, 5, 0]);
  await submitAs(doc, "cy", addLayer("ground"));
  await both("cy", fill("ground", box([10, -2, 10], [30, 5, 30]), 11));
  await doc.server.restart();

  const commands = [rollBack(["eve", "mal"], since)];
  const wrecked = await digestOf(doc);
  const { changes } = await doc.call("submit", { commands, dryRun: true });
  const fates = changes.map(({ layerId, change }) => `${layerId} ${change}`);
  assert.deepEqual(fates, ["loot removed", "ground removed", "ground added", "town changed"]);
  assert.equal(await digestOf(doc), wrecked);
  await doc.submit(...commands);
  assert.equal(await digestOf(doc), await digestOf(spared));
  await doc.submit({ action: "undo" });
  assert.equal(await digestOf(doc), wrecked);
});

test("a rollback spares later work, and says how much", async (t) => {
  const doc = await startDocument(t);
  await submitAs(doc, "eve", dot(0, 6), dot(1, 6));
  await submitAs(doc, "bob", dot(1, 2));
  const peer = await doc.join();
  assert.deepEqual(await doc.call("submit", { commands: [rollBack(["eve"], 0)] }), { revision: 4, leftAlone: 1 });
  assert.deepEqual(await blocksOf(doc, [0, 1]), [0, 2]);
  await doc.assertMirroredBy(peer);
});

test("peers follow a layer that comes back in the place of its successor", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0), dot(1));
  const peer = await doc.join();
  await submitAs(doc, "eve", removeLayer("ground"));
  await submitAs(doc, "bob", addLayer("ground"), dot(1, 2), dot(2, 2));
  await doc.submit(rollBack(["eve"], 0));
  assert.deepEqual(await blocksOf(doc, [0, 1, 2]), [1, 2, 2]);
  await doc.assertMirroredBy(peer);
});

test("a rollback keeps to its revisions, times and box", async (t) => {
  const doc = await startDocument(t);
  const moments = [];
  for (let x = 0; x < 6; x++) {
    await submitAs(doc, "eve", dot(x, 6));
    await setTimeout(3);
    moments.push(Date.now());
    await setTimeout(3);
  }
  await doc.submit(rollBack(["eve"], 3, { until: 3 }));
  await doc.submit(rollBack(["eve"], moments[2], { until: moments[3] }));
  await doc.submit(rollBack(["eve"], 0, box([5, 0, 0], [9, 1, 1])));
  assert.deepEqual(await blocksOf(doc, [0, 1, 2, 3, 4, 5]), [6, 0, 6, 0, 6, 0]);
});

test("a rollback names a user whom the document does not know", async (t) => {
  const doc = await startDocument(t);
  await refused(doc.submit(rollBack(["ada", "evee"], 0)), "not-found", "commands[0].users[1]", "evee");
  await refused(doc.submit(rollBack([], 0)), "invalid", "users");
  await refused(doc.submit(rollBack(["ada"])), "invalid", "since");
  await refused(submitAs(doc, "eve", rollBack(["ada"], 0)), "forbidden", "rolled-back");
});

test("a field that would narrow a command about the past is not ignored", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0));
  const revert = { action: "reverted", revision: 2 };
  for (const each of [rollBack(["ada"], 0), revert, { action: "restored", revision: 1 }]) {
    await refused(doc.submit({ ...each, dryRun: true }), "invalid", "commands[0].dryRun");
    await refused(doc.submit({ ...each, layerId: "town" }), "invalid", "commands[0].layerId");
  }
  await refused(doc.submit({ ...revert, ...box([5, 0, 0], [9, 1, 1]) }), "invalid", "commands[0].min");
  assert.equal(await doc.revision(), 2);
});

test("reverted takes back one revision, also of a stroke, and also a revert", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join();
  for (const x of [0, 1, 2]) await peer.submit([dot(x)], { group: "stroke" });
  const revision = await doc.submit({ action: "reverted", revision: 3 });
  assert.deepEqual(await blocksOf(doc, [0, 1, 2]), [1, 0, 1]);
  await doc.submit({ action: "reverted", revision });
  assert.deepEqual(await blocksOf(doc, [0, 1, 2]), [1, 1, 1]);
  await refused(doc.submit({ action: "reverted", revision: 0 }), "invalid", "revision");
});

test("a frozen document takes edits from admins only, across a restart", async (t) => {
  const doc = await startDocument(t);
  const token = doc.server.token({ user: "bob", role: "editor" });
  const { stage } = await doc.call("stage.open", {}, { token });
  await doc.call("stage.put", { stage, commands: [dot(3)] }, { token });
  await refused(doc.call("configure", { frozen: true }, { token }), "forbidden");
  await doc.call("configure", { frozen: true });
  await refused(doc.call("stage.commit", { stage }, { token }), "forbidden", "frozen");
  await doc.server.restart();
  const editor = await doc.join({ token });
  for (const edit of [dot(0), { action: "undo" }]) await refused(editor.submit([edit]), "forbidden", "frozen");
  await doc.submit(dot(1));
  await doc.call("configure", { frozen: false });
  await editor.submit([dot(2)]);
  assert.deepEqual(await blocksOf(doc, [0, 1, 2, 3]), [0, 1, 1, 0]);
});

test("of a user's blocks, only those stay defined that others have built with since", async (t) => {
  const doc = await startDocument(t);
  await submitAs(doc, "bob", dot(100, 9));
  await submitAs(doc, "eve", defineBlock(7), defineBlock(8), defineBlock(9));
  await submitAs(doc, "eve", fill("ground", box([0, 0, 0], [2, 1, 1]), 8));
  await submitAs(doc, "bob", dot(5, 7));
  await submitAs(doc, "eve", addLayer("hers"), ["hers", 0, 0, 0, 8, 0]);
  const { leftAlone } = await doc.call("submit", { commands: [rollBack(["eve"], 0)] });
  assert.deepEqual([leftAlone, (await doc.call("info")).blocks.map(({ id }) => id)], [1, [7]]);
});
