// Creating, naming and listing documents, and what tells their contents apart.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import {
  addLayer, at, command, cube, dot, fill, removeLayer, setVoxel, shiftLayer, times, updateLayer,
} from "./support/commands.mjs";
import { Document, createDocument, startDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { secretOf, sign } from "./support/jwt.mjs";
import { refused } from "./support/refusal.mjs";
import { startServer } from "./support/server.mjs";
import { SPELLINGS } from "./support/spellings.mjs";

const digestOf = async (doc) => (await doc.call("digest")).digest;

for (const spelling of SPELLINGS) {
  test(`create over HTTP answers as info does, in ${spelling.name}`, async (t) => {
    const doc = new Document(t, await startServer(t), "new");
    const created = await doc.call("create", undefined, { spelling });
    assert.deepEqual([created.name, created.revision, created.layers], ["new", 0, []]);
    assert.deepEqual(created, await doc.call("info"));
  });

  test(`a hello and a create in one frame make the document, in ${spelling.name}`, async (t) => {
    const doc = new Document(t, await startServer(t), "new");
    const peer = await doc.connect({ spelling });
    peer.send([{ type: "hello", token: doc.server.token() }, { type: "request", id: "make", method: "create" }]);
    assert.deepEqual((await peer.message("response")).result, await doc.call("info"));
    assert.equal(await peer.submit([addLayer("ground"), dot(0)]), 1);
    await doc.assertMirroredBy(peer);
  });
}

test("of several creates at once, one succeeds", async (t) => {
  const doc = new Document(t, await startServer(t), "new");
  const outcomes = await Promise.all(times(6, () => doc.call("create").then(() => "created", ({ code }) => code)));
  assert.deepEqual(outcomes.sort(), ["created", ...times(5, () => "exists")]);
});

test("a document that is not there is not-found, and asking does not create it", async (t) => {
  const server = await startServer(t);
  const doc = new Document(t, server, "nowhere");
  await refused(doc.join(), "not-found", "nowhere");
  await refused(doc.submit(addLayer("ground")), "not-found", "nowhere");
  assert.deepEqual(await http(server, "GET", "/v1/docs", { token: server.token() }), { docs: [] });
});

test("a name is 1 to 64 plain characters, and does not start with a dot", async (t) => {
  const server = await startServer(t);
  const create = (name) => new Document(t, server, name).call("create");
  for (const name of ["a", "Az09._-", "n".repeat(64)]) assert.equal((await create(name)).name, name);
  for (const name of [".hidden", "n".repeat(65), "a*b", "a%20b", "%C3%A9"]) await refused(create(name), "invalid");
});

test("the list gives each document with its revision, by name, also after a crash", async (t) => {
  const server = await startServer(t);
  const beta = await createDocument(t, server, "beta");
  await createDocument(t, server, "alpha");
  await new Document(t, server, "gamma").call("create");
  await beta.submit(dot(0));
  const list = () => http(server, "GET", "/v1/docs", { token: server.token() });
  const docs = [{ name: "alpha", revision: 1 }, { name: "beta", revision: 2 }, { name: "gamma", revision: 0 }];
  assert.deepEqual(await list(), { docs });
  await server.kill();
  await server.start();
  assert.deepEqual(await list(), { docs });
});

test("the list names each user who is in a document once, and at most 32", async (t) => {
  const server = await startServer(t);
  const [busy, crowded] = [await createDocument(t, server, "busy"), await createDocument(t, server, "crowded")];
  await createDocument(t, server, "calm");
  const join = (doc, claims) => doc.join({ area: "none", token: sign(secretOf(server), claims) });
  const online = async () =>
    (await http(server, "GET", "/v1/docs", { token: server.token() })).docs.map((doc) => doc.online);
  const users = times(40, (index) => ({ user: `u${index}`, name: `u${index}` }));
  for (const { user } of users) await join(crowded, { sub: user });
  const adas = [await join(busy, { sub: "ada" }), await join(busy, { sub: "ada" })];
  const grace = await join(busy, { sub: "grace", name: 'Grace "H"' });
  const ada = { user: "ada", name: "ada" };
  assert.deepEqual(await online(), [[ada, { user: "grace", name: 'Grace "H"' }], undefined, users.slice(0, 32)]);
  await grace.drop();
  await adas[0].list(...adas);
  assert.deepEqual((await online())[0], [ada]);
});

test("documents do not see each other's edits", async (t) => {
  const server = await startServer(t);
  const docs = await Promise.all(times(12, (index) => createDocument(t, server, `doc${index}`)));
  const peers = await Promise.all(docs.map((doc) => doc.join({ clientId: "same" })));
  await Promise.all(peers.map((peer, index) => peer.submit([dot(index)])));
  peers.forEach((peer, index) => assertCells(peer.mirror.world(), { [`${index},0,0`]: "1/0" }));
  await server.restart();
  for (const [index, doc] of docs.entries()) assertCells(await doc.cells(), { [`${index},0,0`]: "1/0" });
});

test("equal content has an equal digest, whatever the name, history, handles and palettes", async (t) => {
  const direct = await startDocument(t);
  await direct.submit(dot(0, 1), dot(1, 2));
  const winding = await createDocument(t, direct.server, "winding");
  const [{ rank }] = (await direct.call("info")).layers;
  await winding.submit(removeLayer("ground"), addLayer("ground", { rank }), fill("ground", cube(-20, 20), 5));
  await winding.submit(dot(1, 2), dot(0, 1), fill("ground", cube(-20, 20), 0, { only: [5] }));
  assert.equal(await digestOf(winding), await digestOf(direct));
});

test("each kind of change gives another digest", async (t) => {
  const doc = await startDocument(t);
  const digests = new Set([await digestOf(doc)]);
  for (const change of [
    dot(0),
    dot(0, 2),
    setVoxel("ground", at(0, 0, 0), 2, { flipY: true }),
    setVoxel("ground", at(0, 0, 0), 3, { merge: true }),
    shiftLayer("ground", at(16, 0, 0)),
    updateLayer("ground", { name: "Soil" }),
    updateLayer("ground", { visible: false }),
    updateLayer("ground", { compositing: "replace" }),
    updateLayer("ground", { properties: { a: 1 } }),
    addLayer("sky"),
    command("layer-moved", "sky", { rank: "01" }),
  ]) {
    await doc.submit(change);
    const digest = await digestOf(doc);
    assert.ok(!digests.has(digest), JSON.stringify(change));
    digests.add(digest);
  }
});
