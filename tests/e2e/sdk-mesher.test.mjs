// The mesher through the SDK. tests/unit/ holds its rules.
import assert from "node:assert/strict";
import { test } from "node:test";
import { loadMesher } from "../../clients/js/dist/node.js";
import { connect } from "./sdk/support.mjs";
import { addLayer, at, cube, dot, fill, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";

/** Meshes what is dirty into the Map `shown`, and gives that. */
function update(mesher, shown = new Map()) {
  for (const chunk of mesher.dirty()) {
    const mesh = mesher.mesh(chunk);
    if (mesh) shown.set(chunk.id, { ...mesh, origin: undefined });
    else shown.delete(chunk.id);
  }
  return shown;
}

const vectors = (array, size) =>
  times(array.length / size, (index) => [...array.slice(size * index, size * (index + 1))]);
const distinct = (array, size) => [...new Set(vectors(array, size).map(String))].sort();

test("a voxel gives an array for each attribute, and a batch for each material", async (t) => {
  const client = await connect(t, await startDocument(t));
  client.defineBlock({ id: 1, color: "#102030", defaultTexture: [3, 5] });
  client.defineBlock({ id: 2, alphaMode: "mask", alphaCutoff: 0.5, materialGroup: "leaves" });
  client.setLayerPosition("ground", at(100, 0, 0));
  client.setVoxel("ground", { position: at(99, 2, 3), blockId: 1 });
  const mesher = client.mesher();
  const [chunk] = mesher.dirty();
  assert.deepEqual([chunk.handle, chunk.key], [1, [-1, 0, 0]]);
  const mesh = mesher.mesh(chunk);
  assert.deepEqual([mesh.origin, mesh.indices.length, Math.max(...mesh.indices)], [at(84, 0, 0), 36, 23]);
  const corners = times(8, (n) => `${15 + (n >> 2)},${2 + ((n >> 1) & 1)},${3 + (n & 1)}`);
  assert.deepEqual(distinct(mesh.positions, 3), corners);
  assert.deepEqual(distinct(mesh.normals, 3), ["-127,0,0", "0,-127,0", "0,0,-127", "0,0,127", "0,127,0", "127,0,0"]);
  assert.deepEqual(distinct(mesh.uvs, 2), ["0,0", "0,1", "1,0", "1,1"]);
  assert.deepEqual([distinct(mesh.tiles, 2), distinct(mesh.colors, 4)], [["3,5"], ["16,32,48,255"]]);
  assert.deepEqual(mesh.occlusion, new Uint8Array(24));

  client.setVoxel("ground", { position: at(90, 2, 3), blockId: 2 });
  assert.deepEqual(mesher.mesh(chunk), mesh);
  assert.deepEqual(mesher.dirty(), [chunk]);
  const batchOf = (mode) => mesher.mesh(chunk).batches.find(({ material }) => material.alphaMode === mode);
  const [stone, leaves] = [batchOf("opaque"), batchOf("mask")];
  assert.equal(stone.material, mesh.batches[0].material);
  assert.deepEqual([stone.start + leaves.start, leaves.count, leaves.vertexCount], [36, 36, 24]);
  assert.deepEqual(leaves.material, {
    alphaMode: "mask", alphaCutoff: 0.5, doubleSided: true, materialGroup: "leaves", blendGroup: null,
    textured: false, blocksetId: null, blocksetSlot: 0, tileTexels: 0,
  });
  for (const key of [[9, 9, 9], [2 ** 31 - 1, -(2 ** 31), 0]]) assert.equal(mesher.mesh({ handle: 1, key }), null);
  mesher.dispose();
  assert.throws(() => mesher.dirty(), { code: "invalid" });
});

test("greedy joins faces, and occlusion shades corners", async (t) => {
  const client = await connect(t, await startDocument(t));
  const meshOf = (options) => [...update(client.mesher(options)).values()][0];
  client.fill("ground", { ...cube(0, 4), blockId: 1 });
  assert.deepEqual([meshOf({}).indices.length, meshOf({ greedy: true }).indices.length], [16 * 36, 36]);
  client.setVoxel("ground", { position: at(1, 4, 1), blockId: 1 });
  assert.ok(meshOf({ occlusion: true }).occlusion.includes(85));
});

test("meshing what is dirty keeps up with everybody's edits", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  const mesher = client.mesher();
  const shown = new Map();
  const assertKeepsUp = () => assert.deepEqual(update(mesher, shown), update(client.mesher()));
  await doc.submit(fill("ground", cube(0, 32), 1));
  await client.request("digest");
  assertKeepsUp();
  client.removeVoxel("ground", { position: at(15, 5, 5) });
  assert.deepEqual(mesher.dirty().map(({ key }) => String(key)).sort(), ["0,0,0", "1,0,0"]);
  await client.undo();

  // Another peer takes the handle that this client expects for its own layer.
  await doc.server.stop();
  client.submit([addLayer("mine"), fill("mine", cube(30, 36), 2)]);
  assertKeepsUp();
  const { port } = doc.server;
  await doc.server.start();
  await doc.submit(addLayer("theirs"), fill("theirs", cube(-5, 2), 3), dot(0, 4));
  doc.server.port = port;
  await doc.server.restart({ samePort: true });
  await client.settled();
  assert.equal(client.layer("mine").handle, 3);
  assertKeepsUp();
  client.updateLayer("ground", { visible: false });
  assertKeepsUp();
  assert.equal(shown.size, 16);
});

test("a job meshes elsewhere to the same bytes, and holds only what is near", async (t) => {
  const client = await connect(t, await startDocument(t));
  const options = { greedy: true, occlusion: true };
  client.defineBlock({ id: 1, color: "#102030" });
  client.defineBlock({ id: 2, shapeId: "ramp", alphaMode: "blend", defaultTexture: [1, 2] });
  client.fill("ground", { ...cube(-20, 60), blockId: 1, shape: "ellipsoid", hollow: true });
  client.addLayer("over", { compositing: "replace" });
  client.setLayerPosition("over", at(3, -5, 7));
  client.fill("over", { ...cube(-20, 10), blockId: 2 });
  const [mesher, elsewhere] = [client.mesher(options), await loadMesher(options)];
  const chunks = mesher.dirty();
  await client.removeLayer("over");
  for (const chunk of chunks) {
    assert.deepEqual(elsewhere.unpack(mesher.pack([chunk])), [chunk]);
    assert.deepEqual(elsewhere.mesh(chunk), mesher.mesh(chunk));
  }
  assert.ok(chunks.length > 50 && mesher.pack([chunks[0]]).length < mesher.pack(chunks).length / 3);
  const [gone] = elsewhere.unpack(mesher.pack([{ handle: 9, key: [0, 0, 0] }]));
  assert.equal(elsewhere.mesh(gone), null);
  for (const job of [Uint8Array.of(1, 2), mesher.pack(chunks).slice(0, -1), "text"]) {
    assert.throws(() => elsewhere.unpack(job), { code: "invalid", message: /^job/ });
  }
});

test("roofs are the highest cells that block light", async (t) => {
  const client = await connect(t, await startDocument(t));
  client.defineBlock({ id: 2, alphaMode: "blend" });
  client.defineBlock({ id: 3, alphaMode: "blend", blocksLight: true });
  client.defineBlock({ id: 4, blocksLight: false });
  client.patchVoxels("ground", { cells: [1, 2, 3, 4].flatMap((id) => [id, 0, 2, 1, 0, id, 15, 2, id, 0]) });
  const mesher = client.mesher();
  const roofs = () => [...mesher.mesh(mesher.dirty()[0]).roofs.slice(32, 38)];
  assert.deepEqual(roofs(), [0, 16, 1, 16, 1, 0]);
  await client.defineBlock({ id: 4 });
  assert.deepEqual(roofs(), [0, 16, 1, 16, 16, 0]);
});

test("a mesher of only a box or a template shows that alone, with its cut sides", async (t) => {
  const client = await connect(t, await startDocument(t));
  client.fill("ground", { ...cube(0, 40), blockId: 1 });
  await client.captureTemplate("ground", { templateId: "brick", ...cube(5, 8) });
  const cornersOf = (only) => {
    const mesher = client.mesher({ greedy: true, only });
    return mesher.dirty().map((chunk) => mesher.mesh(chunk))
      .map(({ origin, positions }) => [origin.x, positions.length / 3, distinct(positions, 1)]);
  };
  assert.deepEqual(cornersOf(cube(18, 20)), [[16, 24, ["2", "4"]]]);
  assert.deepEqual(cornersOf({ templateId: "brick" }), [[0, 24, ["0", "3"]]]);
  assert.throws(() => cornersOf({ templateId: "missing" }), { code: "not-found" });
});
