// Peers that write faster than the disk, or read slower than the server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dot, heavyLayers, tally, times, updateLayer } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { SPELLINGS } from "./support/spellings.mjs";

/** Well over what the server queues and the kernel buffers for one socket. */
const FLOOD_BYTES = 30_000_000;

/** Makes revisions of that many bytes, with edits of every kind among them. */
async function flood(doc) {
  const writer = await doc.join({ area: "none" });
  const random = new Random();
  for (let round = 0; round < FLOOD_BYTES / 60_000; round++) {
    writer.post([updateLayer("ground", { properties: { round, text: "x".repeat(60_000) } })]);
    writer.post(random.commands());
  }
  await writer.settle();
  await writer.drop();
}

test("a writer far past submitsInFlight is slowed, and loses nothing", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join();
  const count = 5 * peer.welcome.limits.submitsInFlight;
  peer.send(times(count, () => ({ type: "submit", seq: ++peer.seq, commands: [tally()] })));
  times(count, () => peer.post([tally()]));
  await peer.settle();
  assert.deepEqual(peer.entries.map(([, seq]) => seq), times(2 * count, (index) => index + 1));
});

test("stalled readers hold up nobody, and then catch up on every revision", async (t) => {
  const doc = await startDocument(t);
  const stalled = await Promise.all(SPELLINGS.map((spelling) => doc.join({ spelling })));
  stalled.forEach(({ socket }) => socket.pause());
  await flood(doc);
  await doc.submit(new Random().scatter("ground", 150_000, 32));
  await doc.call("checkpoint");
  stalled[0].post([dot(0, 7)]);
  stalled.forEach(({ socket }) => socket.resume());
  await stalled[0].settle();
  await doc.assertMirroredBy(...stalled);
  for (const peer of stalled) assert.equal(peer.entries.length, (await doc.revision()) - 1);
});

test("a peer that does not read its replies is not served further until it does", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(...heavyLayers(8));
  const peer = await doc.join();
  peer.socket.pause();
  const ids = times(Math.ceil(FLOOD_BYTES / (8 * 60_000)), (id) => id);
  for (const id of ids) peer.send({ type: "request", id, method: "info" });
  peer.post([dot(0)]);
  // The same work for another client gives the server the time to get to that submit.
  for (const id of ids) assert.equal(await doc.revision(), 2, `after ${id} requests`);
  peer.socket.resume();
  await peer.settle();
  assert.deepEqual(peer.all("response").map(({ id }) => id), ids);
  assert.equal(await doc.revision(), 3);
});

test("a stalled reader does not keep the server from stopping", async (t) => {
  const doc = await startDocument(t);
  (await doc.join()).socket.pause();
  await flood(doc);
  const before = await doc.call("digest");
  await doc.server.restart();
  assert.deepEqual(await doc.call("digest"), before);
});

test("peers that vanish in the middle of a join or a request disturb nobody", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(new Random().scatter("ground", 20_000, 128));
  for (let round = 0; round < 10; round++) {
    if (round === 5) await doc.server.restart();
    const peer = await doc.greet();
    const methods = ["digest", "count", "checkpoint"];
    peer.send(methods.map((method, id) => ({ type: "request", id, method, params: { revision: 2 } })));
    peer.post([tally()]);
    if (round % 2 === 1) await peer.message("welcome");
    await peer.drop();
  }
  await doc.assertMirroredBy(await doc.join());
});
