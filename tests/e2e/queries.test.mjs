// raycast, collide, chunks, conditional submits and the preset, as docs/requests.md has them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells, cellsOf } from "./support/cells.mjs";
import { decodeChunks } from "./support/chunk.mjs";
import {
  ORIGIN, UNDO, WORLD, addLayer, addObject, addObjectLayer, at, box, capture, cube, defineBlock, dot, fill,
  removeLayer, shiftLayer, tally, times,
} from "./support/commands.mjs";
import { Document, WAYS, createDocument, startBlank, startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";
import { SPELLINGS } from "./support/spellings.mjs";

const WATER = 8;

/** Along X: water at 2, a hidden voxel at 3, and stone at 5. */
async function startRow(t, way) {
  const doc = await startDocument(t);
  await doc.submit(defineBlock(WATER, { collidable: false }), dot(2, WATER), dot(5));
  await doc.submit(addLayer("ghost", { options: { visible: false } }), ["ghost", 3, 0, 0, 4, 0]);
  return { doc, caller: await way.open(doc) };
}

for (const way of WAYS) {
  describe(`queries in ${way.name}`, () => {
    test("raycast gives the first collidable cell within reach", async (t) => {
      const { doc, caller } = await startRow(t, way);
      const cast = (params) =>
        caller.call("raycast", { origin: at(0.5, 0.5, 0.5), direction: at(9, 0, 0), maxDistance: 1e6, ...params });
      const stone = { blockId: 1, transform: 0, layerId: "ground", position: at(5, 0, 0) };
      assert.deepEqual(await cast(), { ...stone, normal: at(-1, 0, 0), distance: 4.5 });
      assert.deepEqual(await cast({ origin: at(5.5, 0.5, 0.5) }), { ...stone, normal: ORIGIN, distance: 0 });
      const above = { origin: at(5.5, 1000, 0.5), direction: at(0, -0.25, 0) };
      assert.deepEqual(await cast(above), { ...stone, normal: at(0, 1, 0), distance: 999 });
      assert.equal((await cast({ layerId: "ghost" })).blockId, 4);
      assert.deepEqual((await cast({ any: true })).position, at(2, 0, 0));
      assert.equal(await cast({ maxDistance: 4.4 }), null);
      await refused(cast({ direction: ORIGIN }), "invalid", "direction");
      await doc.submit(dot(5, 0));
      assert.deepEqual([await cast(), (await cast({ revision: 2 })).distance], [null, 4.5]);
    });

    test("collide gives the collidable cells that a box reaches into", async (t) => {
      const { caller } = await startRow(t, way);
      const collide = async (x, more) =>
        cellsOf(await caller.call("collide", { ...box([0.5, 0.9, -0.5], [x, 2, 0.1]), ...more }));
      assertCells(await collide(5), {});
      assertCells(await collide(5.01), { "5,0,0": "1/0" });
      assertCells(await collide(9, { layerId: "ghost" }), { "3,0,0": "4/0" });
    });

    test("ifRevision refuses a submit once the document has moved on", async (t) => {
      const doc = await startDocument(t);
      const caller = await way.open(doc);
      const submit = () => caller.call("submit", { commands: [tally()], ifRevision: 1 });
      assert.deepEqual(await submit(), { revision: 2 });
      await refused(submit(), "conflict");
    });

    test("a dry run tells what would change, or the refusal, and changes nothing", async (t) => {
      const { doc, caller } = await startRow(t, way);
      const dryRun = (...commands) => caller.call("submit", { commands, dryRun: true });
      const before = await doc.call("digest");
      const { revision, changes } = await dryRun(
        fill("ground", box([4, 0, 0], [7, 1, 1]), 1), removeLayer("ghost"), defineBlock(1),
        addObjectLayer("Things"), addObject("Things", "a"),
      );
      assert.equal(revision, 3);
      assert.deepEqual(new Set(changes), new Set([
        { layerId: "ground", change: "changed", cells: 2, ...box([4, 0, 0], [7, 1, 1]) },
        { layerId: "ghost", change: "removed", cells: 1, ...box([3, 0, 0], [4, 1, 1]) },
        { layerName: "Things", change: "added", entries: 1 },
        { list: "blocks", change: "changed", entries: 1 },
      ]));
      assert.deepEqual((await dryRun(tally())).changes, [
        { layerId: "ground", change: "changed", cells: 0, fields: ["position"] },
      ]);
      assert.deepEqual((await dryRun(dot(5))).changes, []);
      await refused(dryRun(addLayer("ghost")), "exists");
      assert.deepEqual(await doc.call("digest"), before);
    });
  });
}

test("of submits that race with the same ifRevision one is applied", async (t) => {
  const doc = await startDocument(t);
  const peers = await Promise.all(times(4, () => doc.join()));
  const outcomes = await Promise.allSettled(peers.map((peer) => peer.submit([tally()], { ifRevision: 1 })));
  const results = outcomes.map(({ value, reason }) => value ?? reason.code);
  assert.deepEqual(results.sort(), [2, "conflict", "conflict", "conflict"]);
});

test("a dry run uses up no seq", async (t) => {
  const doc = await startDocument(t);
  await doc.call("submit", { commands: [dot(0)], clientId: "tool", seq: 1, dryRun: true });
  assert.deepEqual(await doc.call("submit", { commands: [dot(1)], clientId: "tool", seq: 1 }), { revision: 2 });
});

test("chunks are keyed from the layer's position, or the origin for the world and a template", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0), dot(40), shiftLayer("ground", at(-1, 0, 0)), capture("ground", "pair"));
  const places = async (params) =>
    (await doc.chunks(params)).map(({ key, cells }) => [key.x, ...cells.keys()]).sort(([a], [b]) => a - b);
  assert.deepEqual((await doc.call("chunks", { layerId: "ground" })).position, at(-1, 0, 0));
  assert.deepEqual(await places({ layerId: "ground" }), [[0, 0], [2, 8]]);
  assert.deepEqual(await places({ layerId: "ground", ...cube(0, 1) }), [[0, 0]]);
  assert.deepEqual(await places({ templateId: "pair" }), [[0, 0], [2, 8]]);
  assert.deepEqual(await places(), [[-1, 15], [2, 7]]);
  assert.deepEqual(await places({ revision: 1 }), []);
});

for (const spelling of SPELLINGS) {
  test(`the pages of chunks in ${spelling.name} are of one revision, whatever happens between them`, async (t) => {
    const doc = await startDocument(t);
    await doc.submit(new Random().scatter("ground", 150_000, 64));
    const { total } = await doc.call("count");
    const peer = await doc.join({ spelling, area: "none" });
    const meddler = {
      call: (method, params) => peer.call(method, params).finally(() => doc.submit(fill("ground", WORLD, 0))),
    };
    const pages = await doc.pages({ layerId: "ground" }, meddler, "chunks");
    assert.ok(pages.length > 1 && pages.every(({ revision }) => revision === 2));
    const chunks = pages.flatMap((page) => decodeChunks(page.chunks, spelling));
    assert.deepEqual([chunks.length, chunks.reduce((sum, { cells }) => sum + cells.size, 0)], [512, total]);
  });
}

test("the preset classic is revision 1, with its layer, blockset and blocks", async (t) => {
  const doc = await startBlank(t, { preset: "classic" });
  await doc.server.kill();
  await doc.server.start();
  const { revision, layers, blocksets, blocks } = await doc.call("info");
  const ids = (list) => list.map(({ id }) => id);
  assert.deepEqual([revision, ids(layers), ids(blocksets)], [1, ["ground"], ["classic"]]);
  assert.deepEqual(ids(blocks), [...times(36, (index) => index + 1), ...times(75, (index) => index + 64)]);
  assert.ok(blocks.every(({ color, defaultTexture }) => color && defaultTexture));
  assert.deepEqual(blocks.slice(36, 39).map(({ shapeId }) => shapeId), ["slabBottom", "stair", "ramp"]);
  assert.deepEqual([blocks[WATER - 1].collidable, blocks[19].collidable], [false, true]);
  assert.equal(await doc.submit(UNDO), 1);
  await doc.assertMirroredBy(await doc.join());

  const other = new Document(t, doc.server, "other");
  await refused(other.call("create", { preset: "modern" }), "invalid", "preset");
  await refused(other.call("info"), "not-found");
});

test("a heavy command holds up neither reads nor other documents", async (t) => {
  const doc = await startDocument(t);
  const other = await createDocument(t, doc.server, "other");
  const [author, reader, neighbour] = await Promise.all([doc, doc, other].map((each) => each.join({ area: "none" })));
  const heavy = times(8, (index) => fill("ground", cube(0, 400 + index), index + 1, { shape: "ellipsoid" }));
  // The response shows that the server has the frame, and with it the submit.
  author.send([{ type: "request", id: "first", method: "count" }, { type: "submit", seq: 1, commands: heavy }]);
  await author.message("response");
  assert.equal((await reader.call("count")).total, 0);
  assert.equal(await neighbour.submit([dot(0)]), 2);
  assert.equal((await reader.call("info")).revision, 1);
  await author.settle(1);
  assert.equal(await doc.revision(), 2);
});
