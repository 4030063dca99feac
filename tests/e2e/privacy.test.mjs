// Secrets stay with their owner: out of others' reach on disk, and out of logs and errors.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { admin, auditOf, everythingIn, mint, printed, redeem, reload } from "./access/support.mjs";
import { backUp } from "./backup/support.mjs";
import { voxsync } from "./cli/program.mjs";
import { image, upload } from "./support/assets.mjs";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { exchange } from "./support/http.mjs";
import { secretOf } from "./support/jwt.mjs";
import { Refusal } from "./support/refusal.mjs";
import { run } from "./support/server.mjs";
import { JSON_TEXT } from "./support/spellings.mjs";
import { eventually, within } from "./support/wait.mjs";

function assertPrivate(folder, ...expected) {
  const paths = [folder, ...everythingIn(folder)];
  for (const path of paths) assert.equal((statSync(path).mode & 0o077).toString(8), "0", path);
  for (const name of expected) assert.ok(paths.some((path) => basename(path) === name), `${folder} has no ${name}`);
}

test("every file of a data folder and of a backup is private, under a umask of 0", async (t) => {
  const umask = process.umask(0);
  t.after(() => process.umask(umask));
  const doc = await startDocument(t);
  const { server } = doc;
  await doc.submit(dot(0));
  await upload(doc, image(100));
  for (const call of [["checkpoint"], ["fork", { name: "copy" }], ["compact"]]) await doc.call(...call);
  assert.equal(run("voxsyncd", ["rotate", "--data", server.data, "--grace", "600"]).status, 0);
  await reload(server);
  const backups = ["new/backup", "empty"].map((name) => join(server.folder, name));
  mkdirSync(backups[1]);
  for (const path of [...backups, backups[0]]) await backUp(server, path);
  const headers = { authorization: `Bearer ${server.token()}`, "content-length": 4 << 20 };
  const sent = request(`${server.url}/v1/docs/world/import?name=part.vox`, { method: "PUT", agent: false, headers });
  sent.on("error", () => {}).write(Buffer.alloc(2 << 20));
  await eventually(() => everythingIn(server.data).some((path) => path.endsWith("part.vox")), "the upload's file");
  const common = ["secret", "retired.json", "index.sqlite", "1.vxr"];
  assertPrivate(server.data, ...common, "client.json", "index.sqlite-wal", "index.sqlite-shm", "lock", "id");
  sent.destroy();
  for (const path of backups) assertPrivate(path, ...common, "backup");

  const unserved = join(server.folder, "unserved");
  run("voxsyncd", ["token", "--data", unserved, "--user", "ada", "--role", "admin"]);
  assertPrivate(unserved, "secret");
});

test("a start makes a secret and data private that were copied for everybody to read", async (t) => {
  const { server } = await startDocument(t);
  await server.stop();
  for (const name of ["secret", "index.sqlite", "regions"]) chmodSync(join(server.data, name), 0o755);
  await server.start();
  assertPrivate(server.data, "secret", "index.sqlite-wal", "regions");
});

/** What the server answers to bytes that may be no HTTP. */
function sendRaw(server, bytes) {
  const socket = connect(server.port, "127.0.0.1").end(bytes);
  return within(Promise.race([text(socket), once(socket, "error")]).catch(String), "the connection to close");
}

test("no token, code or secret reaches a log or an error, wherever a client puts it", async (t) => {
  const doc = await startDocument(t, { flags: ["--log-level", "debug"] });
  const { server } = doc;
  const { code } = await doc.call("invite.create", { role: "editor", ttl: 600 });
  const guest = await redeem(server, { code });
  const tokens = [server.token(), guest.token, mint(server, { exp: 1 }), mint(server, { role: "x" })];
  const said = [];
  const hear = (promise) =>
    promise.catch((error) => said.push(error instanceof Refusal ? error.message : assert.ifError(error)));

  for (const word of [code, ...tokens]) {
    for (const [method, path] of [
      ["GET", `/v1/invites/${word}`], ["PUT", `/v1/invites/${word}`], ["POST", `/v1/invites/${word}x`],
      ["GET", `/${word}?token=${word}`], ["POST", `/v1/admin/${word}`], ["POST", `/v1/docs/${word}/info`],
      ["POST", `/v1/docs/world/${word}`], ["GET", `/v1/docs/world/assets/${word}`],
      ["GET", `/v1/docs/world/export?format=${word}`], ["GET", `/v1/docs/world/export?${word}`],
    ]) {
      said.push(`${(await exchange(server, method, path, { token: tokens[0] })).body}`);
    }
    for (const bytes of [
      `${word}\r\n\r\n`,
      `BREW /${word} HTTP/1.1\r\nAuthorization: Bearer ${word}\r\n\r\n`,
      `GET /../${word}%zz HTTP/1.1\r\nHost: ${word}\r\n\r\n`,
      `GET /v1/docs/world HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: ${word}\r\n\r\n`,
      `GET /v1/docs/world HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: websocket\r\n` +
        "Sec-WebSocket-Version: 13\r\n" +
        `Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: ${word}\r\n\r\n`,
      `GET / HTTP/1.1\r\nAuthorization: Bearer ${word}\r\nCookie: ${word.repeat(40_000 / word.length)}\r\n\r\n`,
    ]) {
      said.push(await sendRaw(server, bytes));
    }
    for (const frame of [`{"type":"${word}"}`, `{"token":"${word}`, `{"type":"hello" "${word}"}`, word]) {
      const peer = await doc.connect({ spelling: JSON_TEXT });
      peer.sendBytes(frame);
      await hear(peer.ending());
    }
    await hear(doc.call("checkpoint", {}, { token: word }));
    await hear(doc.call("snapshot.delete", { name: word, [word]: [word] }));
    await hear(admin(server, "readmit", { user: word }));
  }
  for (const word of [code, tokens[1]]) {
    for (const args of [[word], ["list", `--tokn=${word}`], ["info", word], ["list", "--url", `#invite=${word}`]]) {
      said.push((await voxsync(t, server, args)).stderr);
    }
    await hear(admin(server, "revoke", { token: word }));
  }
  await printed(t, server, "uninvite", "world", code);

  const secrets = [secretOf(server)];
  const rotation = run("voxsyncd", ["rotate", "--data", server.data, "--grace", "600"]);
  secrets.push(secretOf(server));
  await reload(server);
  writeFileSync(join(server.data, "retired.json"), `{"${secrets[0]}`);
  assert.match(await reload(server), /retired.json is damaged/);
  said.push(rotation.stdout, rotation.stderr, run("voxsyncd", [`--secret=${secrets[1]}`]).stderr);
  said.push(JSON.stringify(await auditOf(server, { limit: 1000 })));
  await server.stop();

  assert.match(server.stderr, /event=libwebsockets/);
  assert.match(server.stderr, /event=admin .*REDACTED/);
  const parts = [code, ...secrets, ...tokens.flatMap((token) => token.split(".").slice(1))];
  for (const line of [...said, ...server.stderr.split("\n")]) {
    for (const part of parts) assert.ok(!`${line}`.includes(part.slice(0, 20)), `${line}`);
  }
});
