// Each request, in each of the four ways to send it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells, cellsOf } from "./support/cells.mjs";
import {
  WORLD, addLayer, at, box, cube, dot, fill, removeLayer, setVoxel, shiftLayer, tally, times, updateLayer,
} from "./support/commands.mjs";
import { WAYS, startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { regionFiles } from "./support/regions.mjs";

/** At revision 2: "ground", a moved "sky" that covers one of its cells, and a hidden layer on top. */
const SCENE = [
  ["ground", 0, 0, 0, 1, 0, 1, 0, 0, 2, 3, -20, 4, 7, 5, 0],
  setVoxel("ground", at(-20, 4, 7), 4, { merge: true, rotation: 1 }),
  addLayer("sky"),
  shiftLayer("sky", at(3, 10, -1)),
  ["sky", 1, 0, 0, 7, 0, 2, 3, 5, 1, 0],
  addLayer("hidden", { options: { visible: false } }),
  ["hidden", 0, 0, 0, 9, 0],
];
const SCENE_WORLD = { "0,0,0": "1/0", "1,0,0": "7/0", "-20,4,7": "4/1+5/0", "2,3,5": "1/0" };

for (const way of WAYS) {
  async function startScene(t) {
    const doc = await startDocument(t);
    await doc.submit(...SCENE);
    const caller = await way.open(doc);
    return { doc, call: (method, params) => caller.call(method, params) };
  }

  describe(`requests as ${way.name}`, () => {
    test("create refuses a document that is there, and leaves it alone", async (t) => {
      const { doc, call } = await startScene(t);
      await refused(call("create"), "exists");
      assertCells(await doc.cells(), SCENE_WORLD);
    });

    test("submit gives the revision, and with ifRevision applies only at that one", async (t) => {
      const { call } = await startScene(t);
      assert.deepEqual(await call("submit", { commands: [dot(5)] }), { revision: 3 });
      assert.deepEqual(await call("submit", { commands: [dot(5)] }), { revision: 3 });
      await refused(call("submit", { commands: [dot(6)], ifRevision: 2 }), "conflict");
      assert.deepEqual(await call("submit", { commands: [dot(6)], ifRevision: 3 }), { revision: 4 });
    });

    test("info lists the layers from the bottom up, with their counts and bounds", async (t) => {
      const { doc, call } = await startScene(t);
      await doc.submit(addLayer("empty"), shiftLayer("empty", at(1, 2, 3)));
      const { layers, ...rest } = await call("info");
      const lists = {
        objectLayers: [], templates: [], blocks: [], blocksets: [], materialGroups: [], blendGroups: [],
        protections: [],
      };
      assert.deepEqual(rest, { name: "world", revision: 3, ...lists });
      assert.deepEqual(
        layers.map(({ id, order, voxelCount }) => [id, order, voxelCount]),
        [["ground", 0, 3], ["sky", 1, 2], ["hidden", 2, 1], ["empty", 3, 0]],
      );
      const places = ({ localBounds, worldBounds, worldCenter }) => [localBounds, worldBounds, worldCenter];
      assert.deepEqual(places(layers[1]), [box([-2, -10, 1], [0, -6, 7]), box([1, 0, 0], [3, 4, 6]), at(2, 2, 3)]);
      assert.deepEqual(layers[0].worldCenter, at(-9, 2.5, 4));
      assert.deepEqual(places(layers[3]), [null, null, at(1, 2, 3)]);
    });

    test("get gives the highest visible voxel, or that of one layer", async (t) => {
      const { call } = await startScene(t);
      const get = (position, layerId) => call("get", { position, layerId });
      assert.deepEqual(await get(at(1, 0, 0)), { blockId: 7, transform: 0, layerId: "sky" });
      assert.deepEqual(await get(at(1, 0, 0), "ground"), { blockId: 2, transform: 3, layerId: "ground" });
      assert.deepEqual(await get(at(0, 0, 0)), { blockId: 1, transform: 0, layerId: "ground" });
      assert.deepEqual(await get(at(0, 0, 0), "hidden"), { blockId: 9, transform: 0, layerId: "hidden" });
      const partner = { blockId: 5, transform: 0 };
      assert.deepEqual(await get(at(-20, 4, 7)), { blockId: 4, transform: 1, layerId: "ground", partner });
      assert.equal(await get(at(0, 1, 0)), null);
    });

    test("read gives the cells in its box, of the world or of one layer", async (t) => {
      const { call } = await startScene(t);
      const world = await call("read", WORLD);
      assert.equal(world.revision, 2);
      assertCells(cellsOf(world), SCENE_WORLD);
      assertCells(cellsOf(await call("read", box([1, 0, 0], [3, 4, 5]))), { "1,0,0": "7/0" });
      assertCells(cellsOf(await call("read", { ...WORLD, layerId: "hidden" })), { "0,0,0": "9/0" });
    });

    test("a large read comes in pages of one revision, each with its own partners", async (t) => {
      const { doc, call } = await startScene(t);
      const merges = times(80, (i) => setVoxel("ground", at(i - 40, 20, 0), 6, { merge: true }));
      const revision = await doc.submit(fill("ground", box([-40, 10, -32], [40, 40, 32]), 3), ...merges);
      const expected = (await doc.join()).mirror.world();
      const editingCaller = {
        call: (method, params) => call(method, params).finally(() => doc.submit(tally())),
      };
      const pages = await doc.pages({}, editingCaller);
      assert.ok(pages.length > 1);
      assert.deepEqual([...new Set(pages.map((page) => page.revision))], [revision]);
      assertCells(cellsOf(...pages), expected);
    });

    test("count counts what shows, by block id, and a merged cell under its first voxel", async (t) => {
      const { call } = await startScene(t);
      assert.deepEqual(await call("count"), { total: 4, blocks: [[1, 2], [4, 1], [7, 1]] });
      assert.deepEqual(await call("count", { layerId: "ground" }), { total: 3, blocks: [[1, 1], [2, 1], [4, 1]] });
      assert.deepEqual(await call("count", cube(0, 2)), { total: 2, blocks: [[1, 1], [7, 1]] });
      assert.deepEqual(await call("count", cube(50, 60)), { total: 0, blocks: [] });
    });

    test("digest follows the content, and with a box only the chunks that the box touches", async (t) => {
      const { doc, call } = await startScene(t);
      const [whole, part] = [await call("digest"), await call("digest", cube(0, 1))];
      assert.deepEqual(whole, { revision: 2, digest: (await doc.call("digest")).digest });
      await doc.submit(dot(16));
      assert.notEqual((await call("digest")).digest, whole.digest);
      assert.equal((await call("digest", cube(0, 1))).digest, part.digest);
      await doc.submit(dot(16, 0));
      assert.deepEqual(await call("digest"), { revision: 4, digest: whole.digest });
      await doc.submit(dot(15));
      assert.notEqual((await call("digest", cube(0, 1))).digest, part.digest);
    });

    test("checkpoint answers once the revision is in the region files", async (t) => {
      const { doc, call } = await startScene(t);
      assert.deepEqual(await call("checkpoint"), { revision: 2 });
      assert.notDeepEqual(regionFiles(doc.server), []);
      assert.deepEqual(await call("checkpoint"), { revision: 2 });
    });

    test("each read can look at a past revision", async (t) => {
      const { doc, call } = await startScene(t);
      const reads = [["info", {}], ["get", { position: at(1, 0, 0) }], ["read", cube(1, 9)], ["count"], ["digest"]];
      const readAll = (more) => Promise.all(reads.map(([method, params]) => call(method, { ...params, ...more })));
      const then = await readAll();
      await doc.submit(removeLayer("sky"), fill("ground", cube(0, 4), 8), updateLayer("hidden", { visible: true }));
      assert.deepEqual(await readAll({ revision: 2 }), then);
      assert.deepEqual((await call("info", { revision: 0 })).layers, []);
      await refused(call("count", { revision: 4 }), "not-found", "revision");
    });

    test("a bad request is refused with its cause, and the next one works", async (t) => {
      const { call } = await startScene(t);
      await refused(call("levitate"), "not-found", "levitate");
      await refused(call("get"), "invalid", "position");
      await refused(call("get", { position: at(0, 0.5, 0) }), "invalid", "position.y");
      await refused(call("get", { position: at(0, 0, 0), layerId: "moon" }), "not-found", "moon");
      await refused(call("read", { min: at(0, 0, 0) }), "invalid", "max");
      await refused(call("read", cube(1, 0)), "invalid", "max");
      await refused(call("read", { ...WORLD, cursor: "onwards" }), "invalid", "cursor");
      await refused(call("count", { revision: -1 }), "invalid", "revision");
      await refused(call("submit", {}), "invalid", "commands");
      await refused(call("info", [1]), "invalid");
      assert.equal((await call("info", { revision: null, unknown: 1 })).revision, 2);
    });
  });
}
