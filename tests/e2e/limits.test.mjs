// Each limit on size holds at its value, and refuses what lies past it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  WORLD, addLayer, addObject, addObjectLayer, box, command, cube, defineBlock, dot, fill, heavyLayers, nested,
  objectCommand, removeLayer, times, updateLayer,
} from "./support/commands.mjs";
import { joinEveryKind, startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { JSON_TEXT, MSGPACK, SPELLINGS, padded } from "./support/spellings.mjs";

const KIB = 2 ** 10;
const MIB = 2 ** 20;

for (const spelling of SPELLINGS) {
  describe(`limits on messages in ${spelling.name}`, () => {
    test("a frame may have 16 MiB", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.join({ spelling });
      const submit = (seq, bytes) => padded(spelling, { type: "submit", seq, commands: [dot(seq)] }, bytes);
      peer.send(submit(1, 16 * MIB));
      await peer.settle(1);
      peer.send(submit(2, 16 * MIB + 1));
      await refused(peer.ending(), "too-large");
      assert.equal(await doc.revision(), 2);
    });

    test("an HTTP body may have 16 MiB", async (t) => {
      const doc = await startDocument(t);
      const submit = (x, bytes) => doc.call("submit", padded(spelling, { commands: [dot(x)] }, bytes), { spelling });
      await submit(1, 16 * MIB);
      await refused(submit(2, 16 * MIB + 1), "too-large");
      assert.equal(await doc.revision(), 2);
    });

    test("the frame with the hello may have 64 KiB", async (t) => {
      const doc = await startDocument(t);
      const [fitting, oversized] = [await doc.connect({ spelling }), await doc.connect({ spelling })];
      const hello = { type: "hello", token: doc.server.token() };
      fitting.send(padded(spelling, hello, 64 * KIB));
      await fitting.message("synced");
      oversized.send(padded(spelling, hello, 64 * KIB + 1));
      await refused(oversized.ending(), "too-large");
    });

    test("arrays and maps may be nested 64 deep", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.join({ spelling });
      assert.equal(await peer.submit([dot(0)], { extra: nested(63) }), 2);
      await refused(peer.submit([dot(1)], { extra: nested(64) }), "too-large");
      assert.ok(peer.closed);
      assert.equal((await doc.call("info", { extra: nested(63) }, { spelling })).revision, 2);
      await refused(doc.call("info", { extra: nested(64) }, { spelling }), "too-large");
      const body = Buffer.alloc(MIB, spelling.encode([[]])[0]);
      await refused(doc.call("info", undefined, { spelling, body }), "too-large");
    });

    test("a response of over 1 MiB is too-large on the socket, and comes over HTTP", async (t) => {
      const doc = await startDocument(t);
      for (const prefix of ["a", "b", "c"]) await doc.submit(...heavyLayers(8, { prefix }));
      const peer = await doc.join({ spelling });
      await refused(peer.call("info"), "too-large");
      assert.equal((await peer.call("count")).total, 0);
      assert.equal((await doc.call("info", undefined, { spelling })).layers.length, 25);
    });
  });
}

describe("numbers and containers in JSON", () => {
  test("a frame or a body may not have over a million objects and arrays", async (t) => {
    const doc = await startDocument(t);
    const peer = await doc.join({ spelling: JSON_TEXT });
    const extra = times(1_000_001, (index) => (index % 2 ? {} : []));
    await refused(peer.submit([dot(0)], { extra }), "too-large");
    await refused(doc.call("info", { extra }, { spelling: JSON_TEXT }), "too-large");
    const brackets = "{[".repeat(600_000);
    assert.equal((await doc.call("info", { brackets }, { spelling: JSON_TEXT })).revision, 1);
  });

  test("a whole number past 64 bits is kept in properties", async (t) => {
    const doc = await startDocument(t);
    const peer = await doc.join({ spelling: JSON_TEXT });
    const properties = { far: 1e20, below: -1e20, near: 3 };
    await peer.submit([updateLayer("ground", { properties })]);
    assert.deepEqual(peer.mirror.layers[0].properties, properties);
    await doc.assertMirroredBy(peer);
  });
});

describe("limits on documents", () => {
  test("an id or a name has 1 to 256 bytes, also with its suffix", async (t) => {
    const doc = await startDocument(t);
    const longest = "é".repeat(128);
    assert.equal(await doc.submit(addLayer(longest)), 2);
    await refused(doc.submit(addLayer("twin", { name: longest })), "too-large", "name");
    for (const bad of ["", `${longest}x`]) {
      await refused(doc.submit(addLayer(bad, { name: "Sky" })), "invalid", "layerId");
      await refused(doc.submit(addLayer("sky", { name: bad })), "invalid", "name");
    }
  });

  test("a rank may have 1,024 characters", async (t) => {
    const doc = await startDocument(t);
    const move = (length) => doc.submit(command("layer-moved", "ground", { rank: "a".repeat(length) }));
    assert.equal(await move(1024), 2);
    await refused(move(1025), "invalid", "rank");
  });

  test("a document may have 4,096 layers", async (t) => {
    const doc = await startDocument(t);
    for (const batch of "abcde") await doc.submit(...times(819, (index) => addLayer(`${batch}${index}`)));
    await refused(doc.submit(addLayer("more")), "too-large", "layers");
    await doc.submit(removeLayer("ground"), addLayer("more"));
    await doc.server.restart();
    const { layers } = (await doc.join()).mirror;
    assert.deepEqual([layers.length, layers[0].id, layers.at(-1).id], [4096, "a0", "more"]);
  });

  test("properties may have 64 KiB and be nested 32 deep", async (t) => {
    const doc = await startDocument(t);
    const set = (properties) => doc.submit(updateLayer("ground", { properties }));
    assert.equal(await set(padded(MSGPACK, {}, 64 * KIB)), 2);
    await refused(set(padded(MSGPACK, {}, 64 * KIB + 1)), "too-large", "properties");
    assert.equal(await set({ deep: nested(31) }), 3);
    await refused(set({ deep: nested(32) }), "too-large", "properties");
  });

  test("all layers' fields together may have 16 MiB", async (t) => {
    const doc = await startDocument(t);
    for (let batch = 0; batch < 34; batch++) await doc.submit(...heavyLayers(8, { prefix: `${batch}-` }));
    await refused(doc.submit(...heavyLayers(8)), "too-large");
    await doc.submit(removeLayer("0-0"), removeLayer("0-1"), ...heavyLayers(8));
    await doc.server.restart();
    assert.equal((await doc.join()).mirror.layers.length, 1 + 35 * 8 - 2);
  });

  test("layer commands that do not fit in a frame go out as a reset and a fresh state", async (t) => {
    const doc = await startDocument(t);
    const peers = await joinEveryKind(doc);
    assert.equal(await doc.submit(dot(0), ...heavyLayers(18)), 2);
    await doc.submit(dot(1), removeLayer("heavy0"));
    await doc.assertMirroredBy(...peers);
    for (const peer of peers) assert.deepEqual(peer.entries[0].slice(2), [{ action: "reset" }]);
  });

  test("a document may have 4,096 templates and 4,096 object layers", async (t) => {
    const doc = await startDocument(t);
    const template = (id) => ({ action: "template-defined", template: { id, palette: [], chunks: [] } });
    for (const add of [template, addObjectLayer]) {
      await doc.submit(...times(4096, (index) => add(`n${index}`)));
      await refused(doc.submit(add("more")), "too-large");
    }
  });

  test("an object or a definition may not pass 64 KiB, also by a patch", async (t) => {
    const doc = await startDocument(t);
    const text = "x".repeat(33 * KIB);
    await doc.submit(addObjectLayer("Things"), addObject("Things", "sign", { front: text }), defineBlock(1, { text }));
    const patch = objectCommand("object-updated", "Things", { objectId: "sign", patch: { back: text } });
    const twice = { text, more: text };
    for (const large of [patch, addObject("Things", "wall", twice), defineBlock(2, twice)]) {
      await refused(doc.submit(large), "too-large");
    }
  });

  test("a document may have 128 blocksets", async (t) => {
    const doc = await startDocument(t);
    const add = (id, slot) => ({ action: "blockset-added", blockset: { id, src: "tiles.png", slot } });
    await doc.submit(...times(128, (index) => add(`set${index}`)));
    await refused(doc.submit(add("more", 5)), "exists");
    await refused(doc.submit(add("more")), "too-large");
  });

  test("a template-defined may not have over 2^28 voxels", async (t) => {
    const doc = await startDocument(t);
    const chunks = [{ at: [0, 0, 0], runs: [2 ** 28 + 1, 1, 2 ** 30 - 2 ** 28 - 1, 0] }];
    const template = { id: "vast", chunkSize: 1024, palette: [{ block: 1, transform: 0 }], chunks };
    await refused(doc.submit({ action: "template-defined", template }), "too-large");
  });

  test("other bulk commands count the chunks that their source has", async (t) => {
    const doc = await startDocument(t);
    await doc.submit(fill("ground", cube(0, 32), 1), addLayer("sky"));
    const nearlyAll = fill("sky", box([0, 0, 0], [16, 16, 16 * (2 ** 21 - 4)]), 1);
    const turn = command("layer-transformed", "ground", { rotation: 1 });
    await refused(doc.submit(turn, nearlyAll), "too-large", "commands[1]");
    const copy = command("box-copied", "ground", { ...WORLD, to: WORLD.min, targetLayerId: "sky" });
    assert.equal(await doc.submit(copy), 3);
  });

  test("the fills of a submit may touch 2,097,152 chunks together", async (t) => {
    const doc = await startDocument(t);
    await refused(doc.submit(fill("ground", WORLD, 1)), "too-large", "chunks");
    const theLimit = fill("ground", cube(0, 128 * 16), 1);
    // Only the second command fails, which spares the test a checkpoint of all those chunks.
    await refused(doc.submit(theLimit, removeLayer("moon")), "not-found", "commands[1]");
    await refused(doc.submit(fill("ground", cube(-1, 0), 1), theLimit), "too-large", "commands[1]");
    assert.equal(await doc.revision(), 1);
  });

  test("a fill costs by its chunks, and one that cannot add voxels by those that have some", async (t) => {
    const doc = await startDocument(t);
    await doc.submit(fill("ground", box([0, 0, 0], [1024, 64, 1024]), 1));
    await doc.submit(fill("ground", WORLD, 2, { only: [1] }));
    assert.deepEqual(await doc.call("count"), { total: 2 ** 26, blocks: [[2, 2 ** 26]] });
    await doc.submit(fill("ground", WORLD, 0));
    assert.equal((await doc.call("count")).total, 0);
  });
});
