// The peer list and presence.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dot, times } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { secretOf, sign } from "./support/jwt.mjs";
import { refused } from "./support/refusal.mjs";
import { JSON_TEXT, MSGPACK, SPELLINGS } from "./support/spellings.mjs";

const tokenOf = (doc, claims) => sign(secretOf(doc.server), claims);
const joinMany = (doc, count, options) =>
  Promise.all(times(count, (index) => doc.join({ area: "none", spelling: SPELLINGS[index % 2], ...options })));

for (const spelling of SPELLINGS) {
  test(`peers hear who came and left, in ${spelling.name}`, async (t) => {
    const doc = await startDocument(t);
    const ada = await doc.join({ spelling });
    const own = { peer: ada.welcome.peer, user: "ada", name: "ada", role: "admin" };
    assert.deepEqual(await ada.message("peers"), { type: "peers", all: true, joined: [own], left: [] });

    const name = 'Grace "Amazing" \\ Höpper';
    const grace = await doc.join({ token: tokenOf(doc, { sub: "grace", role: "viewer", name }) });
    await doc.submit(dot(0));
    await Promise.all([ada.list(ada, grace), grace.list(ada, grace)]);
    await grace.drop();
    await ada.list(ada);
    assert.deepEqual(ada.all("peers").slice(1), [
      { type: "peers", joined: [{ peer: grace.welcome.peer, user: "grace", name, role: "viewer" }], left: [] },
      { type: "peers", joined: [], left: [grace.welcome.peer] },
    ]);
  });
}

test("a state reaches peers of either spelling and latecomers, but no other document and no disk", async (t) => {
  const doc = await startDocument(t);
  const stranger = await (await createDocument(t, doc.server, "other")).join();
  const peers = await joinMany(doc, 2, { token: doc.server.token({ role: "viewer" }) });
  const stateOf = (index) => ({ cursor: [index, -2.5, 3], tool: { name: 'a "brush"\n', on: true } });
  peers.forEach((peer, index) => peer.show(stateOf(index)));
  for (const reader of [...peers, await doc.join()]) {
    for (const [index, peer] of peers.entries()) await reader.see(peer, stateOf(index));
  }
  peers[0].show(null);
  await peers[1].see(peers[0], undefined);
  stranger.show({ alone: true });
  await stranger.see(stranger, { alone: true });
  assert.deepEqual([stranger.roster.peers.size, stranger.roster.states.size], [1, 1]);
  assert.equal(await doc.revision(), 1);

  await doc.server.restart();
  const first = await doc.join();
  first.show({});
  await first.see(first, {});
  assert.deepEqual([first.roster.peers.size, first.roster.states.size], [1, 1]);
});

test("a state that is sent with the hello is not lost", async (t) => {
  const doc = await startDocument(t);
  const [reader, early] = [await doc.join(), await doc.connect()];
  early.send([{ type: "hello", token: doc.server.token() }, { type: "presence", state: { early: 1 } }]);
  await early.message("welcome");
  await reader.see(early, { early: 1 });
});

test("a burst of states goes out as its last", async (t) => {
  const [mover, reader] = await joinMany(await startDocument(t), 2);
  mover.send(times(5000, (step) => ({ type: "presence", state: { step } })));
  await reader.see(mover, { step: 4999 });
  assert.ok(reader.all("presence").length < 500, `${reader.all("presence").length} messages`);
});

test("a peer that comes back is listed once, without its old state", async (t) => {
  const doc = await startDocument(t);
  const [reader, old] = [await doc.join(), await doc.join({ clientId: "tab" })];
  old.show({ stale: true });
  await reader.see(old, { stale: true });
  const fresh = await doc.resume(old, { clientId: "tab" });
  await refused(old.ending(), "conflict");
  await reader.see(fresh, undefined);
  fresh.show({ stale: false });
  await reader.see(fresh, { stale: false });
  await Promise.all([reader.list(reader, fresh), fresh.list(reader, fresh)]);
});

test("a fresh token changes a peer's name and role, and keeps its state", async (t) => {
  const doc = await startDocument(t);
  const [reader, peer] = await joinMany(doc, 2);
  peer.show({ kept: true });
  await reader.see(peer, { kept: true });
  peer.send({ type: "token", token: tokenOf(doc, { role: "viewer", name: "Countess" }) });
  const listing = () => reader.roster.peers.get(peer.welcome.peer);
  await reader.until(() => listing().name === "Countess", "the new name");
  assert.equal(listing().role, "viewer");
  assert.deepEqual(reader.roster.states.get(peer.welcome.peer), { kept: true });
});

/** A state of that many bytes as MessagePack, and six times as many as JSON. */
const stateOfSize = (bytes) => ({ a: "\u0001".repeat(bytes - 6) });

test("a state is a map within the stated limits", async (t) => {
  const doc = await startDocument(t);
  const reader = await doc.join({ spelling: JSON_TEXT });
  const { presenceBytes } = reader.welcome.limits;
  assert.equal(MSGPACK.encode(stateOfSize(presenceBytes)).length, 4096);
  const nested = (depth) => (depth ? { a: nested(depth - 1) } : 1);
  for (const [good, bad, code] of [
    [stateOfSize(presenceBytes), stateOfSize(presenceBytes + 1), "too-large"],
    [nested(32), nested(33), "too-large"],
    [{}, [1, 2], "invalid"],
  ]) {
    const peer = await doc.join();
    peer.show(good);
    await reader.see(peer, good);
    peer.show(bad);
    await refused(peer.ending(), code, "state");
    await reader.list(reader);
  }
});

test("a state that JSON cannot spell does not break the peers that read JSON", async (t) => {
  const doc = await startDocument(t);
  const reader = await doc.join({ spelling: JSON_TEXT });
  const notUtf8 = Buffer.from(MSGPACK.encode({ type: "presence", state: { text: "?" } })).fill(0xff, 27);
  for (const frame of [MSGPACK.encode({ type: "presence", state: { x: NaN } }), notUtf8]) {
    const peer = await doc.join();
    peer.sendBytes(frame);
    await refused(peer.ending(), "invalid");
  }
  const peer = await doc.join();
  peer.show({ bytes: Uint8Array.of(1, 2, 3) });
  await reader.see(peer, { bytes: "AQID" });
});

test("states that add up to more than a frame all arrive", async (t) => {
  const doc = await startDocument(t);
  const crowd = await joinMany(doc, 50, { spelling: MSGPACK });
  crowd.forEach((peer) => peer.show(stateOfSize(4096)));
  const reader = await doc.join({ spelling: JSON_TEXT });
  for (const peer of crowd) await reader.see(peer, stateOfSize(4096));
});

test("each of hundreds of cursors ends with the last state of all, while edits go on", async (t) => {
  const doc = await startDocument(t);
  const [writer, crowd] = [await doc.join(), await joinMany(doc, 200)];
  for (let step = 0; step < 10; step++) {
    crowd.forEach((peer) => peer.show({ at: [peer.welcome.peer, step] }));
    await writer.submit([dot(step)]);
  }
  for (const reader of crowd) {
    const { states } = reader.roster;
    const isFinal = ({ welcome: { peer } }) => String(states.get(peer)?.at) === `${peer},9`;
    await reader.until(() => crowd.every(isFinal), "all cursors");
  }
});
