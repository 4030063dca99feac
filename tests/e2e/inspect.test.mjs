import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect, startSaved } from "./support/offline.mjs";
import { run } from "./support/server.mjs";

const HEADER_BYTES = 16;

test("a data folder shows its documents, snapshots, log and checkpoints", async (t) => {
  const { server, file } = await startSaved(t);
  const { served, documents } = inspect(server.data);
  const [{ name, revision, log, packs, snapshots, checkpoints, files }] = documents;
  assert.deepEqual([served, name, revision, log.revisions, packs.rows], [true, "world", 3, 3, 0]);
  assert.deepEqual([snapshots[0].name, snapshots[0].revision], ["early", 2]);
  assert.deepEqual(checkpoints, [
    { revision: 2, sound: true, chunks: 8, voxels: 19 ** 3, observedColumns: 0 },
    { revision: 3, sound: true, chunks: 8, voxels: 19 ** 3 + 1, observedColumns: 0 },
  ]);
  const [{ path, records, liveBytes, freeBytes }] = files;
  assert.deepEqual([path, records.chunks.count, records.roots.count], [file, 9, 2]);
  assert.deepEqual([liveBytes, freeBytes], [statSync(file).size - HEADER_BYTES, 0]);
  assert.match(run("voxsyncd", ["inspect", server.data]).stdout, /^ +- name "early", revision 2,/m);
});

test("a region file shows its free space, and away from its folder only its records", async (t) => {
  const { server, file } = await startSaved(t);
  await server.stop();
  const records = readFileSync(file).subarray(HEADER_BYTES);
  appendFileSync(file, Buffer.concat([Buffer.alloc(50, 0xff), records]));
  const inPlace = inspect(file);
  const { liveBytes, freeBytes, unreadableBytes } = inPlace;
  assert.deepEqual([liveBytes, freeBytes, unreadableBytes], [records.length, records.length + 50, 50]);
  assert.equal(inPlace.records.roots.count, 4);
  const copy = join(server.folder, "copy.vxr");
  copyFileSync(file, copy);
  const alone = inspect(copy);
  assert.deepEqual([alone.records, alone.liveBytes], [inPlace.records, undefined]);
});

test("a file that cannot be read is named with the cause", async (t) => {
  const { server, file } = await startSaved(t);
  await server.stop();
  assert.match(inspect(join(server.data, "index.sqlite")).stderr, /index.sqlite .* no region file/);
  const bytes = readFileSync(file);
  bytes.writeUInt32LE(2, 8);
  writeFileSync(file, bytes);
  const { status, stderr } = inspect(file);
  assert.equal(status, 1);
  assert.match(stderr, /1.vxr has format version 2/);
  const [{ files, checkpoints }] = inspect(server.data).documents;
  assert.match(files[0].error, /format version 2/);
  assert.deepEqual(checkpoints[0], { revision: 2, sound: false });
});

test("inspect takes exactly one path, and does not repair", () => {
  for (const args of [[], ["a", "b"], ["a", "--repair"]]) assert.equal(run("voxsyncd", ["inspect", ...args]).status, 2);
});
