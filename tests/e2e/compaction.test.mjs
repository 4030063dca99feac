import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { dot, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";
import { eventually } from "./support/wait.mjs";

const digestOf = async (doc, params) => (await doc.call("digest", params)).digest;

function regionBytes({ server }) {
  const folder = join(server.data, "regions/1");
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** A world whose first chunk takes some kilobytes however it is compressed. */
async function startNoise(t) {
  const doc = await startDocument(t);
  const random = new Random();
  const cells = times(4096, (i) => [i % 16, (i >> 4) % 16, i >> 8, random.between(1, 200), 0]);
  await doc.submit(["ground", ...cells.flat()]);
  return doc;
}

async function rewrite(peer, count) {
  for (let i = 0; i < count; i++) {
    peer.post([dot(i % 16, 1000 + peer.seq)]);
    await peer.call("checkpoint");
  }
}

test("rewriting the same chunk does not grow the region files without bound", async (t) => {
  const doc = await startNoise(t);
  const peer = await doc.join();
  await rewrite(peer, 200);
  const { revision } = await doc.call("snapshot.create", { name: "midway" });
  const digests = await Promise.all([50, revision].map((past) => digestOf(doc, { revision: past })));
  await rewrite(peer, 800);
  await eventually(() => regionBytes(doc) < 400_000, "a compaction");
  await doc.assertMirroredBy(peer);
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual([await digestOf(doc, { revision: 50 }), await digestOf(doc, { snapshot: "midway" })], digests);
  assert.equal((await doc.call("count", { snapshot: "midway" })).total, 4096);
});

test("compactions lose nothing while peers edit and join", async (t) => {
  const doc = await startNoise(t);
  const writer = await doc.join();
  const joiners = [];
  let done = false;
  const writing = rewrite(writer, 300).finally(() => (done = true));
  while (!done) joiners.push((await Promise.all([doc.call("compact"), doc.join()]))[1]);
  await writing;
  await doc.assertMirroredBy(writer, ...joiners.slice(-5));
  const cells = await doc.cells();
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual(await doc.cells(), cells);
});

test("a compaction waits for an open stage", async (t) => {
  const doc = await startNoise(t);
  const { stage } = await doc.call("stage.open");
  await refused(doc.call("compact"), "conflict", "stage");
  await doc.call("stage.abort", { stage });
  assert.deepEqual(await doc.call("compact"), { revision: 2 });
});

test("the space of an aborted stage comes back by itself", async (t) => {
  const doc = await startDocument(t);
  await doc.call("checkpoint");
  const random = new Random();
  const { stage } = await doc.call("stage.open");
  const cells = times(16_000, (i) => [(i % 128) * 64, 0, (i >> 7) * 64, random.between(1, 200), 0]);
  await doc.call("stage.put", { stage, commands: [["ground", ...cells.flat()]] });
  assert.ok(regionBytes(doc) > 500_000);
  await doc.call("stage.abort", { stage });
  await eventually(() => regionBytes(doc) < 1000, "a compaction");
});

test("retention prunes history, but never a snapshot", async (t) => {
  const doc = await startNoise(t);
  await doc.call("snapshot.create", { name: "old" });
  const old = await digestOf(doc);
  await rewrite(await doc.join({ clientId: "painter" }), 20);
  await doc.call("configure", { retentionSeconds: 1 });
  await eventually(async () => {
    await doc.call("compact");
    return (await doc.call("history")).revisions.length === 0;
  }, "the history to be pruned");
  const latest = await doc.call("digest");
  await doc.server.restart();

  assert.deepEqual(await doc.call("digest"), latest);
  await refused(doc.call("digest", { revision: 10 }), "not-found", "retention");
  await refused(doc.submit({ action: "reverted", revision: 22 }), "not-found", "retention");
  await (await doc.join({ clientId: "painter" })).submit([{ action: "undo" }]);
  const rollBack = (since) => doc.submit({ action: "rolled-back", users: ["ada"], since });
  for (const since of [22, Date.now() - 3_600_000]) await refused(rollBack(since), "not-found", "since", "retention");
  for (const since of [0, 23, Date.now() + 60_000]) assert.equal(await rollBack(since), 22);
  assert.deepEqual(await doc.call("history"), { oldest: 23, revisions: [] });
  await doc.submit({ action: "restored", snapshot: "old" });
  assert.equal(await digestOf(doc), old);
  assert.equal((await doc.call("count")).total, 4096);
});
