// Replacing the secret of a running server.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { admin, assertLetIn, assertShutOut, mint, printed, redeem, reload } from "./access/support.mjs";
import { serve } from "./backup/support.mjs";
import { startDocument } from "./support/document.mjs";
import { secretOf, sign } from "./support/jwt.mjs";
import { refused } from "./support/refusal.mjs";
import { run } from "./support/server.mjs";

const SECRET = "a secret that the back end and the server share";

const rotate = (server, args = [], env = {}) => run("voxsyncd", ["rotate", "--data", server.data, ...args], { env });

async function rotateLive(server, args, env) {
  const { status, stdout, stderr } = rotate(server, args, env);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /SIGHUP/);
  assert.match(await reload(server), /^event=reloaded/);
}

function fileWith(server, text) {
  writeFileSync(join(server.folder, "next"), text);
  return ["--secret-file", join(server.folder, "next")];
}

test("a rotation at once ends all connections, tokens and invites, and renews client.json", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const old = secretOf(server);
  const invite = await doc.call("invite.create", { role: "editor", ttl: 600 });
  const peer = await doc.join();
  await rotateLive(server);
  await refused(peer.ending(), "unauthorized", "secret has been replaced");
  await assertShutOut(doc, sign(old), "unauthorized");
  await refused(redeem(server, invite), "unauthorized", "revoked");
  await assertLetIn(doc, mint(server));
  assert.match(await printed(t, server, "audit", "--limit", "1"), /\(server\) {2}- {2}rotate {2}ok/);
  assert.ok(!readFileSync(join(server.data, "retired.json"), "utf8").includes(old));
});

test("in a grace period both secrets work, and peers are warned in time to send a new token", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const old = server.token();
  const [renewing, lapsing] = [await doc.join(), await doc.join()];
  await rotateLive(server, ["--grace", "5"]);
  await assertLetIn(doc, old);
  await renewing.message("expiring");
  renewing.send({ type: "token", token: mint(server) });
  await refused(lapsing.ending(), "unauthorized", "secret has been replaced");
  await assertShutOut(doc, old, "unauthorized");
  await renewing.call("info");
});

test("grace periods last across a crash and travel with a backup, and a shorter one ends them", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const tokens = [mint(server)];
  for (const args of [[], fileWith(server, `${SECRET}\n`)]) {
    await rotateLive(server, ["--grace", "3600", ...args]);
    tokens.push(mint(server));
  }
  await server.kill();
  await server.start();
  await admin(server, "backup", { path: join(server.folder, "backup") }, sign(SECRET));
  const copy = await serve(t, join(server.folder, "backup"));
  await rotateLive(server);
  for (const token of tokens) {
    await assertLetIn(copy, token);
    await assertShutOut(doc, token, "unauthorized");
  }
});

test("a secret from VOXSYNC_SECRET is rotated too, and a restart with it does not bring it back", async (t) => {
  const env = { VOXSYNC_SECRET: SECRET };
  const doc = await startDocument(t, { env });
  const { server } = doc;
  assert.match(rotate(server).stderr, /VOXSYNC_SECRET/);
  assert.match(rotate(server, [], { VOXSYNC_SECRET: `${SECRET}?` }).stderr, /another secret/);
  await rotateLive(server, ["--grace", "3600", ...fileWith(server, `${SECRET} now`)], env);
  for (const secret of [SECRET, `${SECRET} now`]) await assertLetIn(doc, sign(secret));

  env.VOXSYNC_SECRET = `${SECRET} now`;
  await server.restart();
  await assertLetIn(doc, sign(SECRET));
  await rotateLive(server, [], env);
  await server.restart();
  for (const secret of [SECRET, `${SECRET} now`]) await assertShutOut(doc, sign(secret), "unauthorized");
  await assertLetIn(doc, server.token({ user: "grace" }));
  assert.match(server.stderr, /event=secret-retired/);
});

test("a new secret that is short, used or unreadable changes nothing", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const [old, peer] = [secretOf(server), await doc.join()];
  for (const [text, message] of [["short", /32 bytes/], [old, /used before/], [Buffer.alloc(40, 0xff), /UTF-8/]]) {
    const { status, stderr } = rotate(server, fileWith(server, text));
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  assert.match(rotate({ data: server.folder }).stderr, /has no secret/);
  assert.equal(secretOf(server), old);
  assert.match(await reload(server), /^event=reloaded/);
  writeFileSync(join(server.data, "secret"), "");
  assert.match(await reload(server), /^event=reload-failed/);
  await peer.call("info");

  writeFileSync(join(server.data, "secret"), SECRET);
  await reload(server);
  await refused(peer.ending(), "unauthorized");
  await assertLetIn(doc, sign(SECRET));
});
