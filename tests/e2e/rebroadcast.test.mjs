// Commands go out in the forms of docs/rebroadcast.md.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells, cellsOf } from "./support/cells.mjs";
import { encodeChunk } from "./support/chunk.mjs";
import {
  ORIGIN, UNDO, addLayer, addObject, addObjectLayer, at, box, capture, cloneLayer, command, cube, defineBlock, dot,
  fill, objectCommand, replaceChunks, times,
} from "./support/commands.mjs";
import { joinEveryKind, startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { SPELLINGS } from "./support/spellings.mjs";
import { startWatched } from "./support/watched.mjs";

const actionsOf = (commands) => commands.map((each) => (Array.isArray(each) ? "cells" : each.action));
const lastEffects = (peer) => actionsOf(peer.entries.at(-1)[2].effects);

for (const spelling of SPELLINGS) {
  describe(`as-applied forms in ${spelling.name}`, () => {
    test("a clone has its handle, rank, final name and all options", async (t) => {
      const { apply } = await startWatched(t, spelling);
      const options = { name: "ground (1)", visible: false, compositing: "composite", properties: {} };
      assert.deepEqual(await apply(cloneLayer("ground", "twin", { rank: "z", options: { visible: false } })), [
        command("cloned", "ground", { cloneId: "twin", rank: "z", handle: 2, options }),
      ]);
    });

    test("a small merge has the removal and the cells as its effects", async (t) => {
      const { apply } = await startWatched(t, spelling);
      await apply(dot(0, 1), dot(1, 1), addLayer("top"), ["top", 1, 0, 0, 2, 3]);
      const [{ effects }] = await apply(command("merged", "top", { targetLayerId: "ground" }));
      assert.deepEqual(effects, [command("removed", "top", {}), [1, 1, 0, 0, 2, 3]]);
    });

    test("a transform has the cells that changed, or stale boxes if they are many", async (t) => {
      const { apply } = await startWatched(t, spelling);
      const flip = command("layer-transformed", "ground", { flipX: true });
      await apply(dot(0, 1), dot(1, 2));
      const [{ effects: [[, ...cells]] }] = await apply(flip);
      assertCells(cellsOf({ cells }), { "0,0,0": "2/4", "1,0,0": "1/4" });
      await apply(fill("ground", cube(0, 17), 1));
      assert.deepEqual(new Set(actionsOf((await apply(flip))[0].effects)), new Set(["stale"]));
    });

    test("a template goes out as its fields, and its voxels as a stale box", async (t) => {
      const { apply } = await startWatched(t, spelling);
      await apply(dot(5), dot(7));
      const [{ effects }] = await apply(capture("ground", "gate"));
      const fields = { name: "gate", pivot: at(1, 0, 0), properties: {} };
      assert.deepEqual(effects, [
        { action: "template-defined", template: { id: "gate", handle: 2, ...fields } },
        { action: "stale", templateId: "gate", metadata: { handle: 2, ...cube(0, 1) } },
      ]);
      const update = (patch) => ({ action: "template-updated", templateId: "gate", patch });
      assert.deepEqual(await apply(update({ name: "Gate" })), [update({ ...fields, name: "Gate" })]);
    });

    test("entries go out whole, with their defaults and without null fields", async (t) => {
      const { apply } = await startWatched(t, spelling);
      const blockset = (fields) => ({ action: "blockset-added", blockset: { id: "tiles", src: "a.png", ...fields } });
      const move = (toIndex) => ({ action: "block-moved", blockId: 1, toIndex });
      const defaults = { shapeId: "cube", collidable: true, alphaMode: "opaque" };
      assert.deepEqual(
        await apply(
          addObjectLayer("Things"), addObject("Things", "a", { color: null, own: 1 }),
          defineBlock(1), defineBlock(2), move(99), blockset(),
        ),
        [
          objectCommand("object-layer-added", "Things", { handle: 2, visible: true }),
          addObject("Things", "a", { visible: true, own: 1 }),
          defineBlock(1, defaults), defineBlock(2, defaults), move(1), blockset({ slot: 0 }),
        ],
      );
    });

    test("a null in a patch of an object leaves mirrors equal", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      await apply(addObjectLayer("Things"), addObject("Things", "a", { type: "door" }));
      await apply(objectCommand("object-updated", "Things", { objectId: "a", patch: { type: null, y: 2 } }));
      assert.equal((await doc.call("info")).objectLayers[0].objects[0].y, 2);
    });

    test("an undo puts an entry back behind its neighbour", async (t) => {
      const { apply } = await startWatched(t, spelling);
      await apply(...[1, 2, 3].map((id) => defineBlock(id)));
      for (const [blockId, after] of [[1, false], [2, 1]]) {
        await apply({ action: "block-removed", blockId });
        const [{ effects }] = await apply(UNDO);
        assert.deepEqual(effects.map((effect) => [effect.block.id, effect.after]), [[blockId, after]]);
      }
    });

    test("what changes nothing is left out", async (t) => {
      const { apply } = await startWatched(t, spelling);
      await apply(dot(0), defineBlock(1));
      const idle = [
        defineBlock(1),
        { action: "block-moved", blockId: 1, toIndex: 5 },
        command("layer-transformed", "ground", {}),
        command("position-rebased", "ground", { position: ORIGIN }),
        command("box-copied", "ground", { ...cube(0, 4), to: ORIGIN }),
        replaceChunks("ground", [[5, 5, 5, null]]),
      ];
      for (const each of idle) assert.deepEqual(await apply(each), [], each.action);
    });

    test("data goes with its voxel, and an attachment with its chunk", async (t) => {
      const { doc, apply } = await startWatched(t, spelling);
      const cells = new Map([[0, { voxel: 256, partner: 0, data: "gold" }]]);
      await apply(replaceChunks("ground", [[0, 0, 0, encodeChunk({ cells, attachment: "tundra" })]]));
      await apply(command("box-copied", "ground", { ...cube(0, 1), to: at(3, 0, 0) }));
      await apply(dot(0, 2), command("position-rebased", "ground", { position: at(-16, 0, 0) }));
      const [chunk] = await doc.chunks({ layerId: "ground" });
      assert.deepEqual([chunk.key, chunk.attachment], [at(1, 0, 0), "tundra"]);
      assert.deepEqual([chunk.cells.get(0).data, chunk.cells.get(3).data], [undefined, "gold"]);
    });
  });
}

test("a peer that asks for effects gets a fill as cells or stale boxes", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join({ effects: true });
  for (const [bounds, form] of [[cube(0, 3), "cells"], [box([0, 0, 0], [17, 16, 16]), "stale"]]) {
    await peer.submit([fill("ground", bounds, bounds.max.x)]);
    assert.deepEqual(lastEffects(peer), [form]);
  }
  await doc.assertMirroredBy(peer);
});

test("the area none gets the effects of a clone if it asks for effects", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join({ effects: true, area: "none" });
  await peer.submit([dot(0), cloneLayer("ground", "twin")]);
  assert.deepEqual(lastEffects(peer), ["added"]);
});

test("peers cannot submit the server's own forms and fields", async (t) => {
  const { doc, apply } = await startWatched(t, SPELLINGS[0]);
  for (const forged of [command("stale", "ground", cube(0, 1)), { action: "reset" }, { action: "staged" }]) {
    await refused(doc.submit(forged), "invalid");
  }
  await apply(defineBlock(1));
  const [layer, block] = await apply(
    { ...addLayer("sky", { handle: 77 }), effects: [dot(0)] }, { ...defineBlock(2), after: false },
  );
  assert.deepEqual([layer.metadata.handle, layer.effects, block.after], [2, undefined, undefined]);
});

test("100,000 objects reach peers as a reset and a state, and after a restart", async (t) => {
  const doc = await startDocument(t);
  const present = await Promise.all(SPELLINGS.map((spelling) => doc.join({ spelling })));
  const objects = times(100_000, (index) => addObject("Crowd", `o${index}`, { x: index / 4 }));
  await doc.submit(addObjectLayer("Crowd"), ...objects, addObjectLayer("Empty"), dot(0));
  await doc.assertMirroredBy(...present);
  assert.ok(present.every((peer) => peer.all("state").length > 2));
  await doc.server.restart();
  const late = await doc.join();
  await doc.assertMirroredBy(late);
  assert.equal(late.mirror.document.outline.objectLayers[0].objects.length, 100_000);
});

test("a peer that resumes from before a reset catches up", async (t) => {
  const doc = await startDocument(t);
  const absent = await joinEveryKind(doc);
  await Promise.all(absent.map((peer) => peer.drop()));
  await doc.submit(dot(0), ...times(20, (index) => defineBlock(index + 1, { text: "x".repeat(60_000) })));
  await doc.submit(dot(1), { action: "block-removed", blockId: 3 });
  await doc.assertMirroredBy(...(await Promise.all(absent.map((peer) => doc.resume(peer)))));
});
