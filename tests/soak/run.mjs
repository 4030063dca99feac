// `./dev soak`: a server under mixed load for minutes, whose memory must stay flat and whose content must agree.
import assert from "node:assert/strict";
import test from "node:test";
import { parseArgs } from "node:util";
import { Document } from "../e2e/support/document.mjs";
import { run, startServer } from "../e2e/support/server.mjs";
import { Crowd } from "./crowd.mjs";
import { Editor } from "./editor.mjs";
import { Gauge } from "./gauge.mjs";
import { CHORES, VISITS } from "./honest.mjs";
import { PESTS, STALLS } from "./pests.mjs";

const { values: options } = parseArgs({
  options: { minutes: { type: "string", default: "30" }, "ignore-memory": { type: "boolean" } },
});
const minutes = Number(options.minutes);
assert.ok(minutes > 0, "--minutes takes a number above 0");

// The cache is small enough to fill while the server warms up.
const FLAGS = ["--cache-bytes", "4MiB", "--checkpoint-seconds", "5", "--checkpoint-bytes", "2MiB"];
const PRESETS = { town: { preset: "classic" }, shed: {}, land: { preset: "classic", generator: { name: "classic" } } };
const EDITORS_EACH = 2;

async function createDocuments(t, server) {
  const docs = Object.keys(PRESETS).map((name) => new Document(t, server, name));
  for (const doc of docs) await doc.call("create", PRESETS[doc.name]);
  return docs;
}

function setToWork(crowd, docs, editors) {
  const anyOf = (deeds) => () => {
    const [name, deed] = crowd.random.pick(Object.entries(deeds));
    return crowd.count(name, deed(crowd.random.pick(docs), crowd));
  };
  for (const editor of editors) crowd.repeat(100, () => crowd.count("edits", editor.act()));
  for (let i = 0; i < 3; i++) crowd.repeat(600, anyOf(VISITS));
  for (let i = 0; i < 2; i++) crowd.repeat(400, anyOf(PESTS));
  for (let i = 0; i < 10; i++) crowd.repeat(1000, anyOf(STALLS));
  crowd.repeat(1000, anyOf(CHORES));
}

async function assertAllAgree(editors, sightings) {
  for (const editor of editors) await editor.assertAgrees();
  for (const { doc, revision, digest } of sightings) {
    assert.equal(await doc.digest({ revision }), digest, `the digest of ${doc.name} at revision ${revision}`);
  }
}

test(`a soak of ${minutes} minutes`, async (t) => {
  const server = await startServer(t, { flags: FLAGS });
  const docs = await createDocuments(t, server);
  const editors = [];
  for (const doc of docs) {
    for (let i = 0; i < EDITORS_EACH; i++) editors.push(await Editor.start(t, doc, editors.length));
  }
  const gauge = new Gauge(server.pid);
  const crowd = new Crowd();
  setToWork(crowd, docs, editors);
  crowd.every(1000, () => gauge.sample());
  crowd.every(60_000, () => console.log(gauge.line()));
  await crowd.runFor(minutes * 60_000);
  console.log(crowd.counts);

  // Widening an area makes terrain, so this comes before the last digests.
  for (const editor of editors) await editor.widen();
  for (const doc of docs) crowd.sightings.push({ doc, ...(await doc.call("digest")) });
  await assertAllAgree(editors, crowd.sightings);
  await gauge.assertSocketsClosed();

  await server.stop();
  // It reads all history, so it may take a good part of the time that made that.
  const { status, stdout } = run("voxsyncd", ["fsck", "--data", server.data], { timeout: (1 + minutes) * 120_000 });
  assert.equal(status, 0, stdout);
  await server.start({ samePort: true });
  for (const { doc, ...last } of crowd.sightings.slice(-docs.length)) assert.deepEqual(await doc.call("digest"), last);
  await assertAllAgree(editors, crowd.sightings);
  console.log(`${editors.length} replicas and ${crowd.sightings.length} earlier digests agree, also after a restart`);

  console.log(gauge.summary());
  assert.deepEqual(crowd.failures, []);
  if (!options["ignore-memory"]) gauge.assertFlat();
});
