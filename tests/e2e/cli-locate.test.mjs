// How the command line finds its server and its token.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { jsonLines, voxsync } from "./cli/program.mjs";
import { startTlsFront, startWebServer } from "./library/stand-ins.mjs";
import { dot, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";

const LISTED = { status: 0, stdout: "world  revision 1\n", stderr: "" };

const startOtherServer = (t) => startWebServer(t, (response) => response.end('{"docs":[]}'));

function assertFails({ status, stderr }, pattern) {
  assert.equal(status, 1);
  assert.match(stderr, pattern);
}

test("options come before the environment, and that before the data folder", async (t) => {
  const { server } = await startDocument(t);
  const other = await startOtherServer(t);
  const env = { VOXSYNC_URL: other.url, VOXSYNC_TOKEN: "other" };
  assert.deepEqual(await voxsync(t, server, ["list"], { env: { VOXSYNC_URL: "", VOXSYNC_TOKEN: "" } }), LISTED);
  assert.deepEqual(await voxsync(t, server, ["list", "--url", server.url, "--token", server.token()], { env }), LISTED);
  assert.equal((await voxsync(t, server, ["list"], { env })).status, 0);
  assert.deepEqual(other.requests.map(({ headers }) => headers.authorization), ["Bearer other"]);
  assertFails(await voxsync(t, server, ["list", "--token", "wrong"]), /unauthorized/);
});

test("--data names a data folder elsewhere", async (t) => {
  const { server } = await startDocument(t);
  const elsewhere = { folder: server.data };
  assertFails(await voxsync(t, elsewhere, ["list"]), /no token, and no \.\/voxsync-data\/client.json/);
  assert.deepEqual(await voxsync(t, elsewhere, ["list", "--data", server.data]), LISTED);
  assertFails(await voxsync(t, server, ["list", "--data", "missing"]), /missing\/client.json: No such file/);
  writeFileSync(join(server.folder, "client.json"), '{"url":');
  assertFails(await voxsync(t, server, ["list", "--data", "."]), /client.json: expected JSON/);
});

test("VOXSYNC_DATA names it too, and the option wins", async (t) => {
  const { server } = await startDocument(t);
  const list = (data, ...args) => voxsync(t, server, ["list", ...args], { cwd: "/", env: { VOXSYNC_DATA: data } });
  assert.equal((await list(server.data)).status, 0);
  assertFails(await list("/nowhere"), /\/nowhere\/client.json/);
  assert.equal((await list("/nowhere", "--data", server.data)).status, 0);
});

test("the data folder's token goes to no other URL", async (t) => {
  const { server } = await startDocument(t);
  const other = await startOtherServer(t);
  assertFails(await voxsync(t, server, ["list", "--url", other.url]), /no token for http/);
  assertFails(await voxsync(t, server, ["watch", "world"], { env: { VOXSYNC_URL: other.url } }), /no token for http/);
  assert.equal(other.requests.length, 0);
  assert.deepEqual(await voxsync(t, server, ["list", "--url", `${server.url}/`]), LISTED);
});

test("a server on this machine is not reached through a proxy", async (t) => {
  const { server } = await startDocument(t);
  const env = { http_proxy: (await startOtherServer(t)).url, VOXSYNC_TOKEN: server.token() };
  for (const url of [server.url, `ws://localhost:${server.port}`]) {
    assert.deepEqual(await voxsync(t, server, ["list", "--url", url], { env }), LISTED);
  }
});

test("TLS needs a trusted certificate for the right host", async (t) => {
  const { server } = await startDocument(t);
  const { port, certificate } = await startTlsFront(t, server);
  const untrusting = { VOXSYNC_URL: `https://localhost:${port}`, VOXSYNC_TOKEN: server.token() };
  const env = { ...untrusting, SSL_CERT_FILE: certificate };
  assertFails(await voxsync(t, server, ["list"], { env: untrusting }), /cannot trust .*: self.signed/);
  assertFails(await voxsync(t, server, ["list", "--url", `https://127.0.0.1:${port}`], { env }), /mismatch/);
  assert.deepEqual(await voxsync(t, server, ["list"], { env }), LISTED);
  const { stdout } = await voxsync(t, server, ["submit", "world"], { env, input: jsonLines(times(5000, dot)) });
  assert.equal(stdout, "5000 applied, 0 rejected, revision 5001\n");
});

test("a server that is not running is a failure at once", async (t) => {
  const { server } = await startDocument(t);
  const env = { VOXSYNC_URL: server.url, VOXSYNC_TOKEN: server.token() };
  await server.stop();
  for (const args of [["list"], ["submit", "world"], ["watch", "world"]]) {
    assertFails(await voxsync(t, server, [...args, "--timeout", "0"], { env }), /unreachable: no answer from 127/);
  }
});
