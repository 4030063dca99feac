// The files that the daemon serves to browsers.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { times } from "./support/commands.mjs";
import { binary, buildFolder, startServer } from "./support/server.mjs";
import { within } from "./support/wait.mjs";

const WASM = "/sdk/voxsync.wasm";
const onDisk = (path) => readFileSync(join(buildFolder, "share/voxsync/web", path));

async function ask(server, path, options) {
  const asking = request(server.url, { path, agent: false, ...options }).end();
  const [response] = await within(once(asking, "response"), path);
  return Object.assign(response, { body: await within(buffer(response), path) });
}

test("the SDK is served to any origin, compressed if that is wanted, and again only if it has changed", async (t) => {
  const server = await startServer(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  for (const [path, type] of [["/sdk/voxsync.js", "text/javascript; charset=utf-8"], [WASM, "application/wasm"]]) {
    const plain = await ask(server, path, { agent });
    const packed = await ask(server, path, { agent, headers: { "accept-encoding": "br, gzip" } });
    const same = await ask(server, path, { agent, headers: { "if-none-match": plain.headers.etag } });
    const other = await ask(server, path, { agent, headers: { "if-none-match": packed.headers.etag } });
    const head = await ask(server, path, { agent, method: "HEAD" });
    for (const body of [plain.body, gunzipSync(packed.body), other.body]) assert.ok(body.equals(onDisk(path)));
    assert.ok([packed, same, other, head].every(({ req }) => req.reusedSocket));
    assert.deepEqual([plain.headers["content-type"], packed.headers["content-encoding"]], [type, "gzip"]);
    assert.deepEqual([same.statusCode, head.headers["content-length"]], [304, String(plain.body.length)]);
    for (const { headers } of [plain, packed, same]) {
      assert.deepEqual([headers["access-control-allow-origin"], headers["cache-control"]], ["*", "no-cache"]);
    }
  }
});

test("the editor cannot be framed, sniffed or traced, and is asked for anew each time", async (t) => {
  const server = await startServer(t);
  const { headers } = await ask(server, "/");
  assert.match(headers["content-security-policy"], /^default-src 'none'; .*frame-ancestors 'none'/);
  assert.deepEqual([headers["x-content-type-options"], headers["referrer-policy"]], ["nosniff", "no-referrer"]);
  assert.deepEqual([headers["cache-control"], headers["last-modified"]], ["no-cache", undefined]);
});

test("nothing else is served", async (t) => {
  const server = await startServer(t);
  const outside = ["/../../../compile_commands.json", "/sdk/%2e%2e/%2e%2e/%2e%2e/%2e%2e/compile_commands.json"];
  for (const path of [...outside, "/sdk", "/sdk/", "/sdk/missing.js", `${WASM}.gz`, `/${"x".repeat(5000)}.js`]) {
    assert.equal((await ask(server, path)).statusCode, 404, path);
  }
  assert.equal((await ask(server, WASM, { method: "POST" })).statusCode, 404);
});

test("the server goes on after downloads that are dropped, pipelined or sent with a body", async (t) => {
  const server = await startServer(t);
  const get = (method, more = "") => `${method} ${WASM} HTTP/1.1\r\nHost: here\r\n${more}\r\n`;
  const withBody = (method) => `${get(method, "Content-Length: 3\r\n")}abc`;
  const texts = ["GET", "HEAD"].flatMap((method) => [get(method), get(method).repeat(50), withBody(method).repeat(3)]);
  for (const text of texts) {
    const socket = connect(server.port, "127.0.0.1").on("error", () => {});
    socket.write(text);
    await within(new Promise((resolve) => socket.once("readable", resolve).once("close", resolve)), "a reply");
    assert.equal((await ask(server, "/healthz")).statusCode, 200);
    socket.resetAndDestroy();
  }
  assert.ok((await ask(server, WASM)).body.equals(onDisk(WASM)));
});

test("a slow download takes no descriptor but its socket, and fails if its file is replaced", async (t) => {
  const wrapper = [];
  const server = await startServer(t, { wrapper });
  const [program, web] = [join(server.folder, "bin/voxsyncd"), join(server.folder, "share/voxsync/web")];
  const large = randomBytes(32 << 20);
  cpSync(binary("voxsyncd"), program);
  mkdirSync(web, { recursive: true });
  for (const name of ["large.txt", "next.txt"]) writeFileSync(join(web, name), large);
  wrapper.push("sh", "-c", 'shift; exec "$0" "$@"', program);
  await server.restart();

  const descriptors = () => readdirSync(`/proc/${server.pid}/fd`).length;
  const before = descriptors();
  const begin = () => within(once(request(`${server.url}/large.txt`, { agent: false }).end(), "response"), "a head");
  const responses = (await Promise.all(times(20, begin))).flat();
  t.after(() => responses.forEach((response) => response.destroy()));
  assert.ok(descriptors() - before < 30, `${descriptors() - before} descriptors for 20 downloads`);
  assert.ok((await within(buffer(responses[0]), "the file")).equals(large));
  renameSync(join(web, "next.txt"), join(web, "large.txt"));
  await assert.rejects(within(buffer(responses[1]), "the end"), { code: "ECONNRESET" });
});
