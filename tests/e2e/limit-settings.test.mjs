// Each limit that is a setting: just under it, just over, and far over, in a server whose memory is capped.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect as connectTcp } from "node:net";
import { test } from "node:test";
import { assertAgrees, inProject, open, record } from "./sdk/support.mjs";
import {
  UNDO, WORLD, addLayer, addObject, addObjectLayer, at, box, cloneLayer, command, defineBlock, dot, fill, nested,
  objectCommand, removeLayer, times, updateLayer,
} from "./support/commands.mjs";
import { Document, createDocument } from "./support/document.mjs";
import { startCapped } from "./support/memory.mjs";
import { refused } from "./support/refusal.mjs";
import { run, startServer } from "./support/server.mjs";
import { MSGPACK, SPELLINGS, padded } from "./support/spellings.mjs";
import { eventually, within } from "./support/wait.mjs";

const KIB = 2 ** 10;
const MIB = 2 ** 20;

const startWith = async (t, ...flags) => createDocument(t, await startCapped(t, flags.map(String)), "world");
const as = (doc, user, role = "editor") => ({ token: doc.server.token({ user, role }), area: "none" });

test("--max-message-bytes", async (t) => {
  const doc = await startWith(t, "--max-message-bytes", "256KiB");
  const submit = (bytes) => padded(MSGPACK, { type: "submit", seq: 1, commands: [dot(bytes)] }, bytes);
  for (const bytes of [256 * KIB + 1, 200 * MIB]) {
    const peer = await doc.join();
    peer.send(submit(bytes));
    await refused(peer.ending(), "too-large", "262144");
  }
  await refused(doc.call("submit", submit(256 * KIB + 1)), "too-large", "262144");
  const peer = await doc.join();
  assert.equal(peer.welcome.limits.messageBytes, 256 * KIB);
  peer.send(submit(256 * KIB));
  await peer.reach(2);
});

test("--max-nesting", async (t) => {
  const doc = await startWith(t, "--max-nesting", 12);
  for (const spelling of SPELLINGS) {
    assert.equal((await doc.call("info", { extra: nested(11) }, { spelling })).revision, 1);
    await refused(doc.call("info", { extra: nested(12) }, { spelling }), "too-large", "12");
    const body = Buffer.alloc(15 * MIB, spelling.encode([[]])[0]);
    await refused(doc.call("info", undefined, { spelling, body }), "too-large");
  }
});

test("--max-cells", async (t) => {
  const doc = await startWith(t, "--max-cells", 100);
  const cells = (count) => times(count, (x) => [x, 0, 0, 1, 0]).flat();
  const entries = (count) => times(count, (x) => ({ position: at(x, 0, 0), blockId: 2 }));
  for (const make of [
    (count) => ["ground"].concat(cells(count)),
    (count) => command("voxels-set", "ground", { entries: entries(count) }),
    (count) => command("voxels-patched", "ground", { cells: cells(count) }),
    (count) => command("voxels-removed", "ground", { entries: entries(count) }),
  ]) {
    for (const count of [101, 50_000]) await refused(doc.submit(make(count)), "too-large", `${count} cells`, "100");
    assert.equal(await doc.revision(), (await doc.submit(make(100))) - 1);
  }
});

test("--max-chunks", async (t) => {
  const doc = await startWith(t, "--max-chunks", 100);
  const row = (chunks) => fill("ground", box([0, 0, 0], [16 * chunks, 16, 16]), 1);
  for (const large of [row(101), fill("ground", WORLD, 1)]) await refused(doc.submit(large), "too-large", "is 100");
  await doc.submit(row(100));
  assert.equal((await doc.call("count")).total, 100 * 4096);
});

test("--max-layers, also for an undo and for stages that each keep to it", async (t) => {
  const doc = await startWith(t, "--max-layers", 3);
  const stages = [await doc.call("stage.open"), await doc.call("stage.open")];
  for (const [index, stage] of stages.entries()) {
    await doc.call("stage.put", { ...stage, commands: [addLayer(`a${index}`), addLayer(`b${index}`)] });
  }
  await doc.call("stage.commit", stages[0]);
  await refused(doc.call("stage.commit", stages[1]), "too-large", "3 layers");
  await refused(doc.submit(cloneLayer("ground", "twin")), "too-large", "3 layers");
  await refused(doc.submit(...times(100_000, (index) => addLayer(`n${index}`))), "too-large", "3 layers");
  const peer = await doc.join({ clientId: "remover" });
  await peer.submit([removeLayer("a0")]);
  await doc.submit(addLayer("c"));
  await refused(peer.submit([UNDO]), "too-large", "3 layers");
});

test("--max-objects", async (t) => {
  const doc = await startWith(t, "--max-objects", 5);
  const objects = (count, layer) => times(count, (index) => addObject(layer, `${layer}${index}`));
  await doc.submit(addObjectLayer("A"), addObjectLayer("B"), ...objects(5, "A"), ...objects(1, "B"));
  const move = objectCommand("object-moved", "B", { objectId: "B0", fromLayerName: "B", toLayerName: "A" });
  for (const commands of [[addObject("A", "more")], [move], [addObjectLayer("C"), ...objects(50_000, "C")]]) {
    await refused(doc.call("submit", { commands }), "too-large", "5 objects");
  }
});

test("--max-property-bytes", async (t) => {
  const doc = await startWith(t, "--max-property-bytes", "2KiB");
  await doc.submit(addObjectLayer("Things"), updateLayer("ground", { properties: padded(MSGPACK, {}, 2 * KIB) }));
  for (const bytes of [2 * KIB + 1, 15 * MIB]) {
    const properties = padded(MSGPACK, {}, bytes);
    const large = [
      updateLayer("ground", { properties }), addLayer("sky", { options: { properties } }),
      addObject("Things", "sign", { properties }), defineBlock(1, { properties }),
    ];
    for (const one of large) await refused(doc.submit(one), "too-large", "larger than");
  }
});

test("a document that was made under higher limits opens whole, and takes edits that do not add to it", async (t) => {
  const flags = [];
  const doc = await createDocument(t, await startCapped(t, flags), "world");
  const properties = padded(MSGPACK, {}, 4 * KIB);
  await doc.submit(
    addLayer("sky", { options: { properties } }), addLayer("sea"), fill("sky", box([0, 0, 0], [64, 16, 16]), 1),
    ["sea", 0, 0, 0, 1, 0, 1, 0, 0, 1, 0], addObjectLayer("A"), addObject("A", "a"), addObject("A", "b"));
  const digest = await doc.digest();
  await doc.server.kill();
  const lowest = { layers: 1, objects: 0, chunks: 1, cells: 1, "property-bytes": KIB };
  flags.push(...Object.entries(lowest).flatMap(([name, most]) => [`--max-${name}`, `${most}`]));
  await doc.server.start();
  assert.equal(await doc.digest(), digest);
  const removeObject = objectCommand("object-removed", "A", { objectId: "a" });
  assert.equal(await doc.submit(dot(0), updateLayer("sky", { visible: false }), removeLayer("sea"), removeObject), 3);
});

test("--max-presence-bytes", async (t) => {
  const doc = await startWith(t, "--max-presence-bytes", "16KiB");
  const [peer, watcher] = [await doc.join(), await doc.join()];
  const state = padded(MSGPACK, {}, 16 * KIB);
  peer.show(state);
  await watcher.see(peer, state);
  for (const bytes of [16 * KIB + 1, 15 * MIB]) {
    const greedy = await doc.join();
    greedy.show(padded(MSGPACK, {}, bytes));
    await refused(greedy.ending(), "too-large", "16384");
  }
});

test("a client's edits from before it knew the limits are rejected one by one, and hold up no others", async (t) => {
  const doc = await startWith(t, "--max-message-bytes", "64KiB", "--max-nesting", 12, "--max-presence-bytes", 256);
  await doc.server.stop();
  const client = await open(t, doc);
  const rejected = record(client, "rejected");
  client.setPresence({ text: "x".repeat(300) });
  for (const extra of ["x".repeat(64 * KIB), nested(12)]) client.submit([{ ...addLayer("sky"), extra }]);
  const answer = assert.rejects(client.request("count", { extra: nested(12) }), { code: "too-large" });
  client.submit([dot(0)]);
  await doc.server.start({ samePort: true });
  await answer;
  await assertAgrees(client, doc);
  assert.deepEqual(rejected.map(({ error }) => error.code), ["too-large", "too-large"]);
  assert.deepEqual([await doc.revision(), client.count().total], [2, 1]);
  assert.throws(() => client.setPresence({ text: "x".repeat(300) }), /256/);
});

async function joinAll(doc, hellos) {
  const outcomes = await Promise.allSettled(hellos.map((hello) => doc.join(hello)));
  return {
    peers: outcomes.flatMap(({ value }) => value ?? []),
    codes: new Set(outcomes.flatMap(({ reason }) => (reason ? reason.code : []))),
  };
}

test("--max-user-connections, over all documents and over HTTP", async (t) => {
  const doc = await startWith(t, "--max-user-connections", 3);
  const other = await createDocument(t, doc.server, "other");
  const { peers, codes } = await joinAll(doc, times(150, () => as(doc, "greedy")));
  assert.deepEqual([peers.length, [...codes]], [3, ["busy"]]);
  await refused(other.join(as(doc, "greedy")), "busy", "3 connections");
  await refused(other.call("info", {}, as(doc, "greedy")), "busy", "3 connections");
  await doc.join(as(doc, "modest"));
  peers[0].socket.terminate();
  await eventually(() => other.join(as(doc, "greedy")).catch(() => false), "room");
});

test("--max-connections, which leaves admins a way in", async (t) => {
  const doc = await startWith(t, "--max-connections", 4);
  const { peers, codes } = await joinAll(doc, times(150, (index) => as(doc, `user${index % 3}`)));
  assert.deepEqual([peers.length, [...codes]], [4, ["busy"]]);
  await refused(doc.join(as(doc, "late")), "busy", "4 connections");
  assert.equal(await doc.submit(dot(0)), 2);
  peers[0].socket.terminate();
  await eventually(() => doc.join(as(doc, "late")).catch(() => false), "room");
});

async function silentSocket(t, server) {
  const socket = connectTcp(server.port, "127.0.0.1").on("error", () => {}).resume();
  t.after(() => socket.destroy());
  await within(once(socket, "connect"), "a connection");
  return socket;
}

test("connections without a token make way for others, the oldest first", async (t) => {
  const doc = await startWith(t, "--max-connections", 4, "--hello-seconds", 600);
  const peer = await doc.join(as(doc, "early"));
  const strangers = [];
  for (let count = 0; count < 700; count++) strangers.push(await silentSocket(t, doc.server));
  await doc.join(as(doc, "late"));
  await eventually(() => strangers.filter(({ closed }) => !closed).length === 4 + 256 - 2, "the oldest to be closed");
  assert.deepEqual([strangers[0].closed, strangers.at(-1).closed], [true, false]);
  assert.equal(await peer.submit([dot(0)]), 2);
});

test("--hello-seconds, for a socket and for the head of a request", async (t) => {
  const doc = await startWith(t, "--hello-seconds", 2);
  const prompt = await doc.join();
  const [silent, halting] = [await silentSocket(t, doc.server), await silentSocket(t, doc.server)];
  halting.write("GET /healthz HTTP/1.1\r\n");
  const late = await Promise.all(times(100, () => doc.connect()));
  for (const peer of late) await refused(peer.ending(), "invalid", "2 s");
  await eventually(() => silent.closed && halting.closed, "the others to be closed");
  assert.equal(await prompt.submit([dot(0)]), 2);
});

test("--max-submit-rate delays a user's submits over all connections, and loses none", async (t) => {
  const doc = await startWith(t, "--max-submit-rate", 100);
  const twin = new Document(t, doc.server, "world");
  const greedy = [await doc.join(as(doc, "greedy")), await twin.join(as(doc, "greedy"))];
  const flood = await doc.join(as(doc, "flood"));
  flood.send(times(100_000, (index) => ({ type: "submit", seq: index + 1, commands: [dot(-1 - index)] })));
  greedy.forEach((peer, side) => times(100, (index) => peer.post([dot(2 * index + side)])));
  await Promise.all(greedy.map((peer) => peer.settle()));
  await (await doc.join(as(doc, "modest"))).submit([dot(1000)]);
  const { revisions } = await doc.call("history", { user: "greedy", limit: 1000 });
  assert.equal(revisions.length, 200);
  // By the server's own clock, which gave the allowance: 100 at once, and one for each 10 ms.
  assert.ok(revisions[0].time - revisions.at(-1).time >= 900);
  assert.ok(flood.settled < 100_000 && !flood.closed);
  flood.socket.terminate();
});

test("the manual has the defaults that --help has", () => {
  const manual = readFileSync(inProject("docs/limits.md"), "utf8");
  const help = run("voxsyncd", ["--help"]).stdout;
  const stated = [...manual.matchAll(/^\| `(--[\w-]+)` \| (\w+) /gm)].map((row) => row.slice(1));
  const actual = [...help.matchAll(/^ {2}(--(?:max|hello)-[\w-]+) .*\(default: (\w+)\)$/gm)].map((row) => row.slice(1));
  assert.deepEqual(Object.fromEntries(stated), Object.fromEntries(actual));
  assert.equal(stated.length, 12);
});

test("under a low limit on open files, connections leave the data folder its descriptors", async (t) => {
  const doc = await createDocument(t, await startServer(t, { wrapper: ["prlimit", "--nofile=600"] }), "world");
  const peer = await doc.join();
  for (let count = 0; count < 800; count++) await silentSocket(t, doc.server);
  await peer.submit([dot(0)]);
  assert.equal((await peer.call("checkpoint")).revision, 2);
  assert.equal((await doc.call("count")).total, 1);
  assert.match(doc.server.stderr, /few-descriptors.*connections=150/);
});
