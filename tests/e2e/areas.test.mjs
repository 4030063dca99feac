// A peer with a box holds, and pays for, only the chunks that the box touches.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertCells } from "./support/cells.mjs";
import {
  UNDO, addLayer, at, box, capture, cloneLayer, command, cube, dot, fill, shiftLayer, times,
} from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { nowSeconds, secretOf, sign } from "./support/jwt.mjs";
import { anyCommand } from "./support/random-commands.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";
import { SPELLINGS } from "./support/spellings.mjs";

/** The chunks from `first` up to `end` along X. */
const strip = (first, end) => box([16 * first, 0, 0], [16 * end, 16, 16]);

/** One voxel in each chunk of a strip. */
const posts = (first, end, layerId = "ground") =>
  [layerId, ...times(end - first, (index) => [16 * (first + index), 0, 0, 1, 0]).flat()];

const keysIn = (messages) => messages.flatMap(({ chunks = [] }) => chunks.map((chunk) => chunk.slice(0, 3)));

/** The X of each chunk that came while `action` ran, in ascending order. */
async function chunksDuring(peer, action) {
  const from = peer.messages.length;
  await action();
  return keysIn(peer.messages.slice(from)).map(([x]) => x).sort((a, b) => a - b);
}

for (const spelling of SPELLINGS) {
  describe(`areas in ${spelling.name}`, { concurrency: true }, () => {
    const joinBothKinds = (doc, area) =>
      Promise.all([true, false].map((effects) => doc.join({ spelling, area, effects, skipsAwaited: !effects })));

    test("a peer pays only for its box, at its join and afterwards", async (t) => {
      const doc = await startDocument(t);
      const random = new Random();
      await doc.submit(random.scatter("ground", 20_000, 64));
      const [all, boxed] = await Promise.all(["all", cube(0, 32)].map((area) => doc.join({ spelling, area })));
      assert.equal(keysIn(boxed.messages).length, 8);
      assert.ok(boxed.bytes < all.bytes / 20, `${boxed.bytes} of ${all.bytes} bytes`);

      const [allBefore, boxedBefore] = [all.bytes, boxed.bytes];
      for (let x = 32; x < 82; x++) await all.submit([fill("ground", box([x, 0, 0], [x + 1, 9, 9]), 1), dot(-x)]);
      await boxed.reach(await all.submit([dot(31, 9)]));
      assert.deepEqual(boxed.entries, [[all.welcome.peer, 51, [1, 31, 0, 0, 9, 0]]]);
      assert.ok(boxed.bytes - boxedBefore < (all.bytes - allBefore) / 5, `${boxed.bytes - boxedBefore} bytes`);
      await doc.assertMirroredBy(boxed);
    });

    test("a peer hears of a revision that has nothing for it", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.join({ spelling, area: strip(0, 1) });
      await peer.reach(await doc.submit(dot(16)));
      assert.deepEqual(peer.entries, []);
    });

    test("chunks come nearest to the centre first, across layers", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(posts(-300, 300), addLayer("other"), posts(-300, 300, "other"));
      const peer = await doc.join({ spelling, area: strip(-100, 300) });
      const distances = peer.all("chunks").filter(({ chunks }) => chunks.length > 0)
        .map(({ chunks }) => Math.min(...chunks.map(([x]) => Math.abs(x + 0.5 - 100))));
      assert.ok(distances.length > 10);
      assert.deepEqual(distances, [...distances].sort((a, b) => a - b));
      assert.equal(keysIn(peer.messages).length, 800);
    });

    test("revisions come between the chunks of a large area", async (t) => {
      const doc = await startDocument(t);
      // Blocks that compress badly fill more frames than the network holds for a peer that has stopped reading.
      await doc.submit(new Random().scatter("ground", 40_000, 20));
      await doc.submit(...times(80, (index) => cloneLayer("ground", `ballast${index}`)));
      const peer = await doc.greet({ spelling, area: cube(-16, 16), skipsAwaited: true });
      await peer.message("state");
      peer.socket.pause();
      await doc.submit(dot(0, 9));
      peer.socket.resume();
      await peer.message("synced");
      const types = peer.messages.map(({ type }) => type);
      assert.ok(types.indexOf("chunks") < types.indexOf("revisions"));
      assert.ok(types.indexOf("revisions") < types.lastIndexOf("chunks"));
      assertCells(peer.mirror.cells("ground"), await doc.cells({ layerId: "ground", ...cube(-16, 16) }));
    });

    test("an area that moves brings only the chunks that are new to it", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(posts(0, 40), capture("ground", "stamp", strip(30, 31)));
      const peer = await doc.join({ spelling, area: strip(0, 4) });
      assert.deepEqual(await chunksDuring(peer, () => peer.changeArea(strip(2, 6))), [4, 5]);
      assert.deepEqual(await chunksDuring(peer, () => peer.changeArea(strip(3, 5))), []);
      assertCells(peer.mirror.world(), { "48,0,0": "1/0", "64,0,0": "1/0" });
      for (const area of ["none", strip(9, 11), "all", strip(20, 21)]) {
        await peer.changeArea(area);
        await doc.assertMirroredBy(peer);
      }
    });

    test("changes of area that follow each other quickly are merged", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(posts(0, 40));
      const peer = await doc.join({ spelling, area: strip(0, 1) });
      const chunks = await chunksDuring(peer, async () => {
        peer.send(times(30, (step) => ({ type: "area", area: strip(step + 1, step + 2) })));
        await peer.until(() => peer.mirror.area.min.x === 480 && peer.mirror.synced, "the last area");
      });
      assert.deepEqual(chunks, [30]);
      assert.equal(peer.all("area").length, 1);
    });

    test("a layer that moves through a box brings what enters and drops what leaves", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(posts(0, 4));
      const peers = await joinBothKinds(doc, strip(6, 8));
      const entering = [];
      for (let step = 0; step < 12; step++) {
        entering.push(...await chunksDuring(peers[0], async () => {
          await doc.submit(shiftLayer("ground", at(12, 0, 0)));
          await doc.assertMirroredBy(...peers);
        }));
      }
      assert.deepEqual(entering, [3, 2, 1, 0]);
      assertCells(peers[0].mirror.world(), {});
    });

    test("a layer that is cloned as it moves to fewer keys arrives whole", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(posts(0, 2));
      const peers = await joinBothKinds(doc, box([8, 0, 0], [24, 16, 16]));
      await doc.submit(shiftLayer("ground", at(8, 0, 0)), cloneLayer("ground", "twin"));
      await doc.assertMirroredBy(...peers);
      assertCells(peers[1].mirror.cells("twin"), { "8,0,0": "1/0" });
    });

    test("commands that reach across the border stay right", async (t) => {
      const doc = await startDocument(t);
      const peers = await joinBothKinds(doc, strip(0, 1));
      const outside = box([20, 0, 0], [24, 3, 3]);
      for (const commands of [
        [fill("ground", box([-9, -2, -2], [30, 7, 7]), 1, { shape: "ellipsoid", hollow: true })],
        [["ground", 15, 9, 0, 2, 0, 16, 9, 0, 2, 0], fill("ground", outside, 3)],
        [command("box-copied", "ground", { ...outside, to: at(14, 10, 0), move: true })],
        [capture("ground", "stamp", strip(1, 2))],
        [command("template-placed", "ground", { templateId: "stamp", position: at(0, 0, 12) })],
        [command("layer-transformed", "ground", { flipX: true })],
        [command("position-rebased", "ground", { position: at(5, 5, 5) })],
        [shiftLayer("ground", at(-100, 0, 0)), dot(-90, 4), shiftLayer("ground", at(100, 0, 0))],
        [UNDO],
      ]) {
        const before = peers[0].mirror.revision;
        assert.equal(await doc.submit(...commands), before + 1);
        await doc.assertMirroredBy(...peers);
      }
    });

    test("boxes that wander follow seeded runs of every command", async (t) => {
      const doc = await startDocument(t);
      const random = new Random(5);
      const author = await doc.join({ area: "none" });
      const peers = await joinBothKinds(doc, cube(0, 9));
      for (let lap = 0; lap < 8; lap++) {
        times(15, () => author.post([random.pick([UNDO, ...times(4, () => anyCommand(random, author.mirror))])]));
        const [from, size] = [random.between(-20, 10), random.between(1, 20)];
        await Promise.all([author.settle(), ...peers.map((peer) => peer.changeArea(cube(from, from + size)))]);
        await Promise.all(peers.map((peer) => peer.call("info")));
        await doc.assertMirroredBy(...peers);
      }
    });

    test("a peer resumes with its box, and gets only what it missed there", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(posts(0, 40));
      const first = await doc.join({ spelling, area: strip(1, 2) });
      await first.drop();
      await doc.submit(dot(17, 5));
      await doc.submit(dot(500, 6));
      await doc.submit(shiftLayer("ground", at(-160, 0, 0)));
      await doc.server.kill();
      await doc.server.start();
      const second = await doc.resume(first);
      assert.deepEqual(second.all("state"), []);
      assert.deepEqual(second.entries.map((entry) => entry[2].action ?? entry[2]),
        [[1, 17, 0, 0, 5, 0], "position-updated"]);
      assert.deepEqual(keysIn(second.messages), [[11, 0, 0]]);
      await doc.assertMirroredBy(second);
    });

    test("check gives the digest of the area, once its chunks are there", async (t) => {
      const doc = await startDocument(t);
      const revision = await doc.submit(posts(0, 40));
      const peer = await doc.join({ spelling, area: strip(0, 1) });
      const from = peer.messages.length;
      peer.send([{ type: "area", area: strip(5, 9) }, { type: "check" }]);
      const checked = await peer.message("checked");
      assert.deepEqual(checked, { type: "checked", revision, digest: await doc.digest(strip(5, 9)) });
      assert.notEqual(checked.digest, await doc.digest(strip(5, 8)));
      assert.equal(keysIn(peer.messages.slice(from, peer.messages.indexOf(checked))).length, 4);
      await peer.message("synced", undefined, peer.messages.indexOf(checked));
    });

    test("a box with its corners swapped ends the connection", async (t) => {
      const peer = await (await startDocument(t)).join({ spelling });
      peer.send({ type: "area", area: cube(1, 0) });
      await refused(peer.ending(), "invalid", "area.max");
    });

    test("a peer is told in time that its token is expiring", async (t) => {
      const doc = await startDocument(t);
      const fresh = doc.server.token();
      const token = sign(secretOf(doc.server), { exp: nowSeconds() + 14 });
      const peer = await doc.join({ spelling, area: strip(0, 1), token });
      await peer.message("expiring");
      peer.send({ type: "token", token: fresh });
      assert.equal(await peer.submit([dot(0)]), 2);
      assert.equal(peer.all("expiring").length, 1);
    });
  });
}
