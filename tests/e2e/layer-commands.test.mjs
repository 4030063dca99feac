// The layer commands: their effect, and the form in which peers get them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import {
  EDGE, addLayer, at, command, dot, removeLayer, shiftLayer, tally, updateLayer,
} from "./support/commands.mjs";
import { refused } from "./support/refusal.mjs";
import { SPELLINGS } from "./support/spellings.mjs";
import { startWatched } from "./support/watched.mjs";

const DEFAULTS = { visible: true, compositing: "composite", properties: {} };

const layerField = async (doc, field) => (await doc.call("info")).layers.map((layer) => layer[field]);

for (const spelling of SPELLINGS) {
  describe(`layer commands in ${spelling.name}`, () => {
    test("added puts a layer on top, and goes out with its rank, handle and all options", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const applied = await apply(addLayer("sky", { name: "Sky" }));
      const [below, rank] = await layerField(doc, "rank");
      assert.deepEqual(applied, [command("added", "sky", { name: "Sky", rank, handle: 2, options: DEFAULTS })]);
      assert.match(rank, /^[0-9A-Za-z]*[1-9A-Za-z]$/);
      assert.ok(below < rank);
    });

    test("added keeps the rank and the options that it is given", async (t) => {
      const { apply } = await startWatched(t, spelling);
      const properties = { text: "雲 \"☁\"\n", list: [1, -2.5, null, true, 2 ** 40], map: { "": {} } };
      const metadata = { name: "Sky", rank: "01", options: { visible: false, compositing: "replace", properties } };
      assert.deepEqual(await apply(addLayer("sky", metadata)), [addLayer("sky", { ...metadata, handle: 2 })]);
    });

    test("a taken name gets the first free suffix", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const twin = (id) => addLayer(id, { name: "ground" });
      const added = await apply(twin("a"), twin("b"), removeLayer("a"), twin("c"));
      assert.equal(added.at(-1).metadata.name, "ground (1)");
      assert.deepEqual(await layerField(doc, "name"), ["ground", "ground (2)", "ground (1)"]);
      const [, renamed] = await apply(addLayer("d"), updateLayer("d", { name: "ground" }));
      assert.equal(renamed.metadata.options.name, "ground (3)");
    });

    test("removed takes the voxels along, and the handle is never used again", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(0));
      const [{ action, layerId }] = await apply(removeLayer("ground"));
      assert.deepEqual({ action, layerId }, removeLayer("ground"));
      const [added] = await apply(addLayer("ground"));
      assert.equal(added.metadata.handle, 2);
      assertCells(await doc.cells(), {});
      await refused(doc.submit([1, 0, 0, 0, 1, 0]), "not-found");
    });

    test("updated goes out with all options, and replaces the properties whole", async (t) => {
      const { apply } = await startWatched(t, spelling);
      const first = { name: "Soil", compositing: "replace", properties: { a: 1, b: 2 } };
      assert.deepEqual(await apply(updateLayer("ground", first)), [updateLayer("ground", { ...DEFAULTS, ...first })]);
      const second = { visible: false, properties: { c: 3 } };
      assert.deepEqual(await apply(updateLayer("ground", second)), [updateLayer("ground", { ...first, ...second })]);
    });

    test("layer-moved sorts layers by rank, bytewise, and then by id", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(addLayer("z", { rank: "a" }), addLayer("a", { rank: "a" }), addLayer("capital", { rank: "Z" }));
      const move = command("layer-moved", "ground", { rank: "a" });
      assert.deepEqual(await apply(move), [move]);
      assert.deepEqual(await layerField(doc, "id"), ["capital", "a", "ground", "z"]);
    });

    test("position-updated moves the content, and goes out with the position", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const moveTo = (position) => command("position-updated", "ground", { position });
      await apply(dot(1, 7));
      const moved = (from, position) => command("position-updated", "ground", { handle: 1, from, position });
      assert.deepEqual(await apply(moveTo(at(5, -3, 100))), [moved(at(0, 0, 0), at(5, -3, 100))]);
      assert.deepEqual(await apply(shiftLayer("ground", at(-7, 1, 0))), [moved(at(5, -3, 100), at(-2, -2, 100))]);
      assertCells(await doc.cells(), { "-1,-2,100": "7/0" });
    });

    test("a moved layer is still edited in world space", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(shiftLayer("ground", at(5, -3, 100)));
      assert.deepEqual(await apply(dot(0, 7)), [[1, 0, 0, 0, 7, 0]]);
      assertCells(await doc.cells(), { "0,0,0": "7/0" });
      await doc.assertMirroredBy(await doc.join({ spelling }));
    });

    test("a layer moves up to the edge of the world and no further", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(EDGE - 2), tally());
      await refused(apply(tally()), "invalid", "commands[0]");
      assertCells(await doc.cells(), { [`${EDGE - 1},0,0`]: "1/0" });
    });

    test("layer commands that change nothing make no revision", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const [rank] = await layerField(doc, "rank");
      const idle = [
        updateLayer("ground", { name: "ground", ...DEFAULTS }),
        command("layer-moved", "ground", { rank }),
        shiftLayer("ground", at(0, 0, 0)),
      ];
      assert.deepEqual(await apply(...idle), []);
      assert.equal(await doc.revision(), 1);
    });
  });
}
