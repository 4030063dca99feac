// Who may do what.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { WORLD, at, dot } from "./support/commands.mjs";
import { Document, createDocument, startDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { nowSeconds, secretOf, sign } from "./support/jwt.mjs";
import { refused } from "./support/refusal.mjs";

const claimsOf = (token) => JSON.parse(Buffer.from(token.split(".")[1], "base64url"));

async function assertShutOut(doc, token, code) {
  await refused(doc.call("info", undefined, { token }), code);
  const peer = await doc.greet({ token });
  await refused(peer.ending(), code);
  assert.deepEqual(peer.messages.map(({ type }) => type), ["error"]);
}

test("voxsyncd token writes the claims that it is given, and any document by default", async (t) => {
  const { server } = await startDocument(t);
  const earliest = nowSeconds();
  const { sub, role, doc, exp } = claimsOf(server.token({ user: "grace", role: "viewer", doc: "w*", ttl: 500 }));
  assert.deepEqual([sub, role, doc], ["grace", "viewer", "w*"]);
  assert.ok(earliest + 500 <= exp && exp <= Math.ceil(Date.now() / 1000) + 500);
  assert.equal(claimsOf(server.token()).doc, "*");
});

test("a token that another program signs with the secret works, also after a restart", async (t) => {
  const doc = await startDocument(t);
  const token = sign(secretOf(doc.server), { sub: "grace", role: "editor" });
  await doc.server.restart();
  const { user, role } = (await doc.join({ token })).welcome;
  assert.deepEqual([user, role], ["grace", "editor"]);
});

test("VOXSYNC_SECRET takes the place of the data folder's secret", async (t) => {
  const secret = "a secret that the back end and the server share";
  const doc = await startDocument(t, { env: { VOXSYNC_SECRET: secret } });
  assert.equal((await doc.call("info", undefined, { token: sign(secret) })).revision, 1);
});

test("only their owner can read the files that grant access", async (t) => {
  const { server } = await startDocument(t);
  for (const name of ["secret", "client.json"]) assert.equal(statSync(join(server.data, name)).mode & 0o077, 0, name);
});

test("a bad token is unauthorized", async (t) => {
  const doc = await startDocument(t);
  const secret = secretOf(doc.server);
  const [header, , signature] = sign(secret, { role: "viewer" }).split(".");
  for (const [flaw, token] of Object.entries({
    "no token": undefined,
    "no JWT": "open-sesame",
    "another secret": sign(`${secret}x`),
    "changed claims": [header, sign(secret).split(".")[1], signature].join("."),
    "no signature": sign(secret, {}, { hash: null }),
    "the algorithm none": sign(secret, {}, { alg: "none", hash: null }),
    "the algorithm HS512": sign(secret, {}, { alg: "HS512", hash: "sha512" }),
    "the algorithm RS256": sign(secret, {}, { alg: "RS256" }),
    "an exp in the past": sign(secret, { exp: nowSeconds() - 3600 }),
    "no exp": sign(secret, { exp: undefined }),
    "no sub": sign(secret, { sub: undefined }),
    "no doc": sign(secret, { doc: undefined }),
    "an unknown role": sign(secret, { role: "owner" }),
  })) {
    await t.test(`with ${flaw}`, async () => {
      await assertShutOut(doc, token, "unauthorized");
      await refused(http(doc.server, "GET", "/v1/docs", { token }), "unauthorized");
    });
  }
});

test("a token reaches and lists only the documents that its pattern matches", async (t) => {
  const world = await startDocument(t);
  const { server } = world;
  const docs = [await createDocument(t, server, "team-a"), await createDocument(t, server, "team-ab"), world];
  for (const [pattern, names] of [["team-a", ["team-a"]], ["team-*", ["team-a", "team-ab"]], ["*d", ["world"]]]) {
    const token = server.token({ doc: pattern });
    assert.deepEqual((await http(server, "GET", "/v1/docs", { token })).docs.map(({ name }) => name), names);
    for (const doc of docs) {
      if (names.includes(doc.name)) await doc.join({ token });
      else await assertShutOut(doc, token, "forbidden");
    }
    await assertShutOut(new Document(t, server, "absent"), token, "forbidden");
  }
});

const READS = { info: {}, get: { position: at(0, 0, 0) }, read: WORLD, count: {}, digest: {} };
const REQUESTS = { ...READS, submit: { commands: [dot(0)] }, checkpoint: {} };
const FORBIDDEN = { viewer: ["submit", "checkpoint"], editor: ["checkpoint"], admin: [] };

for (const [role, forbidden] of Object.entries(FORBIDDEN)) {
  test(`the role ${role} is allowed its requests and no others`, async (t) => {
    const doc = await startDocument(t);
    const token = doc.server.token({ role });
    const peer = await doc.join({ token });
    for (const [method, params] of Object.entries(REQUESTS)) {
      for (const send of [() => peer.call(method, params), () => doc.call(method, params, { token })]) {
        await (forbidden.includes(method) ? refused(send(), "forbidden") : send());
      }
    }
    assert.equal(await doc.revision(), role === "viewer" ? 1 : 2);
  });
}

test("only an admin creates documents", async (t) => {
  const { server } = await startDocument(t);
  const doc = new Document(t, server, "new");
  const token = server.token({ role: "editor" });
  await refused(doc.call("create", undefined, { token }), "forbidden");
  const peer = await doc.connect();
  peer.send([{ type: "hello", token }, { type: "request", id: 1, method: "create" }]);
  await refused(peer.ending(), "forbidden");
  await refused(doc.call("info"), "not-found");
});

test("a viewer's submit is rejected, and it goes on watching", async (t) => {
  const doc = await startDocument(t);
  const viewer = await doc.join({ token: doc.server.token({ role: "viewer" }) });
  await refused(viewer.submit([dot(0)]), "forbidden");
  assert.equal(await doc.submit(dot(1)), 2);
  await doc.assertMirroredBy(viewer);
});

test("a connection ends when its token expires, unless it has sent a fresh one", async (t) => {
  const doc = await startDocument(t);
  const fresh = doc.server.token();
  const exp = nowSeconds() + 4;
  const brief = sign(secretOf(doc.server), { exp });
  const refreshed = await doc.connect();
  refreshed.send([{ type: "hello", token: brief }, { type: "token", token: fresh }]);
  await refreshed.message("synced");
  const lapsing = await doc.join({ token: sign(secretOf(doc.server), { exp: exp + 1 }) });
  await refused(lapsing.ending(), "unauthorized");
  assert.equal(await refreshed.submit([dot(0)]), 2);
});

test("a fresh token brings its own role", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join();
  peer.send({ type: "token", token: doc.server.token({ role: "viewer" }) });
  await refused(peer.submit([dot(0)]), "forbidden");
});

test("a fresh token that is bad, or for another user or document, ends the connection", async (t) => {
  const doc = await startDocument(t);
  for (const [token, code] of [
    [sign("another secret"), "unauthorized"],
    [doc.server.token({ user: "grace" }), "forbidden"],
    [doc.server.token({ doc: "other" }), "forbidden"],
  ]) {
    const peer = await doc.join();
    peer.send({ type: "token", token });
    await refused(peer.submit([dot(0)]), code);
    assert.ok(peer.closed);
  }
  assert.equal(await doc.revision(), 1);
});
