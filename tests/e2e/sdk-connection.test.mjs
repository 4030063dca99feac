// The SDK's status, tokens, areas, peers and assets, in Node.js.
import assert from "node:assert/strict";
import { test } from "node:test";
import { admission, startRelay, startScriptedServer, startWebServer } from "./library/stand-ins.mjs";
import { assertAgrees, connect, open, record, tallies } from "./sdk/support.mjs";
import { at, box, cube, dot, fill, tally, times } from "./support/commands.mjs";
import { startBlank, startDocument } from "./support/document.mjs";
import { eventually } from "./support/wait.mjs";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==", "base64");

test("the status tells of an outage, and edits made in it apply once", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  const statuses = record(client, "status");
  const online = {
    state: "online", cause: undefined, openEdits: 0, synced: true, clipped: false, storageError: undefined,
  };
  assert.deepEqual(client.status, online);
  await doc.server.kill();
  const edits = times(3, () => client.submit([tally()]));
  await eventually(() => /ECONNREFUSED/.test(client.status.cause?.message), "an attempt to fail");
  const { state, cause, openEdits, synced } = statuses.at(-1);
  assert.deepEqual([state, cause.code, openEdits, synced], ["connecting", "network", 3, false]);
  assert.deepEqual([client.layer("ground").position.x, client.peers.size], [3, 0]);
  await doc.server.start({ samePort: true });
  await Promise.all(edits);
  assert.deepEqual(statuses.at(-1), online);
  assert.deepEqual(await tallies(doc), { ground: 3 });
});

test("edits apply once through connections that are cut before their acks", async (t) => {
  const doc = await startDocument(t);
  let cuts = 0;
  const relay = await startRelay(t, doc.server, (bytes) => bytes.includes("\xa3ack", 0, "latin1") && ++cuts % 2 === 1);
  const client = await connect(t, doc, { url: relay.url });
  for (let round = 0; round < 4; round++) await Promise.all(times(50, () => client.submit([tally()])));
  assert.ok(cuts >= 3);
  assert.deepEqual(await tallies(doc), { ground: 200 });
  await assertAgrees(client, doc);
});

test("connect names what is wrong", async (t) => {
  const doc = await startDocument(t);
  const cases = [
    [{ token: "nonsense" }, "unauthorized", /token/],
    [{ token: () => "nonsense" }, "unauthorized", /token/],
    [{ token: () => Promise.reject(new Error("signed out")) }, "unauthorized", /callback failed: signed out/],
    [{ token: undefined }, "invalid", /^token/],
    [{ token: doc.server.token({ doc: "other" }) }, "forbidden", /world/],
    [{ document: "missing" }, "not-found", /missing/],
    [{ document: "../healthz" }, "invalid", /name/],
    [{ document: undefined }, "invalid", /^document/],
    [{ url: "127.0.0.1" }, "invalid", /^url/],
    [{ area: "some" }, "invalid", /area/],
    [{ file: doc.server.folder }, "storage", /EISDIR/],
  ];
  for (const [options, code, message] of cases) await assert.rejects(connect(t, doc, options), { code, message });
  await doc.server.stop();
  await assert.rejects(connect(t, doc), { code: "network", message: /ECONNREFUSED/ });
});

test("it stops when trying again cannot help, and hands back what was open", async (t) => {
  const doc = await startDocument(t);
  const client = await open(t, doc, { document: "missing" });
  const rejected = record(client, "rejected");
  await assert.rejects(client.submit([dot(0)]), { code: "abandoned" });
  const { state, cause, openEdits } = client.status;
  assert.deepEqual([state, cause.code, openEdits], ["stopped", "not-found", 1]);
  for (const call of [client.submit([dot(1)]), client.request("info"), client.synced(), client.settled()]) {
    await assert.rejects(call, { code: "not-found" });
  }
  assert.deepEqual(rejected.map(({ commands }) => commands), [[dot(0)], [dot(1)]]);
});

test("close waits for open edits, and reads go on afterwards", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  times(3000, (x) => client.submit([dot(x)]));
  await client.close();
  assert.deepEqual([(await doc.call("count")).total, client.count().total], [3000, 3000]);
  await assert.rejects(client.undo(), { code: "abandoned", message: "the document was closed" });
});

test("a token callback replaces a token that expires, also after failing", async (t) => {
  const doc = await startDocument(t);
  const answers = [() => doc.server.token({ ttl: 2 }), () => assert.fail("no network"), () => doc.server.token()];
  const client = await open(t, doc, { token: async () => (answers.length > 1 ? answers.shift() : answers.pop())() });
  await eventually(() => answers.length === 0, "the third call");
  await client.synced();
  assert.equal((await client.submit([dot(0)])).revision, 2);
});

test("a client holds its area, which can move", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", box([0, 0, 0], [160, 16, 16]), 1));
  const client = await connect(t, doc, { area: cube(0, 16) });
  const changes = record(client, "changes");
  assert.deepEqual(client.worldBounds("ground"), cube(0, 16));
  const far = box([128, 0, 0], [160, 16, 16]);
  client.setArea(far);
  assert.equal(client.status.synced, false);
  await client.synced();
  assert.deepEqual(client.worldBounds("ground"), far);
  assert.deepEqual(changes.flat().flatMap(({ chunks }) => chunks.map(([x]) => x)).sort(), [0, 8, 9]);
  await client.setVoxel("ground", { position: at(0, 0, 0), blockId: 5 });
  assert.equal((await doc.call("get", { position: at(0, 0, 0) })).blockId, 5);
  assert.equal(client.digest(), await doc.digest(far));
  assert.throws(() => client.setArea({ min: at(0, 0, 0) }), { code: "invalid", message: /max/ });
});

test("peers come and go, with their presence", async (t) => {
  const doc = await startDocument(t);
  const ada = await connect(t, doc);
  const [peers, presence] = [record(ada, "peers"), record(ada, "presence")];
  const bob = await connect(t, doc, { token: doc.server.token({ user: "bob", role: "viewer" }) });
  const { peer } = bob.identity;
  bob.setPresence({ cursor: [1, 2, 3] });
  await eventually(() => presence.length > 0, "a presence");
  const expected = { peer, user: "bob", name: "bob", role: "viewer", presence: { cursor: [1, 2, 3] } };
  assert.deepEqual([presence, ada.peers.get(peer), ada.peers.size], [[[expected]], expected, 2]);
  assert.throws(() => bob.setPresence({ text: "x".repeat(5000) }), { code: "too-large" });
  await bob.close();
  await eventually(() => !ada.peers.has(peer), "a peer to leave");
  assert.deepEqual(peers.at(-1), { joined: [], left: [expected] });
});

test("a digest that differs is reported, and a fresh state is fetched", async (t) => {
  const empty = { nextHandle: 1, ...(await (await startBlank(t)).call("info")) };
  const hellos = [];
  const { url } = await startScriptedServer(t, ([message]) => {
    if (message.type === "check") return hellos.length === 1 && { type: "checked", revision: 0, digest: "wrong" };
    hellos.push(message);
    const [welcome, state, synced] = admission({}, { peer: 1, user: "ada", role: "editor" });
    return [welcome, { ...state, document: empty }, synced];
  });
  const client = await open(t, { server: { url, token: () => "any" }, name: "world" }, { checkMs: 1 });
  const diverged = record(client, "diverged");
  await eventually(() => hellos.length === 2 && client.status.synced, "a second connection");
  assert.deepEqual(diverged.map(({ error }) => error.code), ["conflict"]);
  assert.equal(hellos[1].resume, undefined);
});

test("an asset goes up and comes down, with a fresh token if need be", async (t) => {
  const doc = await startDocument(t);
  const tokens = ["expired"];
  const client = await open(t, doc, { token: () => tokens.pop() ?? doc.server.token() });
  const { hash, ...rest } = await client.uploadAsset(PNG);
  assert.deepEqual(rest, { type: "image/png", bytes: PNG.length });
  const image = await client.fetchAsset(hash);
  assert.deepEqual([image.type, Buffer.from(await image.arrayBuffer())], ["image/png", PNG]);
  await assert.rejects(client.fetchAsset("0".repeat(hash.length)), { code: "not-found" });
  await assert.rejects(client.uploadAsset(new Blob(["no image"])), { code: "invalid" });
});

test("an asset's transfer that is cut, or answered by something else, fails with a code", async (t) => {
  const doc = await startDocument(t);
  const cut = (response) => response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy());
  const page = (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in");
  const refusal = (response) => response.writeHead(502).end("null");
  for (const [respond, code] of [[cut, "network"], [page, "protocol"], [refusal, "protocol"]]) {
    const { url } = await startWebServer(t, (response, request) => request.resume().on("end", () => respond(response)));
    const client = await open(t, doc, { url });
    await client.close();
    await assert.rejects(client.uploadAsset(PNG), { name: "VoxsyncError", code });
    await assert.rejects(client.fetchAsset("0".repeat(64)), { name: "VoxsyncError", code });
    await assert.rejects(client.fetchAsset(".."), { code: "invalid", message: /^hash/ });
  }
});

test("a listener that tries refused edits again holds nothing up, so they get through in the end", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  let retries = 0;
  client.on("rejected", ({ commands }) => {
    if (++retries < 10_000) client.submit(commands);
  });
  times(8, () => client.submit([{ ...tally(), padding: new Uint8Array(8 << 20) }]));
  await assert.rejects(client.submit([tally()]), { code: "busy" });
  await new Promise(setImmediate);
  assert.ok(retries < 10, `${retries} in one turn`);
  await eventually(async () => (await tallies(doc)).ground === 9, "the edit that was tried again");
});
