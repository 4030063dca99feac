import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import {
  UNDO,
  addLayer,
  addObject,
  addObjectLayer,
  at,
  cloneLayer,
  cube,
  defineBlock,
  dot,
  fill,
  shiftLayer,
  times,
} from "./support/commands.mjs";
import { Document, createDocument } from "./support/document.mjs";
import { contentsOf, fsck, inspect, startSaved } from "./support/offline.mjs";
import { refused } from "./support/refusal.mjs";
import { run } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

const messagesOf = (findings) => findings.map(({ message }) => message).join("\n");
const filesOf = ({ problems }) => [...new Set(problems.map(({ file }) => file).filter(Boolean))];

function rewrite(file, change) {
  const bytes = readFileSync(file);
  change(bytes);
  writeFileSync(file, bytes);
}

/** Makes a change to the index one that the checksums of its pages do not show. */
const unsealed = (change) => (bytes) => {
  change(bytes);
  for (let end = 4096; end <= bytes.length; end += 4096) bytes.fill(0, end - 8, end);
};

/** Zeroes the stream of the file's first chunk. */
function wipeChunk(bytes) {
  let start = 16;
  while (bytes[start + 4] !== 1) start += 9 + bytes.readUInt32LE(start + 5);
  bytes.fill(0, start + 9, start + 9 + bytes.readUInt32LE(start + 5));
}

/** A stopped server with a fork, whose one checkpoint no log can replay. */
async function stoppedWithFork(t) {
  const { doc, server } = await startSaved(t);
  await doc.call("fork", { name: "copy" });
  const copy = new Document(t, server, "copy");
  const cells = await copy.cells();
  await server.stop();
  return { server, copy, cells, file: join(server.data, "regions/2/1.vxr") };
}

test("a folder with packs, undos, objects, a fork and a compaction is sound", async (t) => {
  const { doc, server } = await startSaved(t);
  const peer = await doc.join();
  await peer.submit([defineBlock(5), addObjectLayer("things"), addObject("things", "tree")]);
  await peer.submit([cloneLayer("ground", "twin"), shiftLayer("twin", at(3, 0, -40))]);
  await peer.submit([fill("ground", cube(-30, 30), 5)]);
  await peer.submit([UNDO]);
  times(4200, (index) => peer.post([dot(index % 64, index + 1)]));
  await peer.call("checkpoint");
  await eventually(() => inspect(server.data).documents[0].packs.rows > 0, "a pack");
  await doc.submit({ action: "restored", snapshot: "early" });
  await doc.call("fork", { name: "copy" });
  await doc.call("compact");
  await server.stop();
  const { status, ok, problems } = fsck(server);
  assert.deepEqual({ status, ok, problems }, { status: 0, ok: true, problems: [] });
});

for (const ending of ["stop", "kill"]) {
  test(`checking and inspecting change no file after a ${ending}`, async (t) => {
    const { doc, server, file } = await startSaved(t);
    const revision = await doc.submit(dot(1));
    await server[ending]();
    const before = contentsOf(server.data);
    assert.deepEqual([fsck(server).status, fsck(server, "--repair").status, inspect(file).status], [0, 0, 0]);
    assert.equal(inspect(server.data).documents[0].revision, revision);
    assert.deepEqual(contentsOf(server.data), before);
  });
}

test("beside a running server it checks, but does not repair", async (t) => {
  const { doc, server } = await startSaved(t);
  const { status, served } = fsck(server);
  assert.deepEqual({ status, served }, { status: 0, served: true });
  const repair = fsck(server, "--repair");
  assert.equal(repair.status, 1);
  assert.match(repair.stderr, /stop it to repair/);
  assert.equal(await doc.submit(dot(1)), 4);
});

test("nothing is created where there is no data folder", async (t) => {
  const { server } = await startSaved(t);
  const empty = join(server.folder, "empty");
  mkdirSync(empty);
  for (const data of [empty, join(empty, "absent")]) {
    for (const { status, stderr } of [fsck({ data }), fsck({ data }, "--repair"), inspect(data)]) {
      assert.equal(status, 1);
      assert.ok(stderr.includes(data), stderr);
    }
  }
  assert.deepEqual(readdirSync(empty), []);
});

const DAMAGE = {
  "a flipped bit": (file) => rewrite(file, (bytes) => (bytes[30] ^= 4)),
  "a wiped header": (file) => rewrite(file, (bytes) => bytes.fill(0, 0, 16)),
  "a wiped chunk": (file) => rewrite(file, wipeChunk),
  "a truncated file": (file) => writeFileSync(file, readFileSync(file).subarray(0, 200)),
  "a missing file": (file) => rmSync(file),
};

for (const [how, damage] of Object.entries(DAMAGE)) {
  test(`${how} is named and repaired, and the damaged file is kept`, async (t) => {
    const { server, file, digests, expected } = await startSaved(t);
    await server.stop();
    damage(file);
    const damaged = contentsOf(server.data);
    const found = fsck(server);
    assert.deepEqual([found.status, filesOf(found)], [1, [file]]);
    assert.match(messagesOf(found.problems), /snapshot "early" is damaged/);
    assert.ok(run("voxsyncd", ["fsck", "--data", server.data]).stdout.includes(file));
    assert.deepEqual(contentsOf(server.data), damaged);

    const { status, problems, unrepairable, kept } = fsck(server, "--repair");
    assert.deepEqual({ status, problems, unrepairable }, { status: 0, problems: [], unrepairable: [] });
    const name = relative(server.data, file);
    assert.equal(contentsOf(kept)[name], damaged[name]);
    await server.start();
    assert.deepEqual(await digests(), expected);
  });
}

test("a flipped bit in any place is put right without the log", async (t) => {
  const { server, file } = await stoppedWithFork(t);
  const sound = readFileSync(file);
  for (const place of [0, 12, 16, 20, 21, ...times(6, (i) => sound.length - 1 - i * Math.floor(sound.length / 7))]) {
    rewrite(file, (bytes) => (bytes[place] ^= 1 << (place % 8)));
    const { problems, repaired } = fsck(server, "--repair");
    assert.deepEqual({ place, problems }, { place, problems: [] });
    // A reader takes a record's size from its pointer, so that flip harms nothing.
    if (place === 21) writeFileSync(file, sound);
    else assert.equal(repaired.length, 1);
    assert.deepEqual(readFileSync(file), sound);
  }
});

test("a chunk that no log has is taken from another document", async (t) => {
  const { server, copy, cells, file } = await stoppedWithFork(t);
  rewrite(file, wipeChunk);
  const { status, repaired } = fsck(server, "--repair");
  assert.equal(status, 0);
  assert.ok(messagesOf(repaired).includes(`from ${join(server.data, "regions/1/1.vxr")}`));
  await server.start();
  assert.deepEqual(await copy.cells(), cells);
});

test("a fork that has lost its file stays refused, and does not turn into an empty document", async (t) => {
  const { server, copy, file } = await stoppedWithFork(t);
  rmSync(file);
  const { status, repaired, unrepairable } = fsck(server, "--repair");
  assert.deepEqual([status, repaired], [1, []]);
  assert.match(messagesOf(unrepairable), /revision 0 cannot be rebuilt: .* forked from/);
  await server.start();
  await refused(copy.cells(), "storage");
});

test("a repair rebuilds what lies before a bulk change, and names that change", async (t) => {
  const { doc, server, file } = await startSaved(t);
  await doc.submit(fill("ground", cube(-100, 100), 2));
  const bulk = await doc.submit({ action: "restored", snapshot: "early" });
  await server.stop();
  rmSync(file);
  const { status, repaired, unrepairable } = fsck(server, "--repair");
  assert.equal(status, 1);
  assert.match(messagesOf(repaired), /revision 2 is rebuilt/);
  assert.match(messagesOf(unrepairable), new RegExp(`revision ${bulk} is a bulk change`));
  await server.start();
  await refused(doc.digest({ revision: bulk }), "storage");
});

test("a file of a future version is named and left alone, and other documents are repaired", async (t) => {
  const { server, file } = await startSaved(t);
  await createDocument(t, server, "other");
  await server.stop();
  rewrite(file, (bytes) => bytes.writeUInt32LE(2, 8));
  const future = readFileSync(file);
  rmSync(join(server.data, "regions/2"), { recursive: true });
  const report = fsck(server, "--repair");
  assert.deepEqual([report.status, filesOf(report)], [1, [file]]);
  assert.match(messagesOf(report.problems), /format version 2/);
  assert.match(messagesOf(report.unrepairable), /newer voxsync/);
  assert.deepEqual(report.repaired.map(({ document }) => document), ["other"]);
  assert.deepEqual(readFileSync(file), future);
});

const MARK = "a layer to find in the log";
const INDEX_DAMAGE = {
  "a changed byte in its log": [/page \d+ fails its checksum/, (bytes) => (bytes[bytes.indexOf(MARK)] ^= 255)],
  "a changed snapshot": [/page \d+ fails its checksum/, (bytes) => bytes.write("later", bytes.indexOf("early"))],
  "a changed log that has no seals": [/of the log fails/, unsealed((bytes) => (bytes[bytes.indexOf(MARK)] ^= 1))],
  "a wiped page": [/malformed|damaged/, (bytes) => bytes.fill(0, 4096, 8192)],
  "a future version": [/format version 2/, (bytes) => bytes.writeUInt32BE(2, 60)],
};

for (const [how, [cause, damage]] of Object.entries(INDEX_DAMAGE)) {
  test(`an index with ${how} is named, and nothing is rebuilt from it`, async (t) => {
    const { doc, server } = await startSaved(t);
    await doc.submit(addLayer("marked", { name: MARK }));
    await server.stop();
    const index = join(server.data, "index.sqlite");
    rewrite(index, damage);
    const report = fsck(server, "--repair");
    assert.deepEqual([report.status, filesOf(report), report.repaired], [1, [index], []]);
    assert.match(messagesOf(report.problems), cause);
    assert.match(messagesOf(report.unrepairable), /backup/);
    assert.ok(!existsSync(join(server.data, "replaced")));
  });
}

test("a flipped bit in the index is served as the right content, found and repaired", async (t) => {
  const { server, digests, expected } = await startSaved(t);
  await server.stop();
  const index = join(server.data, "index.sqlite");
  rewrite(index, (bytes) => (bytes[bytes.indexOf("early\x02") + "early".length] ^= 1));
  await server.start();
  assert.deepEqual(await digests(), expected);
  await server.stop();
  assert.match(messagesOf(fsck(server).problems), /index.sqlite has a flipped bit/);
  const { status, repaired } = fsck(server, "--repair");
  assert.deepEqual([status, repaired.map(({ file }) => file)], [0, [index]]);
  await server.start();
  assert.deepEqual(await digests(), expected);
});

/** The address of each root record in a region file, as the bytes that SQLite stores for it. */
function rootAddresses(bytes) {
  const stored = (number) => {
    const field = Buffer.alloc([1, 2, 3, 4, 6].find((size) => number < 2 ** (8 * size - 1)));
    field.writeUIntBE(number, 0, field.length);
    return field;
  };
  const addresses = [];
  for (let start = 16, size; start < bytes.length; start += 9 + size) {
    size = bytes.readUInt32LE(start + 5);
    if (bytes[start + 4] === 4) addresses.push([start, size, bytes.readUInt32LE(start)].map(stored));
  }
  return addresses;
}

test("a sound checkpoint with another content than the log gives is found, and not replaced", async (t) => {
  const { doc, server, file } = await startSaved(t);
  for (let x = 1; x <= 8; x++) {
    await doc.submit(dot(x));
    await doc.call("snapshot.create", { name: `step ${x}` });
  }
  await server.stop();
  const addresses = rootAddresses(readFileSync(file)).slice(2);
  const shapes = addresses.map((fields) => fields.map(({ length }) => length).join());
  const later = shapes.findIndex((shape, index) => shapes.indexOf(shape) < index);
  const [wrong, right] = [shapes.indexOf(shapes[later]), later].map((index) => Buffer.concat(addresses[index]));
  rewrite(join(server.data, "index.sqlite"), unsealed((bytes) => {
    while (bytes.includes(right)) bytes.set(wrong, bytes.indexOf(right));
  }));
  const { status, problems, repaired } = fsck(server, "--repair");
  assert.deepEqual([status, repaired], [1, []]);
  assert.match(messagesOf(problems), new RegExp(`to ${4 + later} gives another digest`));
});

test("a snapshot without a checkpoint gets one from the log", async (t) => {
  const { doc, server } = await startSaved(t);
  const unsaved = await doc.submit(dot(1));
  const digest = await doc.digest();
  const saved = await doc.submit(dot(2));
  await doc.call("snapshot.create", { name: "astray" });
  await server.stop();
  rewrite(join(server.data, "index.sqlite"), unsealed((bytes) => {
    bytes["astray".length + bytes.indexOf(`astray${String.fromCharCode(saved)}`)] = unsaved;
  }));
  assert.match(messagesOf(fsck(server).problems), /snapshot "astray" is missing/);
  assert.equal(fsck(server, "--repair").status, 0);
  await server.start();
  assert.equal(await doc.digest({ snapshot: "astray" }), digest);
});
