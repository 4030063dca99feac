import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, statSync, truncateSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { backUp, filesIn, flipBit, saveDot, serve, serveCopy, startWorld } from "./backup/support.mjs";
import { addObject, addObjectLayer, defineBlock, dot, times } from "./support/commands.mjs";
import { Document, createDocument } from "./support/document.mjs";
import { fsck } from "./support/offline.mjs";
import { refused } from "./support/refusal.mjs";
import { run, startServer } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

const REGION = "regions/1/1.vxr";
const regionsIn = (path) => filesIn(join(path, "regions"));
const sizeOf = (...path) => statSync(join(...path)).size;

test("a backup opens with all history, snapshots, documents and tokens", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await doc.submit(defineBlock(7), addObjectLayer("things"), addObject("things", "lamp"));
  await doc.call("snapshot.create", { name: "early" });
  const peer = await doc.join();
  times(5000, (i) => peer.post([dot(i % 64, i + 1)]));
  await peer.settle();
  await doc.call("compact");
  await doc.submit(dot(100));
  await doc.call("fork", { name: "twin" });
  await (await createDocument(t, server, "gone")).call("delete");
  assert.equal((await backUp(server, path)).docs, 3);
  assert.deepEqual(fsck({ data: path }).problems, []);

  const copy = await serve(t, path);
  const token = server.token();
  const requests = [
    ["info"], ["history"], ["snapshot.list"], ["info", { snapshot: "early" }], ["digest", { revision: 77 }],
  ];
  for (const [method, params] of requests)
    assert.deepEqual(await copy.call(method, params, { token }), await doc.call(method, params));
  assert.deepEqual(await copy.cells(), await doc.cells());
  assert.deepEqual(await new Document(t, copy.server, "twin").cells(), await doc.cells());
  assert.equal((await new Document(t, copy.server, "gone").call("undelete")).revision, 1);
  await saveDot(copy, 101);
  await copy.server.restart();
  assert.equal((await copy.call("count")).total, (await doc.call("count")).total + 1);
  await copy.server.stop();
});

test("a backup is private", async (t) => {
  const { server, path } = await startWorld(t);
  mkdirSync(path, { mode: 0o755 });
  await backUp(server, path);
  assert.deepEqual(filesIn(path), ["backup", "index.sqlite", "lock", REGION, "secret"]);
  for (const name of [".", ...readdirSync(path, { recursive: true })])
    assert.equal(statSync(join(path, name)).mode & 0o077, 0, name);
});

test("a second backup appends to the region files of the first", async (t) => {
  const { doc, server, path } = await startWorld(t);
  const first = await backUp(server, path);
  const before = statSync(join(path, REGION));
  const copiedBytes = before.size + sizeOf(path, "index.sqlite");
  assert.deepEqual(first, { path, docs: 1, copiedBytes, keptBytes: 0, replacedFiles: 0 });
  await saveDot(doc, 100);
  const second = await backUp(server, path);
  const after = statSync(join(path, REGION));
  const added = after.size - before.size + sizeOf(path, "index.sqlite");
  assert.deepEqual(second, { ...first, copiedBytes: added, keptBytes: before.size });
  assert.equal(after.ino, before.ino);
  assert.deepEqual(await (await serveCopy(t, path)).cells(), await doc.cells());
});

test("files of compacted and purged documents go, and a user's stay", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await doc.call("fork", { name: "twin" });
  await backUp(server, path);
  assert.deepEqual(regionsIn(path), ["1/1.vxr", "2/1.vxr"]);
  writeFileSync(join(path, "regions/1/notes.txt"), "mine");
  const twin = new Document(t, server, "twin");
  await twin.call("delete");
  await twin.call("purge");
  await doc.call("compact");
  await backUp(server, path);
  assert.deepEqual(regionsIn(path), ["1/257.vxr", "1/notes.txt"]);
  assert.deepEqual(await (await serveCopy(t, path)).cells(), await doc.cells());
});

test("backups are consistent while a peer edits and the files are compacted", async (t) => {
  const { doc, server, path } = await startWorld(t);
  const peer = await doc.join();
  let done = false;
  const repeat = async (step) => {
    while (!done) await step();
  };
  const load = Promise.all([
    repeat(async () => {
      times(20, (i) => peer.post([dot(i * 16, 1000 + peer.seq)]));
      await peer.call("checkpoint");
    }),
    repeat(() => doc.call("compact")),
  ]);
  try {
    for (let round = 0; round < 6; round++) {
      const acknowledged = await doc.revision();
      await backUp(server, path);
      assert.deepEqual(fsck({ data: path }).problems, []);
      const copy = await serveCopy(t, path);
      const revision = await copy.revision();
      assert.ok(revision >= acknowledged);
      assert.deepEqual(await copy.cells(), await doc.cells({ revision }));
    }
  } finally {
    done = true;
    await load;
  }
  await doc.assertMirroredBy(peer);
});

const DAMAGE = {
  "a flipped bit in a region file": [(path) => flipBit(join(path, REGION), 2000), 1],
  "a truncated region file": [(path) => truncateSync(join(path, REGION), 2000), 0],
  "a truncated index": [(path) => truncateSync(join(path, "index.sqlite"), 2000), 0],
};

for (const [name, [damage, replacedFiles]] of Object.entries(DAMAGE))
  test(`${name} of the earlier backup is mended`, async (t) => {
    const { doc, server, path } = await startWorld(t);
    await backUp(server, path);
    damage(path);
    assert.equal((await backUp(server, path)).replacedFiles, replacedFiles);
    assert.deepEqual(await (await serveCopy(t, path)).cells(), await doc.cells());
  });

test("a damaged record in the source fails the backup, and the earlier one stays usable", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await doc.call("fork", { name: "twin" });
  await backUp(server, path);
  const cells = await doc.cells();
  await saveDot(doc, 100);
  const damaged = join(server.data, "regions/2/1.vxr");
  flipBit(damaged, 2000);
  await refused(backUp(server, path), "storage", damaged, "checksum");
  const copy = await serveCopy(t, path);
  assert.deepEqual(await copy.cells(), cells);
  assert.deepEqual(await new Document(t, copy.server, "twin").cells(), cells);

  flipBit(damaged, 2000);
  await backUp(server, path);
  assert.deepEqual(await (await serveCopy(t, path)).cells(), await doc.cells());
});

test("a damaged page of the index fails the backup, and what it leaves cannot be served", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await doc.submit(addObjectLayer("needle in the log"));
  await server.stop();
  const index = join(server.data, "index.sqlite");
  const needle = readFileSync(index).indexOf("needle in the log");
  for (const place of [needle, needle + 1]) flipBit(index, place);
  await server.start();
  await refused(backUp(server, path), "storage", index, "checksum");
  const { status, stderr } = run("voxsyncd", ["--data", path, "--listen", "127.0.0.1:0"]);
  assert.equal(status, 1);
  assert.match(stderr, /index.sqlite is missing/);
});

test("a server that is killed during a backup leaves a usable one", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await backUp(server, path);
  await saveDot(doc, 100);
  const watcher = watch(path);
  t.after(() => watcher.close());
  const cutShort = backUp(server, path).catch(() => {});
  await once(watcher, "change");
  await server.kill();
  await cutShort;
  await server.start();
  const copy = await serveCopy(t, path);
  assert.deepEqual(await copy.cells(), await doc.cells({ revision: await copy.revision() }));
  await backUp(server, path);
  assert.equal(await (await serveCopy(t, path)).revision(), 3);
});

test("a backup of pruned history keeps the snapshots before it", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await doc.call("snapshot.create", { name: "old" });
  await saveDot(doc, 100);
  await doc.call("configure", { retentionSeconds: 1 });
  await eventually(async () => {
    await doc.call("compact");
    return (await doc.call("history")).revisions.length === 0;
  }, "the history to be pruned");
  await doc.submit(dot(101));
  await backUp(server, path);
  const copy = await serveCopy(t, path);
  for (const params of [{}, { snapshot: "old" }]) assert.deepEqual(await copy.cells(params), await doc.cells(params));
});

test("a server without documents can be backed up, and again once it has one", async (t) => {
  const server = await startServer(t);
  const path = join(server.folder, "backup");
  assert.equal((await backUp(server, path)).docs, 0);
  await createDocument(t, server, "world");
  await backUp(server, path);
  assert.equal(await (await serveCopy(t, path)).revision(), 1);
});
