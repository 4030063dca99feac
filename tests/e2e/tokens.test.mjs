// What a token must be, and how long it holds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SignJWT, UnsecuredJWT, generateKeyPair, jwtVerify } from "jose";
import jsonwebtoken from "jsonwebtoken";
import { assertShutOut, claimsOf } from "./access/support.mjs";
import { dot } from "./support/commands.mjs";
import { Document, createDocument, startDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { nowSeconds, secretOf, sign } from "./support/jwt.mjs";
import { refused } from "./support/refusal.mjs";
import { run } from "./support/server.mjs";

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

test("voxsyncd token --name is shown to peers, and its tokens differ and pass another library", async (t) => {
  const doc = await startDocument(t);
  const args = ["token", "--data", doc.server.data, "--user", "zoe", "--role", "viewer", "--name", "Zo\u00eb Z."];
  const [token, twin] = [0, 1].map(() => run("voxsyncd", args).stdout.trim());
  assert.notEqual(claimsOf(token).jti, claimsOf(twin).jti);
  assert.equal((await jwtVerify(token, Buffer.from(secretOf(doc.server)))).payload.sub, "zoe");
  const peer = await doc.join({ token });
  assert.equal((await peer.until(() => peer.roster.peers.get(peer.welcome.peer), "its name")).name, "Zo\u00eb Z.");
});

test("tokens from jose and jsonwebtoken work with HS256, and with nothing else", async (t) => {
  const doc = await startDocument(t);
  const secret = secretOf(doc.server);
  const claims = { sub: "gr\u00e2ce", role: "editor", doc: "w*" };
  const extra = { ...claims, aud: ["app", "voxsync"], iss: "app", invite: 7, plan: { seats: [1, null] }, name: null };
  const jose = (header, payload = claims, key = Buffer.from(secret)) =>
    new SignJWT(payload).setProtectedHeader(header).setExpirationTime(Date.now() / 1000 + 600.25).sign(key);
  for (const [kind, token] of Object.entries({
    "jose, with a fractional exp and no typ": await jose({ alg: "HS256" }),
    "jose, with more claims and headers": await jose({ alg: "HS256", typ: "JWT", kid: "k1" }, extra),
    "jsonwebtoken": jsonwebtoken.sign(claims, secret, { expiresIn: "1h", audience: "app", notBefore: 0, jwtid: "1" }),
    "jsonwebtoken, with more claims": jsonwebtoken.sign({ ...extra, exp: nowSeconds() + 600.5 }, secret),
  })) {
    await t.test(kind, async () => {
      const { user, role } = (await doc.join({ token })).welcome;
      assert.deepEqual([user, role], [claims.sub, "editor"]);
      await doc.call("submit", { commands: [dot(0)] }, { token });
    });
  }
  for (const token of [
    new UnsecuredJWT(claims).setExpirationTime("1h").encode(),
    jsonwebtoken.sign(claims, null, { algorithm: "none", expiresIn: "1h" }),
    await jose({ alg: "HS384" }),
    await jose({ alg: "HS256", typ: "at+jwt" }),
    jsonwebtoken.sign(claims, secret, { algorithm: "HS512", expiresIn: "1h" }),
    await jose({ alg: "ES256" }, claims, (await generateKeyPair("ES256")).privateKey),
    await jose({ alg: "RS256" }, claims, (await generateKeyPair("RS256")).privateKey),
  ]) {
    await assertShutOut(doc, token, "unauthorized", "HS256");
  }
});

test("VOXSYNC_SECRET takes the place of the data folder's secret", async (t) => {
  const secret = "a secret that the back end and the server share";
  const doc = await startDocument(t, { env: { VOXSYNC_SECRET: secret } });
  assert.equal((await doc.call("info", undefined, { token: sign(secret) })).revision, 1);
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
    "an nbf in the future": sign(secret, { nbf: nowSeconds() + 3600 }),
    "an iat over ten years ago": sign(secret, { iat: nowSeconds() - 3651 * 86400 }),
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
