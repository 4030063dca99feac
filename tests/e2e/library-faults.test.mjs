// libvoxsync against scripted servers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Puppet } from "./library/puppet.mjs";
import { admission, startScriptedServer, startWebServer, welcome } from "./library/stand-ins.mjs";
import { dot, times } from "./support/commands.mjs";

const ack = (seq) => ({ type: "ack", seq, revision: 0 });
const diskFull = { type: "error", code: "storage", message: "the disk is full", retry: true };

/** A server that admits everyone, and leaves the other frames to `answer`. */
const startAdmittingServer = (t, answer, welcomeFields = () => ({})) =>
  startScriptedServer(t, (messages, ...more) =>
    messages[0].type === "hello" ? admission(messages[0], welcomeFields()) : answer(messages, ...more),
  );

test("submits are pipelined within the server's limits", async (t) => {
  const frames = [];
  const server = await startAdmittingServer(
    t,
    (messages, socket, size) => {
      frames.push({ size, seqs: messages.map(({ seq }) => seq) });
      return messages.at(-1).seq % 5 === 0 && ack(messages.at(-1).seq);
    },
    () => ({ limits: { messageBytes: 150, submitsInFlight: 5 } }),
  );
  const puppet = new Puppet(t, server);
  await puppet.perform(...times(10, (x) => ["submit", dot(x)]), "drain");
  assert.equal((await puppet.perform(["submit", times(20, dot)])).code, "too-large");
  await puppet.close();
  assert.deepEqual(frames.map(({ seqs }) => seqs), [[1, 2, 3], [4, 5], [6, 7, 8], [9, 10]]);
  assert.ok(frames.every(({ size }) => size <= 150));
});

test("a returning client settles by the welcome, resends the other submits, and repeats no request", async (t) => {
  const frames = [];
  const rejected = [{ seq: 2, code: "exists", message: "taken" }];
  const server = await startAdmittingServer(
    t,
    (messages) => (frames.push(messages.map(({ type, seq }) => seq ?? type)) === 1 ? diskFull : ack(4)),
    () => (frames.length ? { seq: 2, rejected } : {}),
  );
  const puppet = new Puppet(t, server);
  await puppet.perform(...times(4, (x) => ["submit", dot(x)]), ["request", "checkpoint"], "drain");
  await puppet.close();
  assert.deepEqual(frames, [[1, 2, 3, 4, "request"], [3, 4]]);
  assert.deepEqual(puppet.outcomes, [[5, "abandoned"], [1, "ok"], [2, "exists"], [3, "ok"], [4, "ok"]]);
  assert.deepEqual(puppet.events("offline").map(({ code }) => code), ["storage"]);
});

test("a server that lets clients in but takes no submit runs into the timeout", async (t) => {
  const server = await startAdmittingServer(t, () => diskFull);
  const puppet = new Puppet(t, { ...server, timeoutMs: 3000 });
  const drained = await puppet.perform(["submit", dot(1)], "drain");
  await puppet.close();
  assert.deepEqual([drained.code, drained.message], ["storage", "gave up after 3 s: the disk is full"]);
  assert.deepEqual(puppet.outcomes, [[1, "abandoned"]]);
});

test("a silent server runs into the timeout, and holds up no poll", async (t) => {
  const server = await startWebServer(t, () => {});
  const patient = new Puppet(t, server);
  assert.equal((await patient.perform(...times(20, (wait) => ["poll", wait]))).code, "ok");
  await patient.close();
  const hasty = new Puppet(t, { ...server, timeoutMs: 100 });
  for (const step of [["post", "info"], "connect"]) {
    assert.match((await hasty.perform(step)).message, /^no answer from .* within 0.1 s$/);
  }
  await hasty.close();
});

test("the queue is bounded, and closing abandons it", async (t) => {
  const puppet = new Puppet(t, await startWebServer(t, () => {}));
  const large = ["submit", { padding: "x".repeat(15 * 2 ** 20) }];
  assert.equal((await puppet.perform(...times(6, () => large))).code, "busy");
  await puppet.close();
  assert.deepEqual(puppet.outcomes, times(5, (index) => [index + 1, "abandoned"]));
});

test("a refused resume is announced, and following goes on from the present", async (t) => {
  const hellos = [];
  const replies = [
    [welcome(), { type: "state", revision: 3 }],
    [welcome({ epoch: "e2" }), { type: "state", revision: 8 }],
    [welcome({ epoch: "e3" }), { type: "weather" }, { type: "revisions", last: 9, entries: [[1, 1, dot(1)]] }],
  ];
  const server = await startScriptedServer(t, ([{ area, resume }]) => replies[hellos.push([area, resume]) - 1]);
  const puppet = new Puppet(t, server);
  await puppet.perform(["play", 9]);
  await puppet.close();
  assert.deepEqual(hellos, [
    ["none", undefined],
    ["all", { epoch: "e1", revision: 3 }],
    ["all", { epoch: "e2", revision: 8 }],
  ]);
  const seen = puppet.events("skipped", "revision").map(({ event, revision }) => [event, revision]);
  assert.deepEqual(seen, [["skipped", 8], ["revision", 9]]);
});

const BREACHES = {
  "an ack for what was never sent": ack(2),
  "a response to no request": { type: "response", id: 1, result: {} },
  "a gap in the revisions": { type: "revisions", last: 5, entries: [[1, 1, dot(1)]] },
  "a malformed entry": { type: "revisions", last: 1, entries: [[1]] },
  "a message without a type": [7],
};

for (const [name, breach] of Object.entries(BREACHES)) {
  test(`${name} ends the client`, async (t) => {
    const puppet = new Puppet(t, await startAdmittingServer(t, () => breach));
    assert.equal((await puppet.perform(["submit", dot(1)], "drain")).code, "protocol");
    await puppet.close();
    assert.deepEqual(puppet.outcomes, [[1, "abandoned"]]);
  });
}

test("a redirect is not followed", async (t) => {
  const elsewhere = await startWebServer(t, (response) => response.end("{}"));
  const server = await startWebServer(t, (response) => response.writeHead(307, { location: elsewhere.url }).end());
  const puppet = new Puppet(t, server);
  for (const step of [["post", "info"], "connect"]) {
    assert.match((await puppet.perform(step)).message, /HTTP status 307, and not as a voxsync server/);
  }
  await puppet.close();
  assert.equal(elsewhere.requests.length, 0);
});
