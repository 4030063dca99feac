// A server, its scratch folder, and the command line in that folder.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { voxsync } from "../cli/program.mjs";
import { Document } from "../support/document.mjs";
import { startServer } from "../support/server.mjs";
import { blocksOf, spell } from "./read.mjs";

export async function startDesk(t) {
  const server = await startServer(t);
  const pathOf = (name) => join(server.folder, name);
  const doc = (name) => new Document(t, server, name);
  const desk = {
    doc,
    pathOf,
    read: (name) => readFileSync(pathOf(name)),
    has: (name) => existsSync(pathOf(name)),

    write(name, bytes) {
      mkdirSync(dirname(pathOf(name)), { recursive: true });
      writeFileSync(pathOf(name), bytes);
      return name;
    },

    /** Gives the summary of a command that must succeed. */
    async run(...args) {
      const { status, stdout, stderr } = await voxsync(t, server, [...args, "--json"]);
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout);
    },

    async refuses(pattern, ...args) {
      const { status, stderr } = await voxsync(t, server, args);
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
