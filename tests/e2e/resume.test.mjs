// Coming back with only what was missed, and when that must not be done.
import assert from "node:assert/strict";
import { cpSync, renameSync, rmSync } from "node:fs";
import { test } from "node:test";
import { dot, tally, times } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { SPELLINGS } from "./support/spellings.mjs";

/** A peer that has seen revision 2 and left. */
async function absentPeer(doc, options) {
  const peer = await doc.join(options);
  await peer.submit([dot(0)]);
  await peer.drop();
  return peer;
}

async function assertResumes(doc, absent, missed) {
  const peer = await doc.resume(absent);
  assert.deepEqual([...peer.all("state"), ...peer.all("chunks")], []);
  assert.equal(peer.entries.length, missed);
  await doc.assertMirroredBy(peer);
  return peer;
}

async function assertStartsAfresh(doc, absent, options) {
  const peer = await doc.resume(absent, options);
  assert.equal(peer.all("state").length, 1);
  await doc.assertMirroredBy(peer);
}

for (const spelling of SPELLINGS) {
  test(`a peer that resumes gets only what it missed, in ${spelling.name}`, async (t) => {
    const doc = await startDocument(t);
    const absent = await absentPeer(doc, { spelling });
    for (const x of [1, 2, 3]) await doc.submit(dot(x));
    const back = await assertResumes(doc, absent, 3);
    await back.drop();
    await assertResumes(doc, back, 0);
  });
}

test("a peer resumes across restarts and crashes", async (t) => {
  const doc = await startDocument(t);
  const absent = await absentPeer(doc);
  for (const end of ["stop", "kill", "stop"]) {
    await doc.submit(tally());
    await doc.server[end]();
    await doc.server.start();
  }
  const back = await assertResumes(doc, absent, 3);
  assert.notEqual(back.welcome.epoch, absent.welcome.epoch);
});

test("a peer resumes from an epoch in which nothing was written", async (t) => {
  const doc = await startDocument(t);
  await doc.server.restart();
  const absent = await doc.join();
  await doc.server.kill();
  await doc.server.start();
  await doc.submit(dot(0));
  await assertResumes(doc, absent, 1);
});

test("a peer that missed a stale revision gets its chunks", async (t) => {
  const doc = await startDocument(t);
  const absent = await absentPeer(doc);
  await doc.submit(new Random().scatter("ground", 150_000, 32));
  await doc.submit(tally(), dot(1));
  await doc.server.restart();
  const back = await doc.resume(absent);
  assert.deepEqual(back.all("state"), []);
  await doc.assertMirroredBy(back);
});

test("a peer with the area none resumes without voxels", async (t) => {
  const doc = await startDocument(t);
  const absent = await absentPeer(doc, { area: "none" });
  for (const command of [dot(1), tally(), dot(2, 2)]) await doc.submit(command);
  const back = await doc.resume(absent);
  assert.deepEqual([back.all("state").length, back.entries.length, back.mirror.revision], [0, 1, 5]);
});

test("a point that is not on the document's history gets a fresh state", async (t) => {
  const doc = await startDocument(t);
  const absent = await absentPeer(doc);
  const stranger = await absentPeer(await createDocument(t, doc.server, "other"));
  const { epoch } = absent.welcome;
  for (const resume of [{ epoch: "0123456789abcdef", revision: 2 }, { epoch, revision: 3 }, stranger.resumePoint]) {
    await assertStartsAfresh(doc, absent, { resume, mirror: undefined });
  }
});

for (const [backup, ending] of [["of a stopped server", "stop"], ["of a crashed server", "kill"]]) {
  test(`after a backup ${backup} is put back, only peers from before it resume`, async (t) => {
    const doc = await startDocument(t);
    const { server } = doc;
    const early = await absentPeer(doc);
    await server[ending]();
    cpSync(server.data, `${server.data}.backup`, { recursive: true });
    await server.start();
    const late = await doc.join();
    await late.submit([dot(1)]);
    await server.stop();
    rmSync(server.data, { recursive: true });
    renameSync(`${server.data}.backup`, server.data);
    await server.start();
    // The late peer's revision number now exists again, with other content.
    for (const x of [2, 3]) await doc.submit(dot(x));
    await assertStartsAfresh(doc, late);
    await assertResumes(doc, early, 2);
  });
}

test("a peer more than a million revisions behind gets a fresh state", async (t) => {
  const doc = await startDocument(t);
  const absent = await absentPeer(doc);
  const writer = await doc.join({ area: "none" });
  const flip = () => ({ type: "submit", seq: ++writer.seq, commands: [[1, 1, 0, 0, 1 + (writer.seq % 2), 0]] });
  while (writer.seq <= 2 ** 20) {
    writer.send(times(1000, flip));
    await writer.settle(writer.seq - 1000);
  }
  await writer.settle();
  await assertStartsAfresh(doc, absent);
});
