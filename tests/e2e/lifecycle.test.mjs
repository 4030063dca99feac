import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { addLayer, cube, dot, fill } from "./support/commands.mjs";
import { Document, startDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { refused } from "./support/refusal.mjs";
import { run } from "./support/server.mjs";

const digestOf = async (doc, params) => (await doc.call("digest", params)).digest;
const namesOn = async (server) =>
  (await http(server, "GET", "/v1/docs", { token: server.token() })).docs.map(({ name }) => name);

test("a fork has the content of its moment, and outlives its source", async (t) => {
  const doc = await startDocument(t);
  const revision = await doc.submit(fill("ground", cube(-20, 20), 1), { action: "block-defined", block: { id: 1 } });
  await doc.submit(dot(0, 2), addLayer("later"));
  const digests = [await digestOf(doc, { revision }), await digestOf(doc)];
  const forks = ["then", "now"].map((name) => new Document(t, doc.server, name));
  await refused(forks[0].call("info"), "not-found");
  assert.deepEqual(await doc.call("fork", { name: "then", revision }), { name: "then", revision: 0 });
  await doc.call("fork", { name: "now" });
  await doc.call("delete");
  await doc.call("purge");
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual(await Promise.all(forks.map((fork) => digestOf(fork))), digests);
  assert.equal(await forks[0].submit(dot(100)), 1);
  await forks[0].call("compact");
  assert.equal(await digestOf(forks[0], { revision: 0 }), digests[0]);
});

test("a fork needs a free, valid name that the token covers", async (t) => {
  const doc = await startDocument(t);
  await refused(doc.call("fork", { name: "world" }), "exists", "world");
  await refused(doc.call("fork", { name: "../up" }), "invalid", "name");
  const narrow = doc.server.token({ doc: "world" });
  await refused(doc.call("fork", { name: "other" }, { token: narrow }), "forbidden", "other");
  assert.deepEqual(await namesOn(doc.server), ["world"]);
});

test("a deleted document comes back as it was, until it is purged", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0));
  await doc.call("snapshot.create", { name: "kept" });
  const digest = await digestOf(doc);
  const peer = await doc.join();
  await refused(doc.call("purge"), "conflict", "deleted first");
  await doc.call("delete");
  assert.equal((await peer.message("error")).code, "not-found");
  await doc.server.restart();
  assert.deepEqual(await namesOn(doc.server), []);
  await refused(doc.call("info"), "not-found", "deleted");
  await refused(doc.call("create"), "exists", "undelete");
  await doc.call("undelete");
  assert.equal(await digestOf(doc, { snapshot: "kept" }), digest);

  const admin = await doc.join();
  await admin.call("delete");
  await refused(admin.submit([dot(1)]), "not-found", "deleted");
  await admin.call("purge");
  assert.deepEqual(readdirSync(join(doc.server.data, "regions")), []);
  await refused(doc.call("undelete"), "not-found");
  assert.equal((await doc.call("create")).revision, 0);
  assert.deepEqual(await doc.call("snapshot.list"), { snapshots: [] });
});

test("only an admin's list has the deleted documents", async (t) => {
  const doc = await startDocument(t);
  const list = (grant) => http(doc.server, "GET", "/v1/docs", { token: doc.server.token(grant) });
  await doc.call("delete");
  assert.deepEqual(await list(), { docs: [], deleted: [{ name: "world", revision: 1 }] });
  for (const grant of [{ role: "editor" }, { doc: "other" }]) assert.deepEqual(await list(grant), { docs: [] });
  const { stdout } = run("voxsync", ["list", "--data", doc.server.data]);
  assert.equal(stdout, "world  revision 1, deleted\n");
  await doc.call("purge");
  assert.deepEqual(await list(), { docs: [] });
});

test("configure refuses a call that names no setting that it knows", async (t) => {
  const doc = await startDocument(t);
  await refused(doc.call("configure", { freeze: true }), "invalid", "frozen");
  assert.equal((await doc.call("configure")).frozen, false);
});
