// How voxels reach a peer in bulk: at a join, after a stale revision, and at a change of area.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import {
  addLayer, at, cube, dot, fill, heavyLayers, removeLayer, shiftLayer, tally, updateLayer,
} from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { SPELLINGS } from "./support/spellings.mjs";

/** So many scattered voxels fit in no frame, as edits or as chunks. */
const MANY = 150_000;
const REACH = 128;

const actionsOf = ([, , ...commands]) => commands.map((command) => command.action);

/** Peers of both spellings, which apply and skip the edits to awaited chunks. */
const bothKinds = (connect) =>
  Promise.all(SPELLINGS.map((spelling, index) => connect({ spelling, skipsAwaited: index === 0 })));

/** Keeps random edits coming until `work` is done, and gives its result. */
async function whileEditing(doc, work) {
  const editor = await doc.join({ area: "none" });
  const random = new Random(1);
  let done = false;
  const keepEditing = async () => {
    while (!done) {
      for (let submit = 0; submit < 4; submit++) editor.post(random.commands(REACH));
      await editor.settle();
    }
  };
  const [result] = await Promise.all([work().finally(() => (done = true)), keepEditing()]);
  return result;
}

test("peers join a large world while edits go on, from memory and from disk", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  await doc.submit(random.scatter("ground", MANY, REACH), addLayer("a"), random.scatter("a", 5000, REACH));
  const joinAndCompare = async () => {
    const peers = await whileEditing(doc, () => bothKinds((options) => doc.join(options)));
    for (const peer of peers) assert.ok(peer.all("chunks").filter(({ layerId }) => layerId === "ground").length > 1);
    await doc.assertMirroredBy(...peers);
  };
  await joinAndCompare();
  await doc.server.restart();
  await joinAndCompare();
});

test("a frame brings at most 256 chunks, however small they are", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", cube(0, 160), 1));
  const peer = await doc.greet();
  const counts = [];
  peer.socket.on("message", (frame) => {
    counts.push([peer.spelling.decode(frame)].flat().flatMap(({ chunks = [] }) => chunks).length);
  });
  await peer.message("synced");
  assert.equal(counts.reduce((sum, count) => sum + count), 1000);
  assert.ok(Math.max(...counts) <= 256, `${counts}`);
});

test("a layer that is replaced during a join arrives as it then is", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(new Random().scatter("ground", MANY, REACH));
  const peers = await bothKinds((options) => doc.greet(options));
  await peers[0].message("state");
  await doc.submit(removeLayer("ground"), addLayer("ground"), dot(3));
  await doc.assertMirroredBy(...peers);
});

test("a revision too large for a frame goes out as its effects, with stale boxes", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  await doc.submit(fill("ground", cube(500, 520), 1), dot(-900));
  const peers = await bothKinds((options) => doc.join(options));
  const author = await doc.join();
  await author.submit([
    fill("ground", cube(490, 530), 0),
    addLayer("sky"),
    random.scatter("sky", MANY, 48),
    shiftLayer("sky", at(5, -3, 1000)),
    addLayer("passing"),
    ["passing", 0, 0, 0, 1, 0],
    removeLayer("passing"),
  ]);
  await doc.assertMirroredBy(author, ...peers);
  for (const peer of peers) {
    assert.match(actionsOf(peer.entries[0]).join(" "), /^(stale )+added position-updated( stale)+$/);
    const boxes = peer.entries[0].filter(({ action }) => action === "stale");
    const layers = new Set(boxes.map(({ layerId, metadata }) => `${layerId} ${metadata.handle}`));
    assert.deepEqual([...layers].sort(), ["ground 1", "sky 2"]);
    assert.equal(peer.messages.findLast(({ type }) => type !== "peers").type, "synced");
  }
});

test("stale boxes are refilled while edits go on", async (t) => {
  const doc = await startDocument(t);
  const peers = await bothKinds((options) => doc.join(options));
  const random = new Random();
  await whileEditing(doc, async () => {
    for (const reach of [48, REACH]) await doc.submit(random.scatter("ground", MANY, reach));
    const revision = await doc.revision();
    await Promise.all(peers.map((peer) => peer.reach(revision)));
  });
  await doc.assertMirroredBy(...peers);
});

test("a revision that fits in a frame only as MessagePack reaches both spellings", async (t) => {
  const doc = await startDocument(t);
  const peers = await bothKinds((options) => doc.join(options));
  await doc.submit(new Random().scatter("ground", 70_000, 32));
  await doc.assertMirroredBy(...peers);
});

for (const spelling of SPELLINGS) {
  describe(`states and areas in ${spelling.name}`, () => {
    test("a large state comes in several messages", async (t) => {
      const doc = await startDocument(t);
      for (const prefix of ["a", "b", "c"]) await doc.submit(...heavyLayers(8, { prefix }));
      // JSON spells each of these letters in six bytes.
      for (const prefix of ["d", "e", "f"]) await doc.submit(...heavyLayers(1, { prefix, letter: "\u0001" }));
      const peer = await doc.join({ spelling });
      const states = peer.all("state");
      assert.ok(states.length > 1);
      assert.deepEqual(states.filter(({ more }) => !more), [states.at(-1)]);
      await doc.assertMirroredBy(peer);
    });

    test("the area none gets layer commands and no voxels", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(dot(0));
      const peer = await doc.join({ spelling, area: "none" });
      await peer.submit([dot(1)]);
      await doc.submit(fill("ground", cube(0, 4), 2), tally(), dot(9));
      await doc.submit(new Random().scatter("ground", MANY, 32));
      await peer.reach(await doc.submit(updateLayer("ground", { name: "Soil" })));
      assert.deepEqual(peer.entries.map(actionsOf), [["position-updated"], ["updated"]]);
      assertCells(peer.mirror.world(), {});
    });

    test("a change of area starts and stops the voxels", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(new Random().scatter("ground", 2000, REACH));
      const peer = await doc.join({ spelling, area: "none" });
      for (let round = 0; round < 2; round++) {
        await whileEditing(doc, () => peer.changeArea("all"));
        await doc.assertMirroredBy(peer);
        await peer.changeArea("none");
        const entries = peer.entries.length;
        await peer.submit([dot(round, 77)]);
        assert.equal(peer.entries.length, entries);
      }
    });
  });
}
