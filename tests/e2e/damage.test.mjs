// A damaged region file gives the error `storage`, never other content, and concerns its document alone.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import { cube, dot, fill } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";
import { regionFiles } from "./support/regions.mjs";

const firstChunkOf = async (doc) => (await doc.join()).all("chunks").flatMap(({ chunks }) => chunks)[0][3];

/** A stopped server with two documents of the same shape, each in one region file. */
async function stoppedWithTwoDocuments(t) {
  const doc = await startDocument(t);
  const { server } = doc;
  await doc.submit(fill("ground", cube(1, 20), 77));
  await doc.call("checkpoint");
  const [file] = regionFiles(server);
  const other = await createDocument(t, server, "other");
  await other.submit(fill("ground", cube(1, 20), 78));
  const cells = await doc.cells();
  const chunks = [await firstChunkOf(doc), await firstChunkOf(other)];
  await server.stop();
  const otherFile = regionFiles(server).find((path) => path !== file);
  return { server, doc, cells, file, bytes: readFileSync(file), other, otherFile, chunks };
}

/** Puts a well-formed chunk in the place of another, which zlib's own checksum cannot notice. */
function swapChunk({ file, bytes, chunks: [own, foreign] }) {
  assert.equal(foreign.length, own.length);
  const damaged = Buffer.from(bytes);
  damaged.set(foreign, bytes.indexOf(own));
  writeFileSync(file, damaged);
}

const VERSION_OFFSET = "VOXSYNCR".length;

const DAMAGE = {
  "cut short": ({ file, bytes }) => writeFileSync(file, bytes.subarray(0, bytes.length / 2)),
  emptied: ({ file }) => writeFileSync(file, ""),
  zeroed: ({ file, bytes }) => writeFileSync(file, Buffer.alloc(bytes.length)),
  deleted: ({ file }) => rmSync(file),
  "replaced by another document's": ({ file, otherFile }) => writeFileSync(file, readFileSync(otherFile)),
  "given another document's chunk": swapChunk,
  "written by a later version": ({ file, bytes }) =>
    writeFileSync(file, Buffer.from(bytes).fill(2, VERSION_OFFSET, VERSION_OFFSET + 1)),
};

for (const [how, damage] of Object.entries(DAMAGE)) {
  test(`a region file that was ${how} is refused by name, and its document returns with the file`, async (t) => {
    const scene = await stoppedWithTwoDocuments(t);
    const { server, doc, other, file } = scene;
    damage(scene);
    await server.start();
    const bystander = await other.join();
    await refused(doc.cells(), "storage", file);
    await refused(doc.join(), "storage", file);
    await refused(doc.submit(fill("ground", cube(2, 19), 3)), "storage", file);
    assert.equal(await bystander.submit([dot(0)]), 3);
    await other.assertMirroredBy(bystander);
    await server.stop();
    writeFileSync(file, scene.bytes);
    await server.start();
    assertCells(await doc.cells(), scene.cells);
  });
}

test("a flipped bit anywhere in a region file never shows as other content", async (t) => {
  const { server, doc, cells, file, bytes } = await stoppedWithTwoDocuments(t);
  const random = new Random();
  // Free space may hold anything, and is mostly zeros.
  const places = [...bytes.keys()].filter((place) => bytes[place] !== 0);
  const flips = 20;
  let noticed = 0;
  for (let flip = 0; flip < flips; flip++) {
    const damaged = Buffer.from(bytes);
    damaged[places[Math.floor((flip * places.length) / flips)]] ^= 1 << random.between(0, 8);
    writeFileSync(file, damaged);
    await server.start();
    const reading = doc.cells();
    const read = await reading.catch(() => refused(reading, "storage", file));
    if (read) assertCells(read, cells);
    else noticed++;
    await server.kill();
  }
  assert.ok(noticed > 0);
});

test("a submit that meets damage is not settled, so that it can be sent again", async (t) => {
  const scene = await stoppedWithTwoDocuments(t);
  const { server, doc } = scene;
  const hello = { clientId: "patient", area: "none" };
  DAMAGE.zeroed(scene);
  await server.start();
  const peer = await doc.greet(hello);
  await refused(peer.submit([dot(0)]), "storage");
  assert.deepEqual([peer.closed, peer.messages.at(-1).retry], [true, true]);
  await server.stop();
  writeFileSync(scene.file, scene.bytes);
  await server.start();
  const back = await doc.join(hello);
  assert.equal(back.welcome.seq, 0);
  assert.equal(await back.submit([dot(0)]), 3);
});
