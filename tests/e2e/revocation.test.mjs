// Ending access: expiry, revocation and kicking.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { admin, assertLetIn, assertShutOut, claimsOf, mint, printed, redeem } from "./access/support.mjs";
import { backUp, serve } from "./backup/support.mjs";
import { voxsync } from "./cli/program.mjs";
import { box, dot, fill } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { nowSeconds } from "./support/jwt.mjs";
import { refused } from "./support/refusal.mjs";
import { limitFileSize } from "./support/server.mjs";
import { eventually, within } from "./support/wait.mjs";

const eve = (server, claims) => mint(server, { sub: "eve", role: "editor", ...claims });
const listed = async (server) => (await admin(server, "revocations")).revocations;

/** Gives the response to come, of a request whose body is only begun. */
function begin(server, method, path, token) {
  const headers = { authorization: `Bearer ${token}`, "content-length": 1000 };
  const sent = request(`${server.url}/v1/docs/world/${path}`, { method, agent: false, headers });
  sent.on("error", () => {}).write("{");
  return within(once(sent, "response"), `the answer to ${path}`).then(([response]) => response);
}

/** All that a token can have under way. `assertEnded` says that none of it is left. */
async function keepBusy(doc, token) {
  const { server } = doc;
  const uploads = [["POST", "submit"], ["PUT", "assets"], ["PUT", "import"]].map((way) => begin(server, ...way, token));
  const peer = await doc.join({ token });
  const { stage } = await doc.call("stage.open", {}, { token });
  await peer.call("stage.put", { stage, commands: [dot(9)] });
  return async (word, fresh) => {
    await refused(peer.ending(), "unauthorized", word);
    for (const response of await Promise.all(uploads)) {
      assert.equal(response.statusCode, 401);
      assert.match(JSON.parse(await buffer(response)).error.message, new RegExp(word));
    }
    await assertShutOut(doc, token, "unauthorized", word);
    await refused(doc.call("stage.commit", { stage }, { token: await fresh() }), "not-found", "stage");
  };
}

test("revoking a token ends its socket, uploads and stage, and spares the user's others", async (t) => {
  const doc = await startDocument(t);
  const [token, other] = [eve(doc.server), eve(doc.server)];
  const assertEnded = await keepBusy(doc, token);
  const spared = await doc.join({ token: other });
  const { user, expires } = await admin(doc.server, "revoke", { token });
  assert.deepEqual([user, expires], ["eve", 1000 * claimsOf(token).exp]);
  await assertEnded("the token has been revoked", () => other);
  await spared.submit([dot(0)]);
  spared.send({ type: "token", token });
  await refused(spared.ending(), "unauthorized", "revoked");
});

test("revoking a user ends all of theirs, and a readmission lets only newer tokens in", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const [dated, undated] = [eve(server, { iat: nowSeconds() - 5 }), eve(server)];
  const assertEnded = await keepBusy(doc, dated);
  const elsewhere = await (await createDocument(t, server, "other")).join({ token: undated });
  await admin(server, "revoke", { user: "eve" });
  await refused(elsewhere.ending(), "unauthorized", "the user has been revoked");
  const later = server.token({ user: "eve", role: "editor" });
  await assertShutOut(doc, later, "unauthorized", "revoked");
  await assertEnded("the user has been revoked", () => admin(server, "readmit", { user: "eve" }).then(() => later));
  await server.kill();
  await server.start();
  await assertShutOut(doc, dated, "unauthorized", "revoked");
  for (const token of [later, undated]) await assertLetIn(doc, token);
});

test("expiry ends the same, but not a stage whose socket has sent a fresh token", async (t) => {
  const doc = await startDocument(t);
  const exp = nowSeconds() + 5;
  const renewed = await doc.join({ token: eve(doc.server, { exp }) });
  const { stage } = await renewed.call("stage.open");
  renewed.send({ type: "token", token: eve(doc.server) });
  const assertEnded = await keepBusy(doc, eve(doc.server, { exp }));
  await assertEnded("expired", () => eve(doc.server));
  await renewed.call("stage.commit", { stage });
});

test("a download stops when its token is revoked", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", box([0, 0, 0], [160, 128, 128]), 1));
  const token = eve(doc.server);
  const headers = { authorization: `Bearer ${token}` };
  const sent = request(`${doc.server.url}/v1/docs/world/export?format=vox`, { agent: false, headers }).end();
  const [response] = await within(once(sent, "response"), "the export");
  assert.equal(response.statusCode, 200);
  await admin(doc.server, "revoke", { token });
  await assert.rejects(within(buffer(response), "its end"), { code: "ECONNRESET" });
});

test("no other spelling of a revoked token works", async (t) => {
  const doc = await startDocument(t);
  const token = eve(doc.server);
  const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const spare = [1, 2, 3].map((bits) => token.slice(0, -1) + letters[letters.indexOf(token.at(-1)) + bits]);
  const cut = token.lastIndexOf(".");
  const standard = token.slice(0, cut) + token.slice(cut).replaceAll("-", "+").replaceAll("_", "/");
  await admin(doc.server, "revoke", { token });
  for (const spelling of [...spare, standard, `${token}=`, `${token}==`, `${token}.`, `${token} `]) {
    await assertShutOut(doc, spelling, "unauthorized");
  }
});

test("revocations last across a crash, and travel with a backup", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const tokens = [mint(server), eve(server), mint(server, { nbf: nowSeconds() + 60 })];
  const invite = await doc.call("invite.create", { role: "viewer", ttl: 600 }, { token: tokens[0] });
  const guest = await redeem(server, invite);
  for (const params of [{ token: tokens[0] }, { user: "eve" }, { token: tokens[2] }]) {
    await admin(server, "revoke", params);
  }
  const revocations = await listed(server);
  await server.kill();
  await server.start();
  await backUp(server, join(server.folder, "backup"));
  for (const each of [doc, await serve(t, join(server.folder, "backup"))]) {
    for (const token of [...tokens.slice(0, 2), guest.token]) {
      await assertShutOut(each, token, "unauthorized", "revoked");
    }
    assert.deepEqual(new Set(await listed(each.server)), new Set(revocations));
  }
});

test("a revocation is forgotten when its token has expired or its ttl is over", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  await admin(server, "revoke", { token: mint(server, { exp: nowSeconds() + 2 }) });
  await admin(server, "revoke", { user: "eve", ttl: 1 });
  await eventually(async () => (await listed(server)).length === 0, "the revocations to lapse");
  await assertLetIn(doc, eve(server));
  const { time, expires } = await admin(server, "revoke", { user: "mallory" });
  assert.equal(expires - time, 3650 * 86_400_000);
});

test("a revocation holds while the disk is full, and says that it is not saved", async (t) => {
  const doc = await startDocument(t);
  const token = eve(doc.server);
  const peer = await doc.join({ token });
  limitFileSize(doc.server, 4096);
  await refused(admin(doc.server, "revoke", { token }), "storage", "until the server restarts");
  await refused(peer.ending(), "unauthorized");
  limitFileSize(doc.server, "unlimited");
  await admin(doc.server, "revoke", { token });
  await doc.server.restart();
  await assertShutOut(doc, token, "unauthorized", "revoked");
});

test("what cannot be revoked is refused with the cause, and one's own token can be", async (t) => {
  const doc = await startDocument(t);
  for (const [params, word] of [
    [{}, "one of"],
    [{ user: "eve", token: "x" }, "one of"],
    [{ token: "x" }, "token: the token is no HS256 JWT"],
    [{ tokenId: "x" }, "32 hex digits"],
    [{ token: eve(doc.server), ttl: 5 }, "for good"],
    [{ user: "ada" }, "lock you out"],
  ]) {
    await refused(admin(doc.server, "revoke", params), "invalid", word);
  }
  await refused(admin(doc.server, "readmit", { user: "eve" }), "not-found", "eve");
  await refused(admin(doc.server, "kick", { doc: "world" }), "invalid", "user or connection");
  const token = mint(doc.server);
  await admin(doc.server, "revoke", { token }, token);
  await assertShutOut(doc, token, "unauthorized", "revoked");
});

test("the command line lists peers, kicks, revokes and readmits", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const other = await createDocument(t, server, "other");
  const json = async (...args) => JSON.parse(await printed(t, server, ...args, "--json"));
  const tokens = [eve(server, { name: "Eve\u001b[2J" }), eve(server), mint(server, { sub: "bob", role: "viewer" })];
  const peers = [];
  for (const [index, each] of [doc, other, doc].entries()) peers.push(await each.join({ token: tokens[index] }));
  const rows = (await json("peers")).peers;
  assert.deepEqual(rows.map((row) => row.doc), ["world", "other", "world"]);
  assert.deepEqual(
    rows.map(({ user, role, peer, expires }) => [user, role, peer, expires / 1000]),
    peers.map(({ welcome: { user, role, peer } }, index) => [user, role, peer, claimsOf(tokens[index]).exp]),
  );
  assert.match(
    await printed(t, server, "peers", "world", "--user", "eve"),
    /^\d+ .* 127.0.0.1 {2}world {2}editor .* eve "Eve\\u001B\[2J"\n$/,
  );

  assert.equal(await printed(t, server, "kick", "world", "--user", "eve"), "ended 1 connection\n");
  await refused(peers[0].ending(), "forbidden", "an admin");
  assert.equal(peers[0].messages.at(-1).retry, false);
  await peers[2].list(peers[2]);
  await assertLetIn(doc, tokens[0]);
  assert.deepEqual(await json("kick", "--connection", `${rows[2].connection}`), { kicked: 1 });
  await refused(peers[2].ending(), "forbidden");

  assert.equal((await json("revoke", rows[1].tokenId)).expires, rows[1].expires);
  await refused(peers[1].ending(), "unauthorized", "revoked");
  assert.equal((await voxsync(t, server, ["revoke", "-"], { input: `${tokens[0]}\n` })).status, 0);
  await assertShutOut(doc, tokens[0], "unauthorized", "revoked");
  assert.match(await printed(t, server, "revoke", "--user", "bob", "--ttl", "1d"), /all tokens {2}bob\n$/);
  assert.equal((await json("readmit", "bob")).readmitted, true);
  assert.deepEqual((await json("revocations")).revocations.map(({ user }) => user), ["bob", "eve", "eve"]);
  for (const args of [["kick"], ["revoke"], ["revoke", "x", "--user", "y"], ["kick", "--user", "a", "--user", "b"]]) {
    assert.equal((await voxsync(t, server, args)).status, 2);
  }
});
