// libvoxsync with a copy of the document, an edits file, tokens and presence.
import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, rmdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Puppet } from "./library/puppet.mjs";
import {
  addObject, addObjectLayer, at, box, cube, defineBlock, dot, fill, removeLayer, setVoxel, tally, times,
} from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";

const puppetOf = (t, { server }, options) => new Puppet(t, { url: server.url, token: server.token(), ...options });

async function cellAt(puppet, ...step) {
  assert.equal((await puppet.perform(step)).code, "ok");
  return puppet.events("cell").at(-1).json;
}

const readLocally = async (puppet, method, params = {}) => (await puppet.perform(["read", method, params])).json;
const tallyOf = async (doc) => (await doc.call("info")).layers[0].position.x;

test("an edit shows before it is sent, and the copy ends with the server's digest", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", cube(-20, 20), 5), setVoxel("ground", at(1, 2, 3), 9, { merge: true }));
  const puppet = puppetOf(t, doc, { copy: true });
  await puppet.perform("connect", ["set", "ground", [0, 30, 0, 7]]);
  assert.deepEqual(await cellAt(puppet, "cell", "-", [0, 30, 0]), [7, 3, 0, 0]);
  assert.equal(await doc.call("get", { position: at(0, 30, 0) }), null);
  assert.deepEqual(await cellAt(puppet, "chunk", "ground", [0, 0, 0, 1 + 16 * 3 + 256 * 2]), [5, 0, 9, 0]);
  assert.deepEqual(await cellAt(puppet, "cell", "ground", [2 ** 31 - 1, 0, -(2 ** 31)]), [0, 0, 0, 0]);
  await doc.submit(fill("ground", cube(0, 40), 6));
  await puppet.perform("drain");
  assert.deepEqual(await readLocally(puppet, "digest"), await doc.call("digest"));
  assert.equal((await puppet.perform(["read", "count", { revision: 1 }])).code, "invalid");
  await puppet.close();
});

test("a rejected edit is taken back, and handed back", async (t) => {
  const doc = await startDocument(t);
  const puppet = puppetOf(t, doc, { copy: true });
  await puppet.perform("connect", ["submit", dot(1)]);
  assert.equal((await readLocally(puppet, "count")).total, 1);
  await doc.submit(removeLayer("ground"));
  await puppet.perform("drain");
  assert.equal((await readLocally(puppet, "count")).total, 0);
  assert.deepEqual(puppet.events("done").map(({ code, json }) => [code, json]), [["not-found", [dot(1)]]]);
  await puppet.close();
});

test("on_update names the chunks, layers, objects and lists that changed", async (t) => {
  const doc = await startDocument(t);
  const puppet = puppetOf(t, doc, { copy: true });
  await puppet.perform("connect", ["submit", dot(17)], "drain");
  const last = await doc.submit(dot(-1), addObjectLayer("spawns"), addObject("spawns", "a"), defineBlock(9));
  await puppet.perform(["play", last]);
  await puppet.close();
  assert.deepEqual(puppet.events("update").map(({ json }) => json), [
    [0, "ground", "added", true, []],
    [0, "ground", "changed", false, [[1, 0, 0]]],
    [0, "ground", "changed", false, [[-1, 0, 0]]],
    [2, "spawns", "added", true, ["a"]],
    [3, "blocks", "changed", false, []],
  ]);
});

test("a copy holds its area, wherever that moves", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", box([0, 0, 0], [160, 1, 1]), 1));
  const puppet = puppetOf(t, doc, { copy: true, area: [0, 0, 0, 20, 1, 1] });
  await puppet.perform("connect");
  assert.equal((await readLocally(puppet, "count")).total, 32);
  await puppet.perform(["area", "-", [150, 0, 0, 400, 1, 1]], "connect");
  assert.equal((await readLocally(puppet, "count")).total, 16);
  assert.deepEqual(await readLocally(puppet, "digest"), await doc.call("digest", box([150, 0, 0], [400, 1, 1])));
  assert.equal((await puppet.perform(["area", "-", [1, 0, 0, 0, 1, 1]])).code, "misuse");
  assert.equal((await puppet.perform("read")).code, "misuse");
  await puppet.close();
});

test("edits that were made offline outlast a killed program, and apply once", async (t) => {
  const doc = await startDocument(t);
  const editsFile = join(doc.server.folder, "edits");
  await doc.server.stop();
  for (const life of [1, 2]) {
    const offline = puppetOf(t, doc, { editsFile });
    await offline.perform(...times(3, () => ["submit", tally()]));
    offline.child.kill("SIGKILL");
    await offline.end();
    appendFileSync(editsFile, `a torn record ${life}`);
  }
  assert.equal(statSync(editsFile).mode & 0o777, 0o600);
  await doc.server.start({ samePort: true });
  for (const expected of [7, 8]) {
    const online = puppetOf(t, doc, { editsFile });
    await online.perform(["submit", tally()], "drain");
    await online.close();
    assert.equal(await tallyOf(doc), expected);
  }
});

test("an edit that arrived without its ack is not applied again by the next program", async (t) => {
  const doc = await startDocument(t);
  const editsFile = join(doc.server.folder, "edits");
  const first = puppetOf(t, doc, { editsFile });
  await first.perform("connect", ["submit", tally()], ["poll", 0]);
  const saved = readFileSync(editsFile);
  await first.perform(["submit", tally()], "drain");
  await first.close();
  writeFileSync(editsFile, saved);
  const second = puppetOf(t, doc, { editsFile });
  await second.perform(["submit", tally()], "drain");
  await second.close();
  assert.equal(await tallyOf(doc), 3);
});

test("an edits file is one file, under whatever name it is opened", async (t) => {
  const doc = await startDocument(t);
  const [editsFile, link] = ["edits", "link"].map((name) => join(doc.server.folder, name));
  symlinkSync(editsFile, link);
  for (const life of [1, 2]) {
    const offline = puppetOf(t, doc, { editsFile });
    await offline.perform(["submit", tally()]);
    const rival = puppetOf(t, doc, { editsFile: link });
    await rival.end();
    assert.equal(rival.events("open")[0]?.code, "conflict", `life ${life}`);
    await offline.close();
  }
  for (const name of [link, editsFile]) {
    const online = puppetOf(t, doc, { editsFile: name });
    await online.perform("drain");
    await online.close();
    assert.equal(await tallyOf(doc), 2);
  }
});

test("an edits file that is taken, foreign or another's is refused and left as it is", async (t) => {
  const doc = await startDocument(t);
  const [editsFile, foreign] = ["edits", "notes.txt"].map((name) => join(doc.server.folder, name));
  const refusal = async (options) => {
    const puppet = puppetOf(t, doc, { editsFile, ...options });
    await puppet.end();
    return puppet.events("open")[0].message;
  };
  const holder = puppetOf(t, doc, { editsFile });
  await holder.perform("connect", ["submit", tally()]);
  assert.match(await refusal(), /edits: another client has it open$/);
  await holder.close();
  assert.match(await refusal({ document: "other" }), /edits: the kept edits are for the document "world"$/);
  writeFileSync(foreign, "my notes");
  assert.match(await refusal({ editsFile: foreign }), /notes.txt: this is no file of kept edits/);
  assert.equal(readFileSync(foreign, "utf8"), "my notes");

  const stranger = puppetOf(t, doc, { editsFile, token: doc.server.token({ user: "bob" }) });
  assert.match((await stranger.perform("drain")).message, /the token is for "bob", but the edits so far are by "ada"/);
  await stranger.close();
  const owner = puppetOf(t, doc, { editsFile });
  await owner.perform("drain");
  await owner.close();
  assert.equal(await tallyOf(doc), 1);
});

test("an edits file that cannot be written is reported, and tried again", async (t) => {
  const doc = await startDocument(t);
  const editsFile = join(doc.server.folder, "edits");
  const puppet = puppetOf(t, doc, { editsFile });
  await puppet.perform(["submit", tally()]);
  mkdirSync(`${editsFile}.new`);
  const unsaved = await puppet.pollUntil(() => puppet.events("unsaved")[0], "the report");
  assert.match(unsaved.message, /edits: Is a directory$/);
  rmdirSync(`${editsFile}.new`);
  await puppet.perform("drain");
  await puppet.close();
  assert.equal(await tallyOf(doc), 1);
});

test("a client asks for a token at first, and before it expires", async (t) => {
  const doc = await startDocument(t);
  const puppet = puppetOf(t, doc, { token: null, asksForTokens: true });
  await puppet.pollUntil(() => puppet.events("token").length === 1, "the first question");
  await puppet.perform(["token", doc.server.token({ ttl: 8 })], "connect");
  await puppet.pollUntil(() => puppet.events("token").length === 2, "the second question");
  await puppet.perform(["token", doc.server.token({ role: "viewer" })], ["submit", dot(1)], "drain");
  await puppet.close();
  assert.deepEqual(puppet.outcomes.map(([, code]) => code), ["forbidden"]);
});

test("a refused token is replaced once", async (t) => {
  const doc = await startDocument(t);
  for (const [token, code] of [[doc.server.token(), "ok"], ["wrong-too", "unauthorized"]]) {
    const puppet = puppetOf(t, doc, { token: "wrong", asksForTokens: true });
    await puppet.pollUntil(() => puppet.events("token").length, "the question");
    assert.equal((await puppet.perform(["token", token], ["submit", dot(1)], "drain")).code, code);
    await puppet.close();
  }
});

test("presence reaches the others, and again after a restart", async (t) => {
  const doc = await startDocument(t);
  const puppet = puppetOf(t, doc);
  await puppet.perform(["presence", { cursor: [1, 2, 3] }]);
  for (let life = 0; life < 2; life++) {
    const peer = await doc.join({ token: doc.server.token({ user: `bob${life}` }) });
    const shown = () => peer.all("presence").flatMap(({ states }) => states.map(([, state]) => state)).find(Boolean);
    assert.deepEqual(await puppet.pollUntil(shown, "the presence"), { cursor: [1, 2, 3] });
    const lists = () => puppet.events("peers").flatMap(({ json }) => json.joined ?? []);
    await puppet.pollUntil(() => lists().some(({ user }) => user === `bob${life}`), "the peer");
    await doc.server.restart({ samePort: true });
  }
  assert.equal((await puppet.perform(["presence", { text: "x".repeat(5000) }])).code, "too-large");
  await puppet.close();
});
