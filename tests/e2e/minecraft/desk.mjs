// The desk of the formats' tests, with what folders and block states need.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { startDesk as startPlainDesk } from "../formats/desk.mjs";
import { blocksOf, spell } from "./read.mjs";

export async function startDesk(t) {
  const { doc, path, run, summary, write } = await startPlainDesk(t);
  const desk = {
    doc,
    path,
    run: summary,
    read: (name) => readFileSync(path(name)),
    has: (name) => existsSync(path(name)),

    write(name, bytes) {
      mkdirSync(dirname(path(name)), { recursive: true });
      write(name, bytes);
      return name;
    },

    async fails(pattern, ...args) {
      const { status, stderr } = await run(...args);
      assert.equal(status, 1, stderr);
      assert.match(stderr, pattern);
    },

    /** Gives `each(visit)`, which calls `visit(x, y, z, state)` for the voxels of the chosen layers. */
    async each(name, isChosen = ({ visible }) => visible) {
      const { blocks, layers } = await doc(name).call("info");
      const states = new Map(blocks.map((block) => [block.id * 256, spell(block.name, block.state)]));
      const chosen = layers.filter(isChosen);
      const chunks = await Promise.all(chosen.map(({ id }) => doc(name).chunks({ layerId: id })));
      return (visit) => chosen.forEach(({ position }, layer) => {
        for (const { key, cells } of chunks[layer]) {
          const [x, y, z] = ["x", "y", "z"].map((axis) => position[axis] + 16 * key[axis]);
          cells.forEach(({ voxel }, i) => visit(x + (i & 15), y + (i >> 8), z + ((i >> 4) & 15), states.get(voxel)));
        }
      });
    },

    blocks: async (name, isChosen) => blocksOf(await desk.each(name, isChosen)),
  };
  return desk;
}

/** {"x,y,z": state} of a function of the cells from 0 to `size`, moved to `origin`. */
export function expectedBlocks(blocks, [w, h, l], origin = [0, 0, 0]) {
  return blocksOf((visit) => {
    for (let i = 0; i < w * h * l; i++) {
      const cell = [i % w, Math.floor(i / w / l), Math.floor(i / w) % l];
      const state = blocks(...cell);
      if (!/^minecraft:(cave_|void_)?air$/.test(state)) visit(...cell.map((n, axis) => n + origin[axis]), state);
    }
  });
}
