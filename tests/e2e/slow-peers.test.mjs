// Peers that write faster than the disk, or read slower than the server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";
import { assertServes, image, upload } from "./support/assets.mjs";
import { dot, heavyLayers, tally, times, updateLayer } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { SPELLINGS } from "./support/spellings.mjs";
import { within } from "./support/wait.mjs";

/** Well over what the server queues and the kernel buffers for one socket. */
const FLOOD_BYTES = 30_000_000;

const heavyUpdate = (round) => updateLayer("ground", { properties: { round, text: "x".repeat(60_000) } });

/** Makes revisions of that many bytes, with edits of every kind among them. */
async function flood(doc) {
  const writer = await doc.join({ area: "none" });
  const random = new Random();
  for (let round = 0; round < FLOOD_BYTES / 60_000; round++) {
    writer.post([heavyUpdate(round)]);
    writer.post(random.commands());
  }
  await writer.settle();
  await writer.drop();
}

const MIB = 2 ** 20;

/** Otherwise AddressSanitizer keeps what is freed. */
const MEASURABLE = { env: { ASAN_OPTIONS: "quarantine_size_mb=0" } };

const memoryOf = ({ pid }) => 1024 * /^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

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

test("stalled readers cost no more memory as they fall further behind", async (t) => {
  const doc = await startDocument(t, MEASURABLE);
  const stalled = await Promise.all(times(8, (index) => doc.join({ spelling: SPELLINGS[index % 2] })));
  stalled.forEach(({ socket }) => socket.pause());
  await flood(doc);
  const before = memoryOf(doc.server);
  for (let round = 0; round < 3; round++) await flood(doc);
  const growth = memoryOf(doc.server) - before;
  assert.ok(growth < FLOOD_BYTES, `${growth} bytes more, which is a third of what each has missed`);
});

test("a reader that stalls again and again, while it joins too, keeps up with edits that go on", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(...heavyLayers(150), new Random().scatter("ground", 20_000, 128));
  const slow = await doc.greet();
  slow.socket.on("message", () => slow.socket.pause());
  await slow.message("welcome");
  const writer = await doc.join({ area: "none" });
  const random = new Random();
  for (let round = 0; round < 40; round++) {
    await writer.submit([dot(round, 5), ...times(8, (index) => heavyUpdate(`${round}.${index}`))]);
    writer.post(random.commands());
    slow.socket.resume();
  }
  await writer.settle();
  slow.socket.on("message", () => slow.socket.resume()).resume();
  await doc.assertMirroredBy(slow);
});

test("a stalled reader gets only the latest presence, and the list as it is by then", async (t) => {
  const doc = await startDocument(t);
  const join = () => doc.join({ area: "none" });
  const [stalled, mover, leaver] = [await doc.join(), await join(), await join()];
  leaver.show({ gone: false });
  await stalled.see(leaver, { gone: false });
  stalled.socket.pause();
  await flood(doc);
  const stateAt = (step) => ({ step, text: "x".repeat(4000) });
  for (let step = 0; step <= 10; step++) {
    mover.show(stateAt(step));
    await mover.see(mover, stateAt(step));
  }
  await leaver.drop();
  // More leave than the server remembers.
  for (let round = 0; round < 21; round++) await Promise.all(times(50, async () => (await join()).drop()));
  const newcomer = await join();
  await mover.list(stalled, mover, newcomer);

  stalled.socket.resume();
  await Promise.all([stalled.list(stalled, mover, newcomer), stalled.see(mover, stateAt(10))]);
  const heard = stalled.all("presence").flatMap(({ states }) => states.map(([, state]) => state));
  assert.deepEqual(heard, [{ gone: false }, stateAt(10)]);
  assert.equal(stalled.roster.states.size, 1);
  assert.equal(stalled.all("peers").filter(({ all }) => all).length, 2);
});

test("an HTTP client that asks on without reading is held one reply, and then gets all", async (t) => {
  const doc = await startDocument(t, MEASURABLE);
  const atlas = image(8 * MIB);
  const { hash } = await upload(doc, atlas);
  await assertServes(doc, atlas);
  const [count, before] = [20, memoryOf(doc.server)];
  const socket = connect(doc.server.port, "127.0.0.1").pause();
  t.after(() => socket.destroy());
  const ask = `GET /v1/docs/world/assets/${hash} HTTP/1.1\r\nAuthorization: Bearer ${doc.server.token()}\r\n\r\n`;
  socket.write(ask.repeat(count));
  // The same work for another client gives the server the time to get to all of them.
  for (let index = 0; index < count; index++) await assertServes(doc, atlas);
  const growth = memoryOf(doc.server) - before;
  assert.ok(growth < (count / 2) * atlas.length, `${growth} bytes more`);
  let received = 0;
  const hasAll = new Promise((done) => {
    socket.on("data", ({ length }) => (received += length) > count * atlas.length && done()).resume();
  });
  await within(hasAll, "all replies");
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
