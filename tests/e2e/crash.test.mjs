// kill -9 under load: no edit that any peer saw is missing, and none is applied twice.
import assert from "node:assert/strict";
import { once } from "node:events";
import { watch } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { addLayer, tally, times } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { Refusal } from "./support/refusal.mjs";
import { regionFiles } from "./support/regions.mjs";
import { TallyWriter } from "./support/tally-writer.mjs";
import { within } from "./support/wait.mjs";

const KILLS = 30;
const BURST = 16;

function nextWriteIn(folder) {
  const watcher = watch(folder);
  return within(once(watcher, "change"), `a write in ${folder}`).finally(() => watcher.close());
}

/** Repeats `step` until the server is gone. A refusal or a breach of the protocol is a failure. */
async function untilKilled(step) {
  try {
    for (;;) await step();
  } catch (error) {
    if (error instanceof Refusal || error instanceof assert.AssertionError) throw error;
  }
}

/** The clients of the test, and what they have been told so far. */
class Load {
  #random = new Random();
  #httpSeq = 1;
  #lastDigest;

  constructor(doc, writers) {
    this.doc = doc;
    this.writers = writers;
  }

  /** Resolves once the server is gone. */
  run() {
    return Promise.all([
      ...this.writers.map((writer) => untilKilled(() => this.#burst(writer))),
      untilKilled(() => this.#submitOverHttp()),
      untilKilled(async () => (this.#lastDigest = await this.doc.call("digest"))),
    ]);
  }

  /** Brings the writers back, and checks that the past is still what was read of it. */
  async recover() {
    await Promise.all(this.writers.map((writer) => writer.connect()));
    if (!this.#lastDigest) return;
    assert.deepEqual(await this.doc.call("digest", { revision: this.#lastDigest.revision }), this.#lastDigest);
  }

  /** Gives the number of revisions that the load has made. */
  async assertAppliedOnce() {
    await this.#submitOverHttp();
    const { layers } = await this.doc.call("info");
    let revisions = this.#httpSeq - 1;
    assert.equal(layers.find(({ id }) => id === "http").position.x, revisions);
    for (const writer of this.writers) revisions += await writer.assertAppliedOnce();
    return revisions;
  }

  async #burst(writer) {
    writer.write(BURST);
    await writer.peer.settle(writer.peer.seq - BURST);
  }

  /** It also dirties chunks in many regions, so that checkpoints have work to be killed in. */
  async #submitOverHttp() {
    const seq = this.#httpSeq;
    const commands = [tally("http"), new Random(seq).scatter("ground", 40, 48)];
    await this.doc.call("submit", { clientId: "http", seq, commands });
    this.#httpSeq++;
  }

  async reachRandomRevision() {
    const { peer } = this.#random.pick(this.writers);
    await peer.reach(peer.mirror.revision + this.#random.between(1, 300));
  }

  /** Asks for a checkpoint, and resolves as soon as a region file is written to. */
  async reachCheckpoint() {
    await this.reachRandomRevision();
    const written = nextWriteIn(dirname(regionFiles(this.doc.server)[0]));
    await Promise.race([written, untilKilled(() => this.doc.call("checkpoint"))]);
    await written;
  }
}

test(`nothing that was seen is lost or applied twice in ${KILLS} kills under load`, async (t) => {
  const doc = await startDocument(t, { flags: ["--checkpoint-bytes", "32768"] });
  const writers = await Promise.all(times(3, (number) => TallyWriter.create(doc, number)));
  const start = await doc.submit(addLayer("http"), new Random().scatter("ground", 40, 48));
  await doc.call("checkpoint");
  const load = new Load(doc, writers);
  for (let kill = 0; kill < KILLS; kill++) {
    await load.recover();
    const moment = kill % 2 === 0 ? load.reachRandomRevision() : load.reachCheckpoint();
    await Promise.all([load.run(), moment.then(() => doc.server.kill())]);
    await doc.server.start();
  }
  await load.recover();
  const revisions = await load.assertAppliedOnce();
  assert.equal(await doc.revision(), start + revisions);
  // The writers' mirrors were never given a second state, so they hold every edit that was ever shown.
  await doc.assertMirroredBy(...writers.map(({ peer }) => peer), await doc.join());
});

test("a bulk edit that is killed on its way is there whole or not at all", async (t) => {
  const doc = await startDocument(t);
  const bulk = new Random().scatter("ground", 120_000, 32);
  const writer = await doc.join({ clientId: "bulk", area: "none" });
  const written = nextWriteIn(doc.server.data);
  writer.post([bulk, tally()]);
  await written;
  await doc.server.kill();
  await doc.server.start();
  const back = await doc.join({ clientId: "bulk" });
  if (back.welcome.seq === 0) {
    assert.equal(back.mirror.world().size, 0);
    await back.submit([bulk, tally()]);
  }
  const recovered = await doc.call("digest");
  assert.equal(recovered.revision, 2);
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual(await doc.call("digest"), recovered);
  const twin = await createDocument(t, doc.server, "twin");
  await twin.submit(bulk, tally());
  assert.deepEqual(await twin.call("digest"), recovered);
});
