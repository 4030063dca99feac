// What a browser needs to let a page on another origin call the API.
import assert from "node:assert/strict";
import { Agent } from "node:http";
import { test } from "node:test";
import { startDocument } from "./support/document.mjs";
import { exchange } from "./support/http.mjs";

const origin = "https://app.example";

function assertOpenWithoutCookies(headers) {
  assert.equal(headers["access-control-allow-origin"], "*");
  assert.equal(headers["access-control-allow-credentials"], undefined);
  assert.equal(headers["set-cookie"], undefined);
}

test("a preflight needs no token, tells nothing of the path, and leaves the connection open", async (t) => {
  const doc = await startDocument(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  const asked = { origin, "access-control-request-method": "PUT", "access-control-request-headers": "authorization" };
  for (const path of ["/v1/docs", "/v1/docs/world/assets", "/v1/docs/missing/info", "/v1/admin/backup"]) {
    const { status, headers, body } = await exchange(doc.server, "OPTIONS", path, { headers: asked, agent });
    assert.deepEqual([status, body.length, headers.connection], [200, 0, undefined]);
    assertOpenWithoutCookies(headers);
    assert.deepEqual(headers["access-control-allow-methods"].split(", "), ["GET", "POST", "PUT"]);
    assert.deepEqual(headers["access-control-allow-headers"].split(", "), ["authorization", "content-type", "*"]);
    assert.equal(headers["access-control-max-age"], "86400");
    assert.equal((await doc.call("info", undefined, { agent })).revision, 1);
  }
});

test("a page may read every reply, errors too", async (t) => {
  const { server } = await startDocument(t);
  const token = server.token();
  for (const [expected, method, path, options] of [
    [200, "GET", "/healthz", {}],
    [200, "GET", "/v1/docs", { token }],
    [200, "POST", "/v1/docs/world/info", { token }],
    [400, "POST", "/v1/docs/world/info", { token, body: "{" }],
    [401, "POST", "/v1/docs/world/info", { headers: { cookie: `token=${token}` } }],
    [403, "POST", "/v1/admin/compact", { token: server.token({ role: "editor" }) }],
    [404, "GET", "/nowhere", {}],
    [409, "POST", "/v1/docs/world/create", { token }],
    [413, "POST", "/v1/docs/world/info", { token, headers: { "content-length": 2 ** 25 } }],
  ]) {
    const reply = await exchange(server, method, path, { ...options, headers: { origin, ...options.headers } });
    assert.equal(reply.status, expected, path);
    assertOpenWithoutCookies(reply.headers);
  }
});
