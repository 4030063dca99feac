// What is particular to HTTP.
import assert from "node:assert/strict";
import { Agent } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { exchange, http } from "./support/http.mjs";
import { refused } from "./support/refusal.mjs";
import { startServer } from "./support/server.mjs";
import { JSON_TEXT, MSGPACK } from "./support/spellings.mjs";
import { within } from "./support/wait.mjs";

test("/healthz needs no token", async (t) => {
  assert.deepEqual(await http(await startServer(t), "GET", "/healthz"), { status: "ok" });
});

test("an unknown path is not-found", async (t) => {
  const { server } = await startDocument(t);
  for (const [method, path] of [["GET", "/v2/docs"], ["POST", "/v1/docs/world/info/more"], ["GET", "/../secret"]]) {
    await refused(http(server, method, path, { token: server.token() }), "not-found");
  }
});

test("a body is JSON under any other content type, as with curl -d", async (t) => {
  const doc = await startDocument(t);
  const options = { spelling: JSON_TEXT, headers: { "content-type": "application/x-www-form-urlencoded" } };
  assert.deepEqual(await doc.call("submit", { commands: [dot(0)] }, options), { revision: 2 });
});

test("a body that cannot be decoded is invalid", async (t) => {
  const doc = await startDocument(t);
  const whole = { commands: [dot(0)] };
  for (const spelling of [JSON_TEXT, MSGPACK]) {
    await refused(doc.call("submit", whole, { spelling, body: spelling.encode(whole).subarray(0, -1) }), "invalid");
  }
  assert.equal(await doc.revision(), 1);
});

test("a body without a Content-Length is refused, not taken as empty", async (t) => {
  const doc = await startDocument(t);
  const headers = { "transfer-encoding": "chunked" };
  await refused(doc.call("info", { revision: 0 }, { headers }), "invalid", "Content-Length");
});

test("one connection serves many requests, each under its own token", async (t) => {
  const doc = await startDocument(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  for (let x = 0; x < 3; x++) {
    assert.deepEqual(await doc.call("submit", { commands: [dot(x)] }, { agent }), { revision: x + 2 });
    await refused(doc.call("submit", { commands: [dot(9)] }, { agent, token: undefined }), "unauthorized");
    assert.equal((await doc.call("count", undefined, { agent })).total, x + 1);
  }
});

test("a client that offers HTTP/2, as curl --http2 does, is served with HTTP/1.1", async (t) => {
  const doc = await startDocument(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "AAMAAABk" };
  const options = { agent, headers, token: doc.server.token() };
  assert.deepEqual(await http(doc.server, "GET", "/healthz", options), { status: "ok" });
  assert.deepEqual(await doc.call("submit", { commands: [dot(0)] }, options), { revision: 2 });
  assert.equal((await exchange(doc.server, "GET", "/sdk/voxsync.wasm", options)).status, 200);
  await refused(http(doc.server, "GET", "/v1/docs/world/export", { agent, headers }), "unauthorized");
  await refused(http(doc.server, "GET", "/v1/docs/world", options), "not-found");
});

test("a CONNECT and an unknown upgrade end their connections", async (t) => {
  const server = await startServer(t);
  const replyTo = (head) => {
    const socket = connect(server.port, "127.0.0.1");
    t.after(() => socket.destroy());
    socket.write(`${head}\r\nHost: here\r\n\r\n`);
    return within(text(socket), "the connection to end");
  };
  assert.equal(await replyTo(`CONNECT 127.0.0.1:${server.port} HTTP/1.1`), "");
  const reply = await replyTo("GET /healthz HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: other");
  assert.deepEqual(reply.match(/(?<=HTTP\/1\.[01] )\d+/g), ["403"]);
});
