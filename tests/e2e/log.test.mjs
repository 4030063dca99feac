// The server's log.
import assert from "node:assert/strict";
import { Agent } from "node:http";
import { test } from "node:test";
import { admin, auditOf } from "./access/support.mjs";
import { JSON_LOG, events, logged, metrics } from "./ops/watch.mjs";
import { dot, times } from "./support/commands.mjs";
import { Document, startDocument } from "./support/document.mjs";
import { exchange } from "./support/http.mjs";
import { refused } from "./support/refusal.mjs";
import { run, startServer } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

const SLY = 'é" level=error\\\u202e\u2028';

test("each event is a line with its time, level and fields", async (t) => {
  const doc = await startDocument(t, { flags: JSON_LOG });
  const { server } = doc;
  await (await doc.join({ token: server.token({ user: SLY }) })).drop();
  const { time, ...left } = await logged(server, "left");
  assert.deepEqual(left, { level: "info", event: "left", doc: "world", user: SLY, address: "127.0.0.1" });
  assert.equal(new Date(time).toISOString(), time);
  await refused(doc.call("info", {}, { token: "no" }), "unauthorized");
  assert.equal((await logged(server, "turned-away")).code, "unauthorized");
  process.kill(server.pid, "SIGHUP");
  await logged(server, "reloading");
  await server.stop();
  assert.deepEqual([events(server, "started")[0].url, events(server).at(-1).event], [server.url, "stopped"]);
});

test("in logfmt, a user's text stays in its value", async (t) => {
  const doc = await startDocument(t);
  await doc.join({ token: doc.server.token({ user: SLY }) });
  await exchange(doc.server, "POST", "/v1/docs/world/%ff%1b", { token: doc.server.token() });
  await doc.server.stop();
  const log = doc.server.stderr;
  assert.ok(log.includes(String.raw` event=joined doc=world user="é\" level=error\\\u202e\u2028" address=`), log);
  for (const line of log.trimEnd().split("\n"))
    assert.match(line, /^time=\S+ level=(info|warn) event=[a-z-]+( \w+=([\w.:/@-]+|"([^"\\\p{C}]|\\.)*"))+$/u);
});

test("no token reaches it, wherever a client puts one", async (t) => {
  const doc = await startDocument(t, { flags: ["--log-level", "debug"] });
  const { server } = doc;
  const token = server.token();
  const peer = await doc.join();
  await refused(peer.call(token), "not-found");
  await refused(peer.submit([{ action: token }]), "invalid");
  await refused((await doc.greet({ token: `${token}x` })).ending(), "unauthorized");
  for (const path of [`/${token}`, `/v1/docs/world/${token}`, `/v1/admin/${token}`, `/v1/docs?token=${token}`])
    await exchange(server, "POST", path, { token });
  await server.stop();
  assert.match(server.stderr, /level=debug event=rejected .*REDACTED/);
  for (const part of token.split(".")) assert.ok(!server.stderr.includes(part.slice(0, 12)), server.stderr);
});

test("a name that has the first letters of a token is not taken for one", async (t) => {
  const doc = await startDocument(t, { flags: JSON_LOG });
  for (const user of ["CaseyJones-3f9k2c7q1x", "HarveyJ.Fitzgerald-Smith"]) {
    await doc.join({ token: doc.server.token({ user }) });
    await refused(admin(doc.server, "readmit", { user }), "not-found", user);
    assert.deepEqual((await auditOf(doc.server)).at(-1).params, { user });
    await eventually(() => events(doc.server, "joined").some((event) => event.user === user), "the user's name");
  }
});

test("a level leaves out what is below it, and a failure to start is an event too", async (t) => {
  const server = await startServer(t, { flags: ["--log-level", "error"] });
  const second = run("voxsyncd", ["--data", server.data, "--listen", "127.0.0.1:0", ...JSON_LOG]);
  const { level, event, message } = JSON.parse(second.stderr);
  assert.deepEqual([level, event], ["error", "failed"]);
  assert.match(message, /another voxsyncd/);
  await server.stop();
  assert.equal(server.stderr, "");
});

test("what libwebsockets says is an event too", async (t) => {
  const server = await startServer(t, { flags: [...JSON_LOG, "--log-level", "debug"] });
  const earlier = events(server, "libwebsockets").length;
  await exchange(server, "GET", "/", { headers: { cookie: "x".repeat(40_000) } }).catch(() => {});
  assert.match((await logged(server, "libwebsockets", earlier)).message, /\S$/);
});

test("a flood of refusals is counted, and hides nothing else", async (t) => {
  const server = await startServer(t, { flags: JSON_LOG });
  const agent = new Agent({ maxSockets: 4 });
  await Promise.all(times(500, () => exchange(server, "GET", "/v1/docs", { agent })));
  await refused(new Document(t, server, "missing").call("info"), "not-found");
  await server.stop();
  const suppressed = events(server, "lines-suppressed").reduce((sum, { count }) => sum + count, 0);
  assert.ok(suppressed > 0);
  assert.equal(events(server, "turned-away").length + suppressed, 500);
  assert.equal(events(server, "refused").length, 1);
});

test("a reader that stalls holds up neither edits nor the end", async (t) => {
  const doc = await startDocument(t, { flags: ["--log-level", "debug"] });
  const { server } = doc;
  const peer = await doc.join({ token: server.token({ user: "u".repeat(200) }) });
  server.child.stderr.pause();
  while ((await metrics(server)).voxsync_log_lost_lines_total === 0) {
    peer.send(times(1000, (id) => ({ type: "request", id: -1 - id, method: "m".repeat(64) })));
    await peer.call("info");
  }
  assert.equal(await peer.submit([dot(0)]), 2);
  server.child.once("exit", () => server.child.stderr.resume());
  await server.stop();
});

test("a client's address is taken from X-Forwarded-For only as far as proxies are trusted", async (t) => {
  for (const [proxies, cases] of [
    ["", [["192.0.2.1", "127.0.0.1"]]],
    [
      "127.0.0.1, 10.0.0.0/9,fd00::/8",
      [
        ["198.51.100.1, 192.0.2.1", "192.0.2.1"],
        ["192.0.2.1,2001:DB8::1, fd12::1,10.127.0.1", "2001:db8::1"],
        ["192.0.2.1, 10.128.0.1", "10.128.0.1"],
        ["192.0.2.1, somebody", "127.0.0.1"],
      ],
    ],
  ]) {
    const server = await startServer(t, { flags: [...JSON_LOG, "--trusted-proxies", proxies] });
    for (const [index, [header, address]] of cases.entries()) {
      await exchange(server, "GET", "/v1/docs", { headers: { "x-forwarded-for": header } });
      assert.equal((await logged(server, "turned-away", index)).address, address);
    }
  }
  for (const list of ["proxy", "10.0.0.0/33", "10.0.0.0/", "::1,,::2"]) {
    const { status, stderr } = run("voxsyncd", ["--listen", "127.0.0.1:0", "--trusted-proxies", list]);
    assert.deepEqual([status, /--trusted-proxies: expected/.test(stderr)], [2, true], list);
  }
});
