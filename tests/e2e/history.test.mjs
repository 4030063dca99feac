import assert from "node:assert/strict";
import test from "node:test";
import { addLayer, at, box, command, cube, dot, fill, setVoxel, shiftLayer, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";

const submitAs = (doc, user, ...commands) =>
  doc.call("submit", { commands }, { token: doc.server.token({ user, role: "editor" }) });
const revisionsOf = async (doc, params) =>
  (await doc.call("history", params)).revisions.map(({ revision }) => revision);
const blamed = async (doc, position, more) => (await doc.call("blame", { position, ...more }))?.revision ?? null;

test("history says who did what and when, newest first and in pages", async (t) => {
  const start = Date.now();
  const doc = await startDocument(t);
  await submitAs(doc, "bob", setVoxel("ground", at(0, 0, 0), 1), dot(1), fill("ground", cube(40, 44), 2));
  await submitAs(doc, "eve", command("layer-transformed", "ground", { flipY: true }));
  await submitAs(doc, "eve", { action: "undo" });
  const { revisions } = await doc.call("history");
  assert.deepEqual(
    revisions.map(({ revision, user, actions }) => `${revision} ${user} ${actions}`),
    ["4 eve undo", "3 eve layer-transformed", "2 bob box-filled,voxels-patched,voxel-set", "1 ada added"],
  );
  assert.ok(revisions.every(({ time }) => time >= start && time <= Date.now()));
  assert.deepEqual(await revisionsOf(doc, { limit: 2 }), [4, 3]);
  assert.deepEqual(await revisionsOf(doc, { before: 3 }), [2, 1]);
  assert.deepEqual(await revisionsOf(doc, { user: "eve", before: 4 }), [3]);
  assert.deepEqual(await revisionsOf(doc, { user: "nobody" }), []);
});

test("blame follows a cell through moves, and looks inside a fill's box", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0), dot(20), addLayer("top", { rank: "z" }));
  await submitAs(doc, "bob", fill("ground", cube(0, 12), 2, { shape: "ellipsoid" }));
  const rebase = command("position-rebased", "ground", { position: at(7, 7, 7) });
  await doc.submit(shiftLayer("ground", at(100, 0, 0)), rebase);
  await doc.submit(["top", 106, 6, 6, 3, 0]);
  await doc.submit(dot(120, 0));
  assert.equal(await blamed(doc, at(100, 0, 0)), 2);
  assert.equal((await doc.call("blame", { position: at(106, 6, 6), layerId: "ground" })).user, "bob");
  assert.equal(await blamed(doc, at(106, 6, 6)), 5);
  assert.equal(await blamed(doc, at(120, 0, 0)), 6);
  assert.equal(await blamed(doc, at(20, 0, 0), { revision: 3 }), 2);
  assert.equal(await blamed(doc, at(101, 0, 0)), null);
});

test("a packed log gives the same history, blame, past, resume and undo", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  const users = ["bob", "eve", "mal"];
  const edits = [];
  const early = await doc.join();
  await early.drop();
  const peers = await Promise.all(users.map((user) => doc.join({ token: doc.server.token({ user }), area: "none" })));
  for (const turn of times(30, (round) => (round < 3 ? round : round % 2))) {
    for (let i = 0; i < 500; i++) {
      const [x, z] = [random.between(-60, 60), random.between(-60, 60)];
      edits.push({ revision: edits.length + 2, user: users[turn], x, z });
      peers[turn].post([["ground", x, 0, z, edits.length, 0]], { group: "all" });
    }
    await peers[turn].settle();
  }
  const past = await doc.call("digest", { revision: 5000 });
  await doc.call("compact");
  const newest = (wanted, limit) => edits.filter(wanted).map(({ revision }) => revision).reverse().slice(0, limit);

  assert.deepEqual(await revisionsOf(doc, { user: "mal", limit: 1000 }), newest(({ user }) => user === "mal", 1000));
  for (const edge of [2, 200]) {
    const inside = ({ x, z }) => x >= 3 && x < 3 + edge && z >= -1 && z < edge - 1;
    const bounds = box([3, -edge, -1], [3 + edge, edge, edge - 1]);
    assert.deepEqual(await revisionsOf(doc, { ...bounds, limit: 9000 }), newest(inside, 9000));
  }
  for (const x of times(40, (i) => i - 20)) {
    assert.equal(await blamed(doc, at(x, 0, 5)), newest((edit) => edit.x === x && edit.z === 5, 1)[0] ?? null);
  }
  await peers[2].submit([{ action: "undo" }]);
  const left = (await doc.call("count")).blocks.map(([blockId]) => edits[blockId - 1].user);
  assert.deepEqual([...new Set(left)].sort(), ["bob", "eve"]);
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual(await doc.call("digest", { revision: 5000 }), past);
  const resumed = await doc.resume(early);
  assert.deepEqual(resumed.all("state"), []);
  await doc.assertMirroredBy(resumed);
});
