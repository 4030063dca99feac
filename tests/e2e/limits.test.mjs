// Each limit on size holds at its value, and refuses what lies past it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  WORLD, addLayer, box, command, cube, dot, fill, heavyLayers, nested, removeLayer, times, updateLayer,
} from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { MSGPACK, SPELLINGS } from "./support/spellings.mjs";

const KIB = 2 ** 10;
const MIB = 2 ** 20;

/** `fields` with a field of padding, so that they are encoded in exactly so many bytes. */
function padded(spelling, fields, bytes) {
  const withPadding = (length) => ({ ...fields, padding: "p".repeat(length) });
  // A first guess this close gives the string a header of its final size.
  const guess = bytes - KIB;
  return withPadding(guess + bytes - spelling.encode(withPadding(guess)).length);
}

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

  test("the layer commands of a submit must fit in a frame", async (t) => {
    const doc = await startDocument(t);
    await refused(doc.submit(...heavyLayers(18)), "too-large");
    assert.equal(await doc.revision(), 1);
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
