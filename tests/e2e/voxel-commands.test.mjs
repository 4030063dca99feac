// The voxel commands: their effect, and the form in which peers get them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells, cellsOf } from "./support/cells.mjs";
import {
  EDGE, MAX_BLOCK_ID, addLayer, at, box, command, cube, dot, fill, setVoxel, times,
} from "./support/commands.mjs";
import { refused } from "./support/refusal.mjs";
import { SPELLINGS } from "./support/spellings.mjs";
import { startWatched } from "./support/watched.mjs";

const ORIGIN = at(0, 0, 0);

const merge = (blockId, position = ORIGIN) => setVoxel("ground", position, blockId, { merge: true });

/** Asserts that one shorthand for "ground" went out, with these cells in any order. */
function assertShorthand(applied, expected) {
  assert.equal(applied.length, 1);
  const [handle, ...cells] = applied[0];
  assert.equal(handle, 1);
  assertCells(cellsOf({ cells }), expected);
}

for (const spelling of SPELLINGS) {
  describe(`voxel commands in ${spelling.name}`, () => {
    test("voxel-set packs rotation and flips into the transform", async (t) => {
      const { apply } = await startWatched(t, spelling);
      for (const [fields, transform] of [
        [{}, 0],
        [{ rotation: 1 }, 1],
        [{ rotation: 6 }, 2],
        [{ rotation: -1 }, 3],
        [{ flipX: true }, 4],
        [{ flipZ: true }, 8],
        [{ flipY: true, flipX: false }, 16],
        [{ rotation: 3, flipX: true, flipY: true, flipZ: true }, 31],
      ]) {
        assert.deepEqual(await apply(setVoxel("ground", at(-1, 2, -3), 7, fields)), [[1, -1, 2, -3, 7, transform]]);
      }
    });

    test("a merge puts the smaller voxel first, and goes out as voxels-patched", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(0, 9));
      const patched = command("voxels-patched", "ground", { cells: [0, 0, 0, 4, 0], partners: [0, 9, 0] });
      assert.deepEqual(await apply(merge(4)), [patched]);
      assertCells(await doc.cells(), { "0,0,0": "4/0+9/0" });
      await doc.assertMirroredBy(await doc.join({ spelling }));
    });

    test("a merge needs a different, unmerged voxel, and otherwise replaces the cell", async (t) => {
      const { apply } = await startWatched(t, spelling);
      assertShorthand(await apply(merge(4)), { "0,0,0": "4/0" });
      assert.deepEqual(await apply(merge(4)), []);
      await apply(merge(5));
      assertShorthand(await apply(merge(6)), { "0,0,0": "6/0" });
    });

    test("voxel-removed removes a merged cell as one", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(0, 9), merge(4), dot(1));
      assertShorthand(await apply(command("voxel-removed", "ground", { position: ORIGIN })), { "0,0,0": "0/0" });
      assertCells(await doc.cells(), { "1,0,0": "1/0" });
    });

    test("voxels-set applies its entries in order", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const entries = [
        { position: ORIGIN, blockId: 1 },
        { position: at(16, 0, 0), blockId: 2, rotation: 1 },
        { position: ORIGIN, blockId: 3 },
        { position: ORIGIN, blockId: 4, flipX: true, merge: true },
      ];
      await apply(command("voxels-set", "ground", { entries }));
      assertCells(await doc.cells(), { "0,0,0": "3/0+4/4", "16,0,0": "2/1" });
    });

    test("voxels-removed goes out with only the cells that held something", async (t) => {
      const { apply } = await startWatched(t, spelling);
      await apply(dot(0), dot(1), dot(-1));
      const entries = [-1, 1, 2].map((x) => ({ position: at(x, 0, 0) }));
      const applied = await apply(command("voxels-removed", "ground", { entries }));
      assertShorthand(applied, { "-1,0,0": "0/0", "1,0,0": "0/0" });
    });

    test("voxels-patched sets, merges and removes cells", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(0));
      const cells = [0, 0, 0, 0, 0, 1, 0, 0, 8, 3, 2, 0, 0, 5, 0];
      await apply(command("voxels-patched", "ground", { cells, partners: [1, 8, 2] }));
      assertCells(await doc.cells(), { "1,0,0": "8/2+8/3", "2,0,0": "5/0" });
    });

    test("the shorthand names its layer by id or handle, and goes out with the cells that changed", async (t) => {
      const { apply } = await startWatched(t, spelling);
      assertShorthand(await apply(["ground", 0, 1, 0, 17, 0, 0, 2, 0, 17, 5]), { "0,1,0": "17/0", "0,2,0": "17/5" });
      assertShorthand(await apply([1, 0, 1, 0, 17, 0, 0, 2, 0, 18, 0]), { "0,2,0": "18/0" });
    });

    test("the corners of the world hold the largest voxel", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const corners = [-EDGE, EDGE - 1];
      await apply(["ground", ...corners.flatMap((end) => [end, end, end, MAX_BLOCK_ID, 31])]);
      assertCells(await doc.cells(), new Map(corners.map((end) => [`${end},${end},${end}`, `${MAX_BLOCK_ID}/31`])));
      await doc.assertMirroredBy(await doc.join({ spelling }));
    });

    test("box-filled fills from min to just below max, and goes out with the same fields", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const filled = fill("ground", box([-17, -1, -16], [17, 16, 16]), 2, { transform: 5 });
      assert.deepEqual(await apply(filled), [filled]);
      assert.deepEqual(await doc.call("count"), { total: 34 * 17 * 32, blocks: [[2, 34 * 17 * 32]] });
      await apply(fill("ground", box([-17, -1, -16], [17, 16, 15]), 0));
      assertCells(await doc.cells(box([16, 15, 0], [99, 99, 99])), { "16,15,15": "2/5" });
    });

    test("box-filled replaces only the listed blocks, a merged cell by its first voxel", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(0, 1), dot(1, 2), dot(2, 2), merge(1, at(2, 0, 0)), dot(3, 2), merge(3, at(3, 0, 0)));
      const filled = fill("ground", box([0, 0, 0], [5, 1, 1]), 9, { transform: 0, only: [0, 2] });
      assert.deepEqual(await apply(filled), [filled]);
      const row = ["1/0", "9/0", "1/0+2/0", "9/0", "9/0"];
      assertCells(await doc.cells(), new Map(row.map((cell, x) => [`${x},0,0`, cell])));
    });

    test("what changed nothing is left out, and alone makes no revision", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(0));
      const idle = [dot(0), dot(1, 0), fill("ground", cube(0, 1), 1), fill("ground", cube(5, 9), 0), ["ground"]];
      assert.deepEqual(await apply(...idle), []);
      assert.equal(await doc.revision(), 2);
      assertShorthand(await apply(...idle, dot(2)), { "2,0,0": "1/0" });
    });

    test("a submit whose last command fails changes nothing", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(dot(0));
      const before = await doc.call("digest");
      const work = [dot(0, 2), fill("ground", cube(-20, 20), 3), addLayer("sky"), ["sky", 0, 0, 0, 1, 0]];
      await refused(apply(...work, addLayer("ground")), "exists", "commands[4]");
      assert.deepEqual(await doc.call("digest"), before);
      assertShorthand(await apply(dot(1)), { "1,0,0": "1/0" });
    });

    test("chunks of every index width reach a joining peer", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const chunkOfKinds = (kinds, key) =>
        times(4096, (index) => [key * 16 + (index & 15), index >> 8, (index >> 4) & 15, 1 + (index % kinds), 0]).flat();
      await apply(["ground", ...[1, 2, 3, 5, 17, 257, 4096].flatMap(chunkOfKinds)]);
      await doc.assertMirroredBy(await doc.join({ spelling }));
    });
  });
}
