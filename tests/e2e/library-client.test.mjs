import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { test } from "node:test";
import { Puppet } from "./library/puppet.mjs";
import { startRelay } from "./library/stand-ins.mjs";
import { at, dot, heavyLayers, nested, tally, times, updateLayer } from "./support/commands.mjs";
import { Document, startDocument } from "./support/document.mjs";
import { startServer } from "./support/server.mjs";

const puppetOf = (t, { server }, options) => new Puppet(t, { url: server.url, token: server.token(), ...options });

test("a game loop sends its submits and sees everyone's revisions", async (t) => {
  const doc = await startDocument(t);
  const puppet = puppetOf(t, doc);
  await puppet.perform(["submit", dot(1)], ["submit", [dot(2), dot(3)]], ["play", 3], "drain");
  await doc.submit(dot(4));
  await puppet.perform(["play", 4]);
  await puppet.close();
  assert.deepEqual(puppet.outcomes, [[1, "ok"], [2, "ok"]]);
  assert.equal(puppet.events("done")[1].revision, 3);
  const revisions = puppet.events("revision");
  assert.deepEqual(revisions.map(({ revision, tag: seq }) => [revision, seq]), [[2, 1], [3, 2], [4, 0]]);
  assert.deepEqual(revisions[2].json, [[1, 4, 0, 0, 1, 0]]);
});

test("requests see earlier submits, and rejections and refusals reach their callers", async (t) => {
  const puppet = puppetOf(t, await startDocument(t));
  const called = await puppet.perform(
    ["submit", dot(1, 9)],
    ["submit", ["sky", 0, 0, 0, 1, 0]],
    ["request", "get", { position: at(1, 0, 0) }],
    ["request", "levitate"],
    ["call", "get", { position: at(2, 0, 0) }],
  );
  assert.deepEqual([called.code, called.json], ["ok", null]);
  assert.equal((await puppet.perform(["call", "get"])).code, "invalid");
  await puppet.perform("drain");
  await puppet.close();
  assert.deepEqual(puppet.outcomes.sort(), [[1, "ok"], [2, "not-found"], [3, "ok"], [4, "not-found"]]);
  assert.equal(puppet.events("done").find(({ tag }) => tag === 3).json.blockId, 9);
});

test("what would cost the connection is refused before it is queued", async (t) => {
  const puppet = puppetOf(t, await startDocument(t));
  const refusals = [
    [["submit", "{"], "misuse"],
    [["submit", 7], "misuse"],
    ["submit", "misuse"],
    [["request", "info", []], "misuse"],
    [["submit", nested(63)], "too-large"],
    [["submit", updateLayer("ground", { name: "x".repeat(2 ** 24) })], "too-large"],
  ];
  // The limit on size is a setting, which the server tells on connecting.
  await puppet.perform("connect");
  for (const [step, code] of refusals) assert.equal((await puppet.perform(step)).code, code);
  assert.equal((await puppet.perform(["submit", nested(62)], ["submit", dot(1)], "drain")).code, "ok");
  await puppet.close();
  assert.deepEqual(puppet.outcomes, [[8, "invalid"], [9, "ok"]]);
});

test("a single call carries megabytes both ways", async (t) => {
  const puppet = puppetOf(t, await startDocument(t));
  for (const prefix of ["a", "b"]) {
    const params = { commands: heavyLayers(10, { prefix }), padding: "x".repeat(8_000_000) };
    assert.equal((await puppet.perform(["post", "submit", params])).code, "ok");
  }
  const { layers } = (await puppet.perform(["post", "info"])).json;
  assert.deepEqual(layers.slice(1).map(({ properties }) => properties.text.length), times(20, () => 60_000));
  await puppet.close();
});

test("a callback may submit, but not block", async (t) => {
  const doc = await startDocument(t);
  const puppet = puppetOf(t, doc);
  await puppet.perform(["encore", dot(2)], ["submit", dot(1)], "drain");
  await puppet.close();
  assert.deepEqual(puppet.events("nested-drain", "nested-submit").map(({ code }) => code), ["misuse"]);
  assert.equal(await doc.revision(), 3);
});

test("each submit ends once and is applied once, though acks get lost", async (t) => {
  const doc = await startDocument(t);
  let cuts = 3;
  const relay = await startRelay(t, doc.server, (bytes) => bytes.includes("\xa3ack", "latin1") && cuts-- > 0);
  const puppet = puppetOf(t, doc, { url: relay.url });
  const layers = times(3000, (index) => (index % 10 === 3 ? "missing" : "ground"));
  await puppet.perform(...layers.map((id) => ["submit", tally(id)]), "drain", ["play", 2701]);
  await puppet.close();
  assert.ok(puppet.events("offline").length > 0);
  assert.deepEqual(puppet.outcomes, layers.map((id, index) => [index + 1, id === "ground" ? "ok" : "not-found"]));
  assert.deepEqual(puppet.events("revision").map(({ revision }) => revision), times(2700, (index) => index + 2));
  assert.equal((await doc.call("info")).layers[0].position.x, 2700);
});

test("a client that was opened before its server gets through once that is up", async (t) => {
  const doc = await startDocument(t);
  const puppet = puppetOf(t, doc);
  await doc.server.stop();
  assert.equal((await puppet.perform(["submit", dot(1)], "connect")).code, "unreachable");
  await doc.server.start({ samePort: true });
  assert.equal((await puppet.perform("drain")).code, "ok");
  await puppet.close();
  assert.deepEqual(puppet.outcomes, [[1, "ok"]]);
});

test("an error that reconnecting cannot cure is final, and abandons what is open", async (t) => {
  const puppet = puppetOf(t, new Document(t, await startServer(t), "world"));
  assert.equal((await puppet.perform(["submit", dot(1)], ["call", "info"])).code, "not-found");
  assert.equal((await puppet.perform(["submit", dot(2)])).code, "not-found");
  await puppet.close();
  assert.deepEqual(puppet.outcomes, [[1, "abandoned"]]);
});

test("a client stops when the server has lost what it had acknowledged", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const backup = `${server.data}.backup`;
  await server.stop();
  cpSync(server.data, backup, { recursive: true });
  await server.start();
  const puppet = puppetOf(t, doc);
  await puppet.perform(["submit", tally()], "drain");
  await server.stop();
  rmSync(server.data, { recursive: true });
  cpSync(backup, server.data, { recursive: true });
  await server.start({ samePort: true });
  const drained = await puppet.perform(["submit", tally()], "drain");
  await puppet.close();
  assert.equal(drained.code, "conflict");
  assert.match(drained.message, /lost submits that it had acknowledged/);
  assert.equal(await doc.revision(), 1);
});
