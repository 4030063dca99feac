// When checkpoints run, and that checkpoint plus log is the document at every revision.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { regionFiles } from "./support/regions.mjs";
import { eventually } from "./support/wait.mjs";

const flags = (seconds, bytes) => ["--checkpoint-seconds", String(seconds), "--checkpoint-bytes", String(bytes)];
const NEVER = { seconds: 3600, bytes: 2 ** 30 };

const hasRegions = ({ server }) => regionFiles(server).length > 0;

async function assertSurvivesCrash(doc) {
  const before = await doc.call("digest");
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual(await doc.call("digest"), before);
}

test("a checkpoint runs on the timer", async (t) => {
  const doc = await startDocument(t, { flags: flags(1, NEVER.bytes) });
  await doc.submit(dot(0));
  await eventually(() => hasRegions(doc), "a region file");
  await assertSurvivesCrash(doc);
});

test("a checkpoint runs once the log has grown", async (t) => {
  const doc = await startDocument(t, { flags: flags(NEVER.seconds, 65536) });
  await doc.submit(dot(0));
  assert.ok(!hasRegions(doc));
  const random = new Random();
  for (let round = 0; round < 20; round++) await doc.submit(random.scatter("ground", 1000, 32));
  await eventually(() => hasRegions(doc), "a region file");
  await assertSurvivesCrash(doc);
});

test("a checkpoint runs at shutdown, and edits are durable without one", async (t) => {
  const doc = await startDocument(t, { flags: flags(NEVER.seconds, NEVER.bytes) });
  await doc.submit(dot(0));
  await assertSurvivesCrash(doc);
  assert.ok(!hasRegions(doc));
  await doc.server.stop();
  assert.ok(hasRegions(doc));
});

test("every revision reads the same after checkpoints, restarts and crashes", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  const past = [];
  const crash = () => assertSurvivesCrash(doc);
  const checkpoint = () => doc.call("checkpoint");
  for (const event of [checkpoint, crash, () => doc.server.restart(), checkpoint, checkpoint, crash]) {
    const peer = await doc.join();
    for (let submit = 0; submit < 20; submit++) {
      await peer.settle(peer.post(random.commands()));
      past.push({ digest: await peer.call("digest"), world: peer.mirror.world() });
    }
    await event();
  }
  for (const { digest, world } of past) {
    assert.deepEqual(await doc.call("digest", { revision: digest.revision }), digest);
    assertCells(await doc.cells({ revision: digest.revision }), world);
  }
});

test("the revisions around a bulk edit read the same after a crash", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  const digests = [];
  for (const count of [100, 150_000, 100]) {
    await doc.submit(random.scatter("ground", count, 32));
    digests.push(await doc.call("digest"));
  }
  await assertSurvivesCrash(doc);
  for (const digest of digests) assert.deepEqual(await doc.call("digest", { revision: digest.revision }), digest);
});
