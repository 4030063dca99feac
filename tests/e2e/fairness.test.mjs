// A greedy user, with any number of connections, waits behind themselves. Turns are counted in revisions, not timed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addLayer, at, command, cube, dot, fill, heavyLayers, times } from "./support/commands.mjs";
import { createDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { startCapped } from "./support/memory.mjs";
import { MSGPACK, padded } from "./support/spellings.mjs";
import { FLAT, columns, startTerrain } from "./support/terrain.mjs";

const MIB = 2 ** 20;

const start = async (t) => createDocument(t, await startCapped(t), "world");
const join = (doc, user, socket) =>
  doc.join({ token: doc.server.token({ user, role: "editor" }), area: "none", socket });
const crowd = (doc, count, socket) => Promise.all(times(count, () => join(doc, "greedy", socket)));
const hangUp = (peers) => peers.forEach(({ socket }) => socket.terminate());

test("slow writes on many connections do not keep another user from the document", async (t) => {
  const doc = await start(t);
  await doc.submit(addLayer("heavy"), fill("heavy", cube(0, 100), 1, { shape: "ellipsoid" }));
  const [modest, greedy] = [await join(doc, "modest"), await crowd(doc, 30)];
  const rebase = (x) => command("position-rebased", "heavy", { position: at(x, 0, 0) });
  greedy.forEach((peer, index) => times(100, (turn) => peer.post([rebase(1 + index + 30 * turn)])));
  await Promise.any(greedy.map((peer) => peer.settle(1)));
  const seq = [modest.post([dot(-1)]), modest.post([rebase(-5)]), modest.post([dot(-2)])].at(-1);
  await modest.settle(seq);
  const { revisions } = await doc.call("history", { user: "modest" });
  const passed = revisions[0].revision - revisions[2].revision - 2;
  assert.ok(passed <= 2, `${passed} of the greedy user's writes came between`);
  hangUp(greedy);
});

test("slow reads on many connections leave another user a worker", async (t) => {
  const doc = await start(t);
  await doc.submit(fill("ground", cube(0, 200), 1, { shape: "ellipsoid" }));
  const [modest, greedy] = [await join(doc, "modest"), await crowd(doc, 40)];
  const turn = { commands: [command("position-rebased", "ground", { position: at(1, 1, 1) })], dryRun: true };
  const answers = greedy.map((peer) => peer.call("submit", turn));
  await Promise.any(answers);
  await modest.call("submit", { commands: [dot(-1)], dryRun: true });
  const waiting = greedy.filter((peer) => peer.all("response").length === 0).length;
  assert.ok(waiting > 10, `only ${waiting} of the greedy user's reads were overtaken`);
  Promise.allSettled(answers);
  hangUp(greedy);
});

test("listing the documents takes one of a user's workers too", async (t) => {
  const doc = await start(t);
  await doc.submit(fill("ground", cube(0, 200), 1, { shape: "ellipsoid" }));
  const greedy = await crowd(doc, 12);
  const turn = { commands: [command("position-rebased", "ground", { position: at(1, 1, 1) })], dryRun: true };
  const answers = greedy.map((peer) => peer.call("submit", turn));
  await Promise.any(answers);
  await http(doc.server, "GET", "/v1/docs", { token: doc.server.token({ user: "greedy", role: "editor" }) });
  const waiting = greedy.filter((peer) => peer.all("response").length === 0).length;
  assert.ok(waiting < 6, `it overtook ${waiting} of that user's reads`);
  await Promise.all(answers);
});

test("a viewer who explores on many connections leaves another user every other tile", async (t) => {
  const doc = await startTerrain(t, FLAT);
  const explore = (user, area) => doc.greet({ token: doc.server.token({ user, role: "viewer" }), area });
  doc.server.token({ user: "modest", role: "viewer" });
  const greedy = await Promise.all(times(12, (index) => explore("greedy", columns(64 * index, 0, 64))));
  await Promise.all(greedy.map((peer) => peer.message("welcome")));
  const modest = await explore("modest", columns(0, -64, 16));
  const passed = (await modest.message("synced")).revision - modest.welcome.revision;
  assert.ok(passed < 40, `${passed} tiles were generated until the modest user had four`);
  hangUp(greedy);
});

test("a flood of small edits on many connections gets one user's turns on the loop", async (t) => {
  const doc = await start(t);
  const [modest, greedy] = [await join(doc, "modest"), await crowd(doc, 60)];
  const submits = (from) => times(1000, (index) => ({ type: "submit", seq: index + 1, commands: [dot(from + index)] }));
  const frames = [...greedy, modest].map((_, index) => MSGPACK.encode(submits(1000 * index)));
  // All frames are there before the server reads the first.
  process.kill(doc.server.pid, "SIGSTOP");
  const send = ({ socket }, index) => new Promise((sent) => socket.send(frames[index], sent));
  await Promise.all([...greedy, modest].map(send));
  process.kill(doc.server.pid, "SIGCONT");
  await Promise.all([...greedy, modest].map((peer) => peer.settle(1000)));
  const { revision } = modest.all("ack").at(-1);
  assert.ok(revision < 20_000, `the modest user's last edit became revision ${revision} of 61,000`);
});

test("large messages on many connections take their turns in memory", async (t) => {
  const doc = await start(t);
  // Without a mask, all can send from one buffer.
  const greedy = await crowd(doc, 50, { generateMask: (mask) => mask.fill(0) });
  const frame = MSGPACK.encode(padded(MSGPACK, { type: "submit", seq: 1, commands: [dot(1)] }, 15 * MIB));
  for (const { socket } of greedy) socket.send(frame, { fin: false });
  const modest = await join(doc, "modest");
  await modest.submit([dot(0)], { padding: "p".repeat(15 * MIB) });
  hangUp(greedy.slice(6));
  for (const { socket } of greedy.slice(0, 6)) socket.send(Buffer.alloc(0), { fin: true });
  await Promise.all(greedy.slice(0, 6).map((peer) => peer.settle(1)));
});

test("replies that a user does not read take little memory, however many connections ask", async (t) => {
  const doc = await start(t);
  await doc.submit(...heavyLayers(4));
  const greedy = await crowd(doc, 100);
  for (const peer of greedy) {
    peer.socket.pause();
    peer.send(times(1000, (id) => ({ type: "request", id, method: "info" })));
  }
  const modest = await join(doc, "modest");
  for (let turn = 0; turn < 300; turn++) await modest.call("get", { position: at(0, 0, 0) });
  greedy[0].socket.resume();
  await greedy[0].message("response", ({ id }) => id === 100);
  hangUp(greedy);
});
