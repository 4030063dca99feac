// Atlas images: what is taken, how it is served, and how long it lasts.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { Agent } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { backUp, serve, serveCopy } from "./backup/support.mjs";
import { voxsync } from "./cli/program.mjs";
import { assertServes, download, hashOf, image, upload } from "./support/assets.mjs";
import { times } from "./support/commands.mjs";
import { Document, createDocument, startBlank, startDocument } from "./support/document.mjs";
import { exchange } from "./support/http.mjs";
import { fsck } from "./support/offline.mjs";
import { refused } from "./support/refusal.mjs";

const MIB = 2 ** 20;
const listed = async (doc) => (await doc.call("asset.list")).assets;
const indexOf = (server) => join(server.data, "index.sqlite");

async function purge(doc) {
  await doc.call("delete");
  await doc.call("purge");
}

test("an image comes back as it went, typed by its content, inert and cached for good", async (t) => {
  const doc = await startDocument(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  for (const [type, start] of [
    ["image/png", "\x89PNG\r\n\x1a\n"],
    ["image/jpeg", "\xff\xd8\xff\xe0"],
    ["image/gif", "GIF87a"],
    ["image/gif", "GIF89a"],
    ["image/webp", "RIFF\0\0\0\0WEBPVP8L"],
  ]) {
    const bytes = Buffer.from(`${start}<script>alert(1)</script>`, "latin1");
    const asset = await upload(doc, bytes, { agent, headers: { "content-type": "text/html" } });
    assert.deepEqual(asset, { hash: hashOf(bytes), type, bytes: bytes.length });
    const { headers, body } = await download(doc, asset.hash, { agent });
    assert.deepEqual(body, bytes);
    assert.equal(headers["content-type"], type);
    assert.equal(headers["x-content-type-options"], "nosniff");
    assert.equal(headers["content-security-policy"], "default-src 'none'; sandbox");
    assert.equal(headers["cache-control"], "private, max-age=31536000, immutable");
    assert.equal(headers["access-control-allow-origin"], "*");
  }
  assert.equal(await doc.revision(), 1);
});

test("what is no image is refused", async (t) => {
  const doc = await startDocument(t);
  for (const text of ["", "GIF", '<svg xmlns="http://www.w3.org/2000/svg"/>', "<html>", "RIFF....WAVEfmt ", "{}"]) {
    await refused(upload(doc, text, { headers: { "content-type": "image/png" } }), "invalid", "PNG");
  }
  await refused(upload(doc, image(99), { headers: { "transfer-encoding": "chunked" } }), "invalid", "Content-Length");
  assert.deepEqual(await listed(doc), []);
});

test("a hash must be whole and the document's own, and a miss is not cached", async (t) => {
  const doc = await startDocument(t);
  const { hash } = await upload(doc, image(100));
  for (const wrong of [hash.slice(1), `${hash}0`, hash.toUpperCase(), `${hash}/more`, "%ff"]) {
    await refused(download(doc, wrong), "invalid", "hash");
    await refused(doc.call("asset.delete", { hash: wrong }), "invalid", "hash");
  }
  const other = await createDocument(t, doc.server, "other");
  await refused(download(other, hash), "not-found", hash);
  await refused(other.call("asset.delete", { hash }), "not-found", hash);
  const miss = await exchange(doc.server, "GET", `/v1/docs/other/assets/${hash}`, { token: doc.server.token() });
  assert.equal(miss.headers["cache-control"], "no-store");
  await refused(upload(new Document(t, doc.server, "missing"), image(100)), "not-found");
});

test("a viewer downloads, an editor uploads unless the document is frozen, and an admin deletes", async (t) => {
  const doc = await startDocument(t);
  const as = (role, pattern) => ({ token: doc.server.token({ role, doc: pattern }) });
  const { hash } = await upload(doc, image(100), as("editor"));
  assert.deepEqual((await download(doc, hash, as("viewer"))).body, image(100));
  await refused(download(doc, hash, { token: undefined }), "unauthorized");
  await refused(download(doc, hash, as("admin", "other")), "forbidden");
  await refused(upload(doc, image(101), { token: undefined }), "unauthorized");
  await refused(upload(doc, image(101), as("viewer")), "forbidden", "editor");
  await refused(doc.call("asset.delete", { hash }, as("editor")), "forbidden", "admin");
  await doc.call("configure", { frozen: true });
  await refused(upload(doc, image(101), as("editor")), "forbidden", "frozen");
  await upload(doc, image(102));
  assert.deepEqual(await (await doc.join()).call("asset.delete", { hash }), { hash, bytes: 100 });
  assert.deepEqual(await listed(doc), [{ hash: hashOf(image(102)), bytes: 102 }]);
});

test("an image has at most 8 MiB, and a document's 128 MiB, however many are uploaded at once", async (t) => {
  const doc = await startDocument(t);
  await refused(upload(doc, undefined, { headers: { "content-length": 8 * MIB + 1 } }), "too-large", `${8 * MIB}`);
  const images = times(17, (seed) => image(8 * MIB, seed));
  const outcomes = await Promise.allSettled(images.map((bytes) => upload(doc, bytes)));
  assert.deepEqual(outcomes.flatMap(({ reason }) => reason?.code ?? []), ["too-large"]);
  const kept = images[outcomes.findIndex(({ value }) => value)];
  await assertServes(doc, kept);
  await refused(upload(doc, image(100)), "too-large", `${128 * MIB}`);
  await doc.call("asset.delete", { hash: (await upload(doc, kept)).hash });
  await upload(doc, image(100));
});

test("a document has at most 1,024 assets", async (t) => {
  const doc = await startDocument(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 4 });
  t.after(() => agent.destroy());
  const assets = await Promise.all(times(1024, (seed) => upload(doc, image(32, seed), { agent })));
  await refused(upload(doc, image(33)), "too-large", "1024");
  assert.deepEqual((await listed(doc)).map(({ hash }) => hash), assets.map(({ hash }) => hash).sort());
});

test("an answered upload outlasts a kill, and one that is cut short is whole or absent", async (t) => {
  const doc = await startDocument(t);
  const images = times(4, (seed) => image(3 * MIB + seed, seed));
  const uploads = images.map((bytes) => upload(doc, bytes).then(() => bytes));
  const answered = await Promise.any(uploads);
  await doc.server.kill();
  await doc.server.start();
  await assertServes(doc, answered);
  const hashes = (await listed(doc)).map(({ hash }) => hash);
  for (const bytes of images.filter((each) => hashes.includes(hashOf(each)))) await assertServes(doc, bytes);
  assert.deepEqual(fsck(doc.server).problems, []);
});

test("a fork keeps its assets when its source is purged, and the last purge frees their room", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const atlas = image(4 * MIB);
  await upload(doc, atlas);
  await doc.call("fork", { name: "copy" });
  await doc.call("delete");
  await refused(download(doc, hashOf(atlas)), "not-found");
  await doc.call("undelete");
  await assertServes(doc, atlas);
  await purge(doc);
  await doc.call("create");
  await refused(download(doc, hashOf(atlas)), "not-found", hashOf(atlas));
  const copy = new Document(t, server, "copy");
  await assertServes(copy, atlas);
  await purge(copy);
  await upload(doc, image(4 * MIB, 1));
  await server.stop();
  assert.ok(statSync(indexOf(server)).size < 5 * MIB, "the second image has taken the room of the first");
});

test("a backup has the assets, and one that was given another is not overwritten", async (t) => {
  const doc = await startDocument(t);
  const path = join(doc.server.folder, "backup");
  await upload(doc, image(MIB));
  await backUp(doc.server, path);
  await assertServes(await serveCopy(t, path), image(MIB));
  const served = await serve(t, path);
  await upload(served, image(100));
  await served.server.stop();
  await refused(backUp(doc.server, path), "conflict");
});

test("a damaged image is never served or backed up, fsck names it, and an upload mends it", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const [atlas, sound] = [image(MIB), image(100, 1)];
  const { hash } = await upload(doc, atlas);
  await upload(doc, sound);
  await server.stop();
  const index = readFileSync(indexOf(server));
  const offset = index.indexOf(atlas.subarray(500_000, 500_008));
  const pageEnd = offset - (offset % 4096) + 4096;
  index[offset] ^= 255;
  // Without its seal, the page is as unguarded as one in the write-ahead log.
  writeFileSync(indexOf(server), index.fill(0, pageEnd - 8, pageEnd));

  const { status, problems } = fsck(server);
  assert.deepEqual([status, problems.map(({ document }) => document)], [1, ["world"]]);
  assert.match(problems[0].message, new RegExp(`asset ${hash} fails its checksum`));
  await server.start();
  await refused(download(doc, hash), "storage", hash);
  await refused(backUp(server, join(server.folder, "backup")), "storage", hash);
  await assertServes(doc, sound);
  await upload(doc, atlas);
  await assertServes(doc, atlas);
  assert.equal(fsck(server).status, 0);
});

test("voxsync asset puts, gets, lists and deletes", async (t) => {
  const { server } = await startDocument(t);
  const asset = (...args) => voxsync(t, server, ["asset", ...args]);
  const atlas = image(8 * MIB);
  const hash = hashOf(atlas);
  writeFileSync(join(server.folder, "atlas.png"), atlas);
  assert.deepEqual(await asset("put", "world", "atlas.png"), { status: 0, stdout: `${hash}\n`, stderr: "" });
  const { stdout } = await asset("put", "world", "atlas.png", "--json");
  assert.deepEqual(JSON.parse(stdout), { hash, type: "image/png", bytes: 8 * MIB });
  assert.equal((await asset("get", "world", hash, "back.png")).status, 0);
  assert.ok(readFileSync(join(server.folder, "back.png")).equals(atlas));
  assert.equal((await asset("list", "world")).stdout, `${hash}  ${8 * MIB} bytes\n`);
  assert.equal((await asset("delete", "world", hash)).stdout, `deleted asset ${hash}\n`);
  assert.equal((await asset("list", "world")).stdout, "");
});

test("voxsync asset names the cause of a failure", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const { hash } = await upload(doc, image(100));
  const files = { "huge.png": image(8 * MIB + 1), "large.png": image(8 * MIB), "page.svg": "<svg/>", empty: "" };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(server.folder, name), bytes);
  for (const [expected, cause, ...args] of [
    [1, /at most 8388608 bytes/, "put", "world", "huge.png"],
    [1, /must be a PNG/, "put", "world", "page.svg"],
    [1, /must be a PNG/, "put", "world", "empty"],
    [1, /cannot read absent.png: No such file/, "put", "world", "absent.png"],
    [1, /role editor/, "put", "world", "large.png", "--token", server.token({ role: "viewer" })],
    [1, /no asset/, "get", "world", "0".repeat(64), "unwritten.png"],
    [1, /cannot write nowhere\/a.png/, "get", "world", hash, "nowhere/a.png"],
    [2, /bad asset name/, "get", "world", "../info", "unwritten.png"],
    [2, /usage/, "get", "world", hash],
    [2, /usage/, "put", "world"],
  ]) {
    const { status, stdout, stderr } = await voxsync(t, server, ["asset", ...args]);
    assert.match(stderr, cause);
    assert.deepEqual([status, stdout], [expected, ""]);
  }
  assert.ok(!existsSync(join(server.folder, "unwritten.png")));
});

test("the preset classic comes with its atlas", async (t) => {
  const doc = await startBlank(t, { preset: "classic" });
  await doc.server.kill();
  await doc.server.start();
  const { blocks, blocksets: [{ asset, tileSize, cols, rows }] } = await doc.call("info");
  const { body } = await exchange(doc.server, "GET", `/v1/docs/world/assets/${asset}`, { token: doc.server.token() });
  assert.equal(hashOf(body), asset);
  assert.deepEqual([body.readUInt32BE(16), body.readUInt32BE(20)], [cols * tileSize, rows * tileSize]);
  assert.ok(blocks.every(({ defaultTexture: [column, row] }) => column < cols && row < rows));
});
