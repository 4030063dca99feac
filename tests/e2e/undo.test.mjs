// What docs/undo.md promises.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import {
  REDO, UNDO, addLayer, at, box, command, cube, defineBlock, dot, fill, removeLayer, shiftLayer, times, updateLayer,
} from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";

const TURN = command("layer-transformed", "ground", { rotation: 1 });

const total = async (doc) => (await doc.call("count")).total;

async function startPair(t) {
  const doc = await startDocument(t);
  return { doc, ada: await doc.join({ effects: true }), bob: await doc.join() };
}

test("with nothing to revert nothing changes, and an edit clears what there is to redo", async (t) => {
  const { ada } = await startPair(t);
  assert.deepEqual([await ada.submit([UNDO]), await ada.submit([REDO])], [1, 1]);
  for (const step of [dot(0), UNDO, dot(1)]) await ada.submit([step]);
  assert.equal(await ada.submit([REDO]), 4);
  await refused(ada.submit([dot(2), UNDO]), "invalid");
  assertCells(ada.mirror.world(), { "1,0,0": "1/0" });
});

test("consecutive submits of a group are one step, whatever others do between them", async (t) => {
  const { doc, ada, bob } = await startPair(t);
  for (const [x, group] of ["a", "a", 7, 7, 7, undefined, undefined, "a"].entries()) {
    await ada.submit([dot(x)], { group });
    await bob.submit([dot(100 + x)], { group });
  }
  for (const [revert, counts] of [[UNDO, [7, 6, 5, 2, 0, 0]], [REDO, [2, 5, 6, 7, 8, 8]]]) {
    for (const count of counts) assert.deepEqual([await ada.revert(revert), await total(doc)], [0, 8 + count]);
  }
  await doc.assertMirroredBy(ada, bob);
});

test("both stacks and an open group last across reconnects, restarts and crashes", async (t) => {
  const doc = await startDocument(t);
  const visit = async (step, fields) => {
    await (await doc.join({ clientId: "brush" })).submit([step], fields);
    return total(doc);
  };
  const crash = () => doc.server.kill().then(() => doc.server.start());
  await visit(fill("ground", cube(8, 10), 1));
  await visit(dot(0), { group: 1 });
  await crash();
  assert.deepEqual([await visit(dot(1), { group: 1 }), await visit(UNDO)], [10, 8]);
  await doc.server.restart();
  assert.equal(await visit(UNDO), 0);
  await crash();
  assert.deepEqual([await visit(REDO), await visit(REDO)], [8, 10]);
});

test("a stack belongs to a user and a clientId, and requests without one share their user's", async (t) => {
  const doc = await startDocument(t);
  const token = doc.server.token({ user: "bob" });
  await (await doc.join({ clientId: "brush" })).submit([dot(0)]);
  await doc.submit(dot(1));
  for (const hello of [{}, { clientId: "other" }, { clientId: "brush", token }]) {
    assert.equal(await (await doc.join(hello)).submit([UNDO]), 3);
  }
  assert.equal((await doc.call("submit", { commands: [UNDO] }, { token })).revision, 3);
  await doc.submit(UNDO);
  assertCells(await doc.cells(), { "0,0,0": "1/0" });
  await doc.call("submit", { commands: [UNDO], clientId: "brush", seq: 2 });
  assert.equal(await total(doc), 0);
});

test("300 steps that are sent without waiting are undone and redone", async (t) => {
  const { doc, ada } = await startPair(t);
  times(300, (x) => ada.post([x % 10 ? dot(x % 7, x + 1) : fill("ground", cube(0, 3), x + 1)]));
  await ada.settle();
  for (const [revert, revision] of [[UNDO, 1], [REDO, 301]]) {
    times(300, () => ada.post([revert]));
    await ada.settle();
    assert.equal(await doc.digest(), await doc.digest({ revision }));
  }
});

test("a fill of millions of cells is undone exactly, around later work and after a checkpoint", async (t) => {
  const doc = await startDocument(t);
  const terrain = [fill("ground", box([-9, 0, -9], [150, 5, 150]), 3), new Random().scatter("ground", 5000, 100)];
  await doc.submit(...terrain);
  const ada = await doc.join({ area: "none" });
  await ada.submit([fill("ground", cube(-83, 85), 7)]);
  await doc.call("checkpoint");
  const later = fill("ground", cube(0, 3), 9);
  const filled = await doc.digest({ revision: await doc.submit(later) });
  assert.equal(await ada.revert(UNDO), 27);
  const undone = await doc.digest();
  assert.deepEqual([await ada.revert(REDO), await doc.digest()], [0, filled]);

  await doc.submit(removeLayer("ground"), addLayer("ground"), ...terrain, later);
  assert.equal(undone, await doc.digest());
});

test("leftAlone is told over HTTP, by a dry run, and for each undo among other submits", async (t) => {
  const { doc, ada, bob } = await startPair(t);
  await doc.submit(dot(0), dot(1), dot(2));
  await ada.submit([dot(10), dot(11)]);
  await bob.submit([dot(0, 2), dot(1, 2), dot(10, 2)]);
  const { leftAlone, changes } = await doc.call("submit", { commands: [UNDO], dryRun: true });
  assert.deepEqual([leftAlone, changes.map(({ cells }) => cells)], [2, [1]]);
  assert.deepEqual(await doc.call("submit", { commands: [UNDO] }), { revision: 5, leftAlone: 2 });
  ada.send([[UNDO], [dot(20)], [dot(21)]].map((commands) => ({ type: "submit", seq: ++ada.seq, commands })));
  await ada.settle();
  assert.deepEqual(ada.all("ack").filter((ack) => ack.leftAlone).map((ack) => [ack.seq, ack.leftAlone]), [[2, 1]]);
});

const layersOf = (mirror, field) => mirror.layers.map((layer) => layer[field]);
const cellsIn = (mirror) => Object.fromEntries(mirror.world());
const blockset = (id, slot = 0) => ({ action: "blockset-added", blockset: { id, src: "tiles.png", slot } });

/** One peer makes `step`, another makes each of `later`, and the first undoes. */
const SPARED = {
  "a changed cell is left alone": {
    step: [dot(0), dot(1)], later: [dot(0, 2)], leftAlone: 1, look: cellsIn, found: { "0,0,0": "2/0" },
  },
  "a changed field is left alone": {
    step: [updateLayer("ground", { name: "Soil", visible: false })],
    later: [updateLayer("ground", { name: "Rock" })],
    leftAlone: 1,
    look: ({ layers: [{ name, visible }] }) => [name, visible],
    found: ["Rock", true],
  },
  "cells are followed through a move and a rebase": {
    before: [dot(0, 5)],
    step: [dot(0), dot(1)],
    later: [shiftLayer("ground", at(0, 3, 0)), command("position-rebased", "ground", { position: at(7, 7, 7) })],
    leftAlone: 0, look: cellsIn, found: { "0,3,0": "5/0" },
  },
  "a transform shields the cells": {
    step: [dot(0)], later: [TURN], leftAlone: 1, look: (mirror) => mirror.world().size, found: 1,
  },
  "a transform that was undone shields nothing": {
    step: [dot(0), dot(1)], later: [TURN, UNDO], leftAlone: 0, look: cellsIn, found: {},
  },
  "a layer that someone has built in is kept": {
    step: [addLayer("sky"), ["sky", 0, 0, 0, 1, 0]],
    later: [["sky", 1, 0, 0, 2, 0]],
    leftAlone: 1, look: cellsIn, found: { "1,0,0": "2/0" },
  },
  "a removed layer stays removed": {
    step: [dot(0)], later: [removeLayer("ground")], leftAlone: 1, look: ({ layers }) => layers, found: [],
  },
  "a layer whose id is taken is not brought back": {
    step: [removeLayer("ground")],
    later: [addLayer("ground")],
    leftAlone: 1, look: (mirror) => layersOf(mirror, "handle"), found: [2],
  },
  "a layer whose name is taken comes back with a suffix": {
    step: [removeLayer("ground")],
    later: [addLayer("new", { name: "ground", rank: "z" })],
    leftAlone: 0, look: (mirror) => layersOf(mirror, "name"), found: ["ground (1)", "ground"],
  },
  "a blockset whose slot is taken is not brought back": {
    before: [blockset("old")],
    step: [{ action: "blockset-removed", blocksetId: "old" }],
    later: [blockset("new")],
    leftAlone: 1, look: ({ document }) => document.outline.blocksets.map(({ id }) => id), found: ["new"],
  },
  "a block that has been built with stays defined": {
    before: [dot(40, 9)],
    step: [defineBlock(7), defineBlock(8), defineBlock(9), defineBlock(10), dot(0, 7), dot(1, 8)],
    later: [dot(2, 7), dot(41, 1), addLayer("other"), ["other", 0, 0, 0, 10, 0]],
    leftAlone: 2, look: ({ document }) => document.outline.blocks.map(({ id }) => id), found: [7, 10],
  },
  "so does the blockset of such a block, and no other": {
    step: [blockset("used"), blockset("unused", 1), defineBlock(7), defineBlock(65536 + 7)],
    later: [dot(2, 7)],
    leftAlone: 2, look: ({ document }) => document.outline.blocksets.map(({ id }) => id), found: ["used"],
  },
  "reordered blocks keep their order": {
    before: [defineBlock(1), defineBlock(2), defineBlock(3)],
    step: [{ action: "block-moved", blockId: 3, toIndex: 0 }],
    later: [{ action: "block-moved", blockId: 2, toIndex: 0 }],
    leftAlone: 1, look: ({ document }) => document.outline.blocks.map(({ id }) => id), found: [2, 3, 1],
  },
};

describe("an undo spares later work", () => {
  for (const [name, { before, step, later, leftAlone, look, found }] of Object.entries(SPARED)) {
    test(name, async (t) => {
      const { doc, ada, bob } = await startPair(t);
      if (before) await doc.submit(...before);
      await ada.submit(step);
      for (const each of later) await bob.submit([each]);
      const spared = await ada.revert(UNDO);
      await doc.assertMirroredBy(ada, bob);
      assert.deepEqual([look(ada.mirror), spared], [found, leftAlone]);
      assert.equal(await ada.revert(UNDO), 0, "the step has left the stack");
    });
  }
});
