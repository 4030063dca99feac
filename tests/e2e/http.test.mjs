// What is particular to HTTP.
import assert from "node:assert/strict";
import { Agent } from "node:http";
import { test } from "node:test";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { refused } from "./support/refusal.mjs";
import { startServer } from "./support/server.mjs";
import { JSON_TEXT, MSGPACK } from "./support/spellings.mjs";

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
