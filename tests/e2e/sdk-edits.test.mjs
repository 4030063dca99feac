// The SDK's edits and reads, in Node.js.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { jsonLines, startVoxsync, voxsync } from "./cli/program.mjs";
import { assertAgrees, connect, inProject, optionsFor, record } from "./sdk/support.mjs";
import { assertCells, cellsOf } from "./support/cells.mjs";
import { ORIGIN, WORLD, at, box, cube, dot, fill, nested, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { eventually } from "./support/wait.mjs";

const voxel = (x, blockId = 1, more = {}) => ({ position: at(x, 0, 0), blockId, ...more });
const POST = {
  id: "post",
  palette: [{ block: 17, transform: 0 }],
  chunks: [{ at: [0, 0, 0], cells: [0], runs: [1, 1] }],
};

/** In order, on a document with the layer "ground". */
const CALLS = [
  ["addLayer", "wall", { name: "Wall", properties: { height: 2 } }],
  ["setVoxel", "wall", voxel(0)],
  ["setVoxel", "wall", voxel(0, 2, { flipY: true, merge: true })],
  ["setVoxels", "wall", [voxel(1), voxel(2, 3, { rotation: 1 }), voxel(3)]],
  ["patchVoxels", "wall", { cells: Int32Array.of(0, 1, 0, 4, 0), partners: [0, 5, 16] }],
  ["removeVoxel", "wall", { position: at(1, 0, 0) }],
  ["removeVoxels", "wall", [{ position: at(3, 0, 0) }]],
  ["fill", "ground", { ...cube(-9, 0), blockId: 2, shape: "ellipsoid" }],
  ["copy", "ground", { ...cube(-9, 0), to: at(30, 0, 0), targetLayerId: "wall" }],
  ["updateLayer", "wall", { compositing: "replace" }],
  ["moveLayer", "wall", "1"],
  ["cloneLayer", "wall", "wing", { visible: false }],
  ["setLayerPosition", "wing", at(1, 2, 3)],
  ["translateLayer", "wing", at(0, 1, 0)],
  ["rebaseLayer", "wing", at(5, 5, 5)],
  ["transformLayer", "wing", { rotation: 1, flipX: true }],
  ["mergeLayer", "wing", "ground"],
  ["defineTemplate", POST],
  ["updateTemplate", "post", { name: "Post" }],
  ["captureTemplate", "wall", { templateId: "piece", ...cube(0, 3) }],
  ["placeTemplate", "ground", { templateId: "piece", position: at(0, 40, 0), transform: 1 }],
  ["removeTemplate", "post"],
  ["removeLayer", "wall"],
  ["addObjectLayer", "Spawns"],
  ["addObjectLayer", "Retired", { visible: false }],
  ["updateObjectLayer", "Retired", { visible: true }],
  ["addObject", "Spawns", { id: "start", x: 0.5, y: 2, z: -0.25 }],
  ["updateObject", "Spawns", "start", { y: 3 }],
  ["moveObject", "Spawns", "start", "Retired"],
  ["removeObject", "Retired", "start"],
  ["removeObjectLayer", "Retired"],
  ["addBlockset", { id: "tiles", src: "tiles.png" }],
  ["defineBlock", { id: 1, name: "stone" }],
  ["defineBlock", { id: 2, name: "glass", alphaMode: "blend" }],
  ["moveBlock", 2, 0],
  ["removeBlock", 1],
  ["removeBlockset", "tiles"],
  ["defineMaterialGroup", { id: "metal" }],
  ["removeMaterialGroup", "metal"],
  ["defineBlendGroup", { id: "meadow" }],
  ["removeBlendGroup", "meadow"],
  ["submit", [dot(50), dot(51)]],
];

test("each edit shows at once, as the server then has it", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  for (const [index, [method, ...args]] of CALLS.entries()) {
    const edit = client[method](...args);
    const predicted = client.digest();
    assert.deepEqual(await edit, { revision: 2 + index, leftAlone: 0 }, method);
    assert.equal(predicted, await doc.digest(), method);
    await client.synced();
  }
  const { chunks: [[, , , bytes]] } = await client.request("chunks", { layerId: "ground", ...cube(-1, 0) });
  await client.replaceChunks("ground", [[9, 9, 9, bytes]]);
  assert.equal((await doc.call("count", cube(144, 160))).total, client.count(cube(-16, 0)).total);
  await assertAgrees(client, doc);
  assert.deepEqual(client.info(), await doc.call("info"));
});

test("a client explores generated terrain, and digs where nobody has been", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc, { area: cube(0, 16) });
  await client.updateLayer("ground", { generator: { name: "flat" } });
  const dug = client.removeVoxel("ground", { position: at(100, 3, 0) });
  client.setArea(box([96, 0, 0], [128, 16, 16]));
  await dug;
  await client.synced();
  assert.equal(client.count().total, 2 * 1024 - 1);
  assert.equal(client.digest(), await doc.digest(box([96, 0, 0], [128, 16, 16])));
});

test("a client learns that its area is too wide for its terrain", async (t) => {
  const doc = await startDocument(t);
  const strip = (columns) => box([0, 0, 0], [16 * columns, 16, 16]);
  const client = await connect(t, doc, { area: strip(65) });
  assert.equal(client.status.clipped, false);
  await client.updateLayer("ground", { generator: { name: "flat" } });
  for (const [columns, clipped] of [[64, false], [65, true], [1, false]]) {
    client.setArea(strip(columns));
    await client.synced();
    assert.equal(client.status.clipped, clipped, `${columns} columns`);
  }
});

test("a layer's geometry follows its edits before the server has answered", async (t) => {
  const client = await connect(t, await startDocument(t));
  assert.equal(client.worldBounds("ground"), null);
  client.setVoxels("ground", [voxel(0), voxel(3)]);
  client.setLayerPosition("ground", at(10, 20, -30));
  assert.deepEqual(client.localBounds("ground"), box([0, 0, 0], [4, 1, 1]));
  assert.deepEqual(client.worldBounds("ground"), box([10, 20, -30], [14, 21, -29]));
  assert.deepEqual(client.worldCenter("ground"), at(12, 20.5, -29.5));
  assert.deepEqual(client.localToWorld("ground", at(1, 1, 1)), at(11, 21, -29));
  assert.deepEqual(client.worldToLocal("ground", at(11, 21, -29)), at(1, 1, 1));
  assert.deepEqual(client.layers(), client.info().layers);
  assert.equal(client.status.openEdits, 2);
  assert.throws(() => client.worldBounds("roof"), { name: "VoxsyncError", code: "not-found" });
});

test("local reads give what the server gives", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  client.fill("ground", { ...cube(-20, 20), blockId: 3 });
  client.setVoxels("ground", [-20, 19].map((x) => voxel(x, 9, { merge: true, rotation: 2 })));
  client.captureTemplate("ground", { templateId: "all" });
  client.addObjectLayer("Spawns");
  await client.addObject("Spawns", { id: "start", ...ORIGIN });
  await client.synced();
  assertCells(cellsOf(client.read(WORLD)), await doc.cells());
  assertCells(cellsOf(client.collide(cube(-20, 20))), await doc.cells());
  const ray = { origin: at(0.5, 50, 0.5), direction: at(0, -1, 0), maxDistance: 99 };
  assert.deepEqual(client.raycast(ray), await doc.call("raycast", ray));
  assert.deepEqual(client.count({ templateId: "all" }), { total: 64_000, blocks: [[3, 64_000]] });
  assertCells(cellsOf(client.collide(box([19.5, 19.5, 19.5], [21, 21, 21]))), { "19,19,19": "3/0" });
  for (const source of [undefined, { layerId: "ground" }, { templateId: "all" }]) {
    for (const position of [at(19, 0, 0), at(-1, -1, -1), at(0, 99, 0)]) {
      assert.deepEqual(client.getVoxel(position, source), await doc.call("get", { position, ...source }));
    }
  }
  const { templates, objectLayers } = await doc.call("info");
  assert.deepEqual([client.template("all"), client.objectLayer("Spawns")], [...templates, ...objectLayers]);
  await client.fill("ground", { ...cube(0, 272), blockId: 1 });
  assert.throws(() => client.read(WORLD), { code: "too-large" });
  assert.throws(() => client.collide(cube(0, 102)), { code: "too-large" });
  assert.throws(() => client.read({ ...WORLD, revision: 1 }), { code: "invalid" });
  assert.throws(() => client.getVoxel(ORIGIN, { layerId: "roof" }), { code: "not-found" });
  for (const position of [at(0.5, 0, 0), at(0, 2 ** 26, 0), at(0, 0, 2 ** 32), at("1", 0, 0), {}, undefined]) {
    assert.throws(() => client.getVoxel(position), { code: "invalid", message: /^position/ });
  }
});

test("a transaction is one revision and one undo step, or nothing", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  const position = at(0, 0, 0);
  const { revision } = await client.transaction((edits) => {
    for (; position.x < 3; position.x++) edits.setVoxel("ground", { position, blockId: 1, rotation: 1 });
    assert.throws(() => client.transaction(() => {
      client.setVoxel("ground", voxel(8));
      throw new Error("inner");
    }), /inner/);
    client.transaction(() => client.setVoxel("ground", voxel(4)));
  });
  assert.equal(revision, 2);
  assertCells(await doc.cells(), { "0,0,0": "1/1", "1,0,0": "1/1", "2,0,0": "1/1", "4,0,0": "1/0" });
  assert.throws(() => client.transaction(async () => void client.setVoxel("ground", voxel(9))), /must not be async/);
  await assert.rejects(client.submit([dot(9), ["roof", 0, 0, 0, 1, 0]]), { code: "not-found" });
  assert.equal((await client.transaction(() => {})).revision, 2);
  await client.undo();
  assert.equal(client.count().total, 0);
  await client.redo();
  assert.equal(client.count().total, 4);
});

test("reads in a transaction see its edits so far, and none that were called off", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  const calledOff = (x, total) => assert.throws(() => client.transaction(() => {
    client.setVoxel("ground", voxel(x));
    assert.equal(client.count().total, total);
    throw new Error("called off");
  }), /called off/);
  client.setVoxel("ground", voxel(0));
  calledOff(1, 2);
  await client.transaction(() => {
    client.addLayer("tower");
    for (let floor = 0; floor < 3; floor++) {
      client.setVoxel("tower", { position: at(9, client.worldBounds("tower")?.max.y ?? 0, 0), blockId: 2 });
    }
    calledOff(2, 5);
    client.translateLayer("tower", at(1, 0, 0));
    assert.deepEqual([client.count().total, client.localToWorld("tower", ORIGIN)], [4, at(1, 0, 0)]);
  });
  assertCells(await doc.cells(), { "0,0,0": "1/0", "10,0,0": "2/0", "10,1,0": "2/0", "10,2,0": "2/0" });
  await assertAgrees(client, doc);
});

test("a stroke undoes as one step, and spares what others have changed", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  const [first, second] = [client.stroke(), client.stroke()];
  for (const x of [0, 1]) await first.setVoxel("ground", voxel(x));
  for (const x of [2, 3, 4]) await second.setVoxel("ground", voxel(x));
  await doc.submit(dot(4, 7));
  assert.equal((await client.undo()).leftAlone, 1);
  assertCells(cellsOf(client.read(WORLD)), { "0,0,0": "1/0", "1,0,0": "1/0", "4,0,0": "7/0" });
});

test("a rejected edit is taken back and handed over, and can be tried elsewhere", async (t) => {
  const doc = await startDocument(t);
  const viewer = await connect(t, doc, { token: doc.server.token({ role: "viewer" }) });
  const [rejected, changes] = [record(viewer, "rejected"), record(viewer, "changes")];
  viewer.setVoxel("ground", voxel(-1, 5));
  assert.equal(viewer.getVoxel(at(-1, 0, 0)).blockId, 5);
  await viewer.settled();
  assert.equal(viewer.getVoxel(at(-1, 0, 0)), null);
  const change = { layerId: "ground", change: "changed", fields: false, chunks: [[-1, 0, 0]] };
  assert.deepEqual(changes, [[change], [change]]);
  assert.deepEqual(rejected.map(({ error, restored }) => [error.code, restored]), [["forbidden", false]]);
  await (await connect(t, doc)).submit(rejected[0].commands);
  assertCells(await doc.cells(), { "-1,0,0": "5/0" });
});

test("a rejection that nobody handles is not silent, and a listener's error stops nothing else", async (t) => {
  const doc = await startDocument(t);
  const run = (code) => spawnSync(process.execPath, ["--input-type=module", "--eval", `
    import { connect } from "voxsync";
    const doc = await connect(${JSON.stringify(optionsFor(doc))});
    ${code}
    await doc.close();`], { cwd: inProject("clients/examples"), encoding: "utf8" });
  const unheard = run(`doc.removeLayer("roof");`);
  assert.equal(unheard.status, 1);
  assert.match(unheard.stderr, /VoxsyncError: .*"roof"/);
  const heard = run(`
    process.on("uncaughtException", ({ message }) => console.log(message));
    doc.on("rejected", () => { throw new Error("thrown"); });
    doc.on("rejected", ({ error }) => console.log(error.code));
    doc.removeLayer("roof");
    doc.addLayer("roof");`);
  assert.deepEqual([heard.status, heard.stdout, await doc.revision()], [0, "not-found\nthrown\n", 2]);
});

test("changes name the layers, chunks, objects and lists", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  client.addObjectLayer("Spawns");
  const changes = record(client, "changes");
  await client.transaction(() => {
    client.addLayer("roof");
    client.setVoxel("roof", voxel(40));
    client.translateLayer("ground", at(1, 0, 0));
    client.addObject("Spawns", { id: "start", ...ORIGIN });
    client.defineBlock({ id: 1 });
  });
  assert.deepEqual(changes[0], [
    { layerId: "ground", change: "changed", fields: true, chunks: [] },
    { layerId: "roof", change: "added", fields: true, chunks: [[2, 0, 0]] },
    { layerName: "Spawns", change: "changed", fields: false, objects: ["start"] },
    { list: "blocks", change: "changed" },
  ]);
});

test("any JSON value comes back as it was, and what is none is refused at once", async (t) => {
  const doc = await startDocument(t);
  const [writer, reader] = [await connect(t, doc), await connect(t, doc)];
  const properties = {
    ...JSON.parse('{"__proto__": {"isAdmin": true}}'),
    numbers: [0, -1, 2 ** 31, -(2 ** 31) - 1, 2 ** 53 - 1, 1 - 2 ** 53, 0.1, -1e300],
    texts: ["", "\uFEFFé", "Ã©", "é", "a\0b", "🧱".repeat(40), "x".repeat(33)],
    others: [null, true, false, {}, [], nested(20)],
    keys: Object.fromEntries(times(3000, (index) => [`k${index}`, index])),
  };
  await writer.updateLayer("ground", { properties: { ...properties, absent: undefined } });
  await reader.request("digest");
  assert.deepEqual(reader.layer("ground").properties, properties);
  const cyclic = {};
  cyclic.self = cyclic;
  const halves = ["\uD83E", `${"x".repeat(99)}\uDDF1`];
  for (const value of [...halves, NaN, Infinity, 1n, () => {}, new Map(), new Date(), cyclic]) {
    assert.throws(() => writer.updateLayer("ground", { properties: { value } }), /cannot be sent/);
  }
  await assert.rejects(writer.addLayer("x".repeat(17 << 20)), { code: "too-large" });
  await assert.rejects(writer.setVoxel("ground", voxel(0, 0)), { code: "invalid" });
  await assertAgrees(writer, doc);
});

test("the SDK and the C client see each other's edits", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  const revisions = record(client, "revision");
  const watcher = startVoxsync(t, doc.server, ["watch", "world"]);
  await watcher.said(/revision 1/);
  const input = jsonLines([fill("ground", cube(0, 40), 2), ...times(200, (x) => dot(x % 50, 3))]);
  const submitting = voxsync(t, doc.server, ["submit", "world"], { input });
  for (let x = 0; x < 200; x++) await client.setVoxel("ground", voxel(x % 50, 4 + x));
  assert.equal((await submitting).status, 0);
  await assertAgrees(client, doc);
  await eventually(() => watcher.values.length === client.revision - 1, "the watcher");
  const essence = ({ revision, commands }) => ({ revision, commands });
  assert.deepEqual(revisions.map(essence), watcher.values.map(essence));
});
