import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { dot } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";
import { limitFileSize } from "./support/server.mjs";

test("while the log cannot be written, reads go on, and writes resume by themselves", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0));
  limitFileSize(doc.server, 4096);
  await refused(doc.submit(dot(1)), "storage", "index.sqlite");

  const reader = await doc.join({ clientId: "new" });
  for (const attempt of [2, 3]) await refused(doc.submit(dot(attempt)), "storage", "index.sqlite");
  await refused(doc.call("snapshot.create", { name: "now" }), "storage");
  assert.equal((await reader.call("count")).total, 1);

  limitFileSize(doc.server, "unlimited");
  await reader.submit([dot(4)]);
  await doc.assertMirroredBy(reader);
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual([...(await doc.cells()).keys()].sort(), ["0,0,0", "4,0,0"]);
  const { peer, seq } = await (await doc.join({ clientId: "new" })).message("welcome");
  assert.deepEqual({ peer, seq }, { peer: (await reader.message("welcome")).peer, seq: 1 });
});

test("while a document's region files cannot be written, it is read, and the others go on", async (t) => {
  const doc = await startDocument(t);
  const other = await createDocument(t, doc.server, "other");
  await doc.submit(dot(0));
  const obstacle = join(doc.server.data, "regions/1");
  mkdirSync(dirname(obstacle), { recursive: true });
  writeFileSync(obstacle, "");
  await refused(doc.call("checkpoint"), "storage", "regions/1");

  const reader = await doc.join();
  await refused(doc.submit(dot(1)), "storage", "regions/1");
  assert.equal((await reader.call("count")).total, 1);
  await other.submit(dot(0));
  await other.call("checkpoint");

  rmSync(obstacle);
  await reader.submit([dot(2)]);
  assert.deepEqual(await doc.call("checkpoint"), { revision: 3 });
});

test("a checkpoint that is cut off at the limit of a file's size loses nothing", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(new Random().scatter("ground", 3000, 32));
  const cells = await doc.cells();
  limitFileSize(doc.server, 2000);
  await refused(doc.call("checkpoint"), "storage", "1.vxr");
  assert.deepEqual(await doc.cells(), cells);

  limitFileSize(doc.server, "unlimited");
  await doc.call("checkpoint");
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual(await doc.cells(), cells);
});
