// Locked layers and protected boxes hold against every way of changing a document.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  REDO, UNDO, addLayer, addObject, addObjectLayer, at, box, capture, cloneLayer, command, cube, dot, fill,
  removeLayer, replaceChunks, setVoxel, shiftLayer, updateLayer,
} from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { CLASSIC, FLAT, addTerrain, columns, generate, setGenerator, startTerrain } from "./support/terrain.mjs";

const SPAWN = cube(2, 6);
const INSIDE = at(3, 3, 3);
const protect = (protection) => ({ action: "protection-defined", protection: { id: "spawn", ...protection } });
const UNPROTECT = { action: "protection-removed", protectionId: "spawn" };

const tokenOf = (doc, user) => doc.server.token({ user, role: "editor" });
const editor = (doc, user) => doc.join({ token: tokenOf(doc, user), clientId: user });

/** "ground" has a voxel in the box and one beside it. "beside" has one that lies outside. */
async function startSite(t, protection) {
  const doc = await startDocument(t);
  await doc.submit(
    setVoxel("ground", INSIDE, 1), setVoxel("ground", at(12, 3, 3), 2), addLayer("beside"),
    setVoxel("beside", at(9, 3, 3), 3), capture("ground", "pair"), protect({ users: ["owner"], ...protection }));
  return doc;
}

const copy = (layerId, min, to, more) =>
  command("box-copied", layerId, { ...box(min, min.map((n) => n + 1)), to, ...more });

const ON_GROUND = [
  setVoxel("ground", INSIDE, 7),
  setVoxel("ground", INSIDE, 7, { merge: true }),
  ["ground", 5, 5, 5, 7, 0],
  ["ground", 20, 0, 0, 7, 0, 2, 2, 2, 7, 0],
  command("voxel-removed", "ground", { position: INSIDE }),
  command("voxels-set", "ground", { entries: [{ position: INSIDE, blockId: 1, rotation: 1 }] }),
  command("voxels-removed", "ground", { entries: [{ position: INSIDE }] }),
  command("voxels-patched", "ground", { cells: [4, 4, 4, 7, 0] }),
  fill("ground", cube(-100, 3), 7),
  fill("ground", cube(-100, 100), 0),
  copy("ground", [12, 3, 3], at(4, 4, 4)),
  copy("ground", [3, 3, 3], at(30, 0, 0), { move: true }),
  copy("beside", [9, 3, 3], at(4, 4, 4), { targetLayerId: "ground" }),
  command("template-placed", "ground", { templateId: "pair", position: at(8, 4, 4) }),
  replaceChunks("ground", [[0, 0, 0, null]]),
  command("layer-transformed", "ground", { flipX: true }),
  shiftLayer("ground", at(100, 0, 0)),
  command("position-rebased", "ground", { position: at(1, 0, 0) }),
  command("merged", "ground", { targetLayerId: "beside" }),
  command("layer-moved", "ground", { rank: "zz" }),
  updateLayer("ground", { visible: false }),
  updateLayer("ground", { compositing: "replace" }),
  setGenerator(FLAT),
  removeLayer("ground"),
].map((one) => [one]).concat([
  [removeLayer("ground"), addLayer("ground")],
  [shiftLayer("ground", at(100, 0, 0)), setVoxel("ground", at(104, 4, 4), 7), shiftLayer("ground", at(-100, 0, 0))],
  [shiftLayer("beside", at(-5, 0, 0)), command("merged", "beside", { targetLayerId: "ground" })],
]);

const BY_OTHER_LAYERS = [
  [setVoxel("beside", INSIDE, 7)],
  [shiftLayer("beside", at(-4, 0, 0))],
  [cloneLayer("ground", "twin")],
  [addLayer("hidden", { options: { visible: false } }), setVoxel("hidden", INSIDE, 7)],
  [addTerrain("land", FLAT)],
];

const OUTSIDE_THE_BOX = [
  [["ground", 6, 5, 5, 7, 0, 1, 2, 2, 7, 0, 5, 6, 5, 7, 0, 2, 2, 1, 7, 0]],
  [fill("ground", cube(-1, 9), 7, { hollow: true })],
  [updateLayer("ground", { name: "Earth", properties: { a: 1 } })],
  [command("merged", "beside", { targetLayerId: "ground" })],
];

const ELSEWHERE = [
  [setVoxel("beside", at(6, 3, 3), 7)],
  [shiftLayer("beside", at(-3, 0, 0))],
  [copy("ground", [3, 3, 3], at(30, 0, 0), { targetLayerId: "beside" })],
  [removeLayer("beside")],
  [addObjectLayer("Things"), addObject("Things", "sign", INSIDE)],
];

async function assertRefused(doc, peer, commands) {
  const before = await doc.call("digest");
  const token = tokenOf(doc, peer.welcome.user);
  const ways = [
    () => peer.submit(commands),
    () => doc.call("submit", { commands }, { token }),
    () => peer.call("submit", { commands, dryRun: true }),
    async () => peer.call("stage.put", { ...(await peer.call("stage.open")), commands }),
  ];
  for (const way of ways) {
    await refused(way(), "forbidden", "protection").catch((error) => assert.fail(JSON.stringify(commands) + error));
  }
  const { stage } = peer.all("response").at(-2).result;
  await peer.call("stage.abort", { stage });
  assert.deepEqual(await doc.call("digest"), before);
}

async function assertApplies(doc, peer, commands) {
  const { revision, digest } = await doc.call("digest");
  await peer.submit(commands);
  assert.notEqual(await doc.digest(), digest, JSON.stringify(commands));
  await doc.submit({ action: "restored", revision });
}

for (const [name, protection, barred, allowed] of [
  ["a box", SPAWN, [...ON_GROUND, ...BY_OTHER_LAYERS], [...OUTSIDE_THE_BOX, ...ELSEWHERE]],
  ["a box of one layer", { ...SPAWN, layerId: "ground" }, ON_GROUND, [...BY_OTHER_LAYERS, ...OUTSIDE_THE_BOX]],
  ["a locked layer", { layerId: "ground" }, [...ON_GROUND, ...OUTSIDE_THE_BOX], [...BY_OTHER_LAYERS, ...ELSEWHERE]],
]) {
  test(`${name} stops all that would change it, and nothing else`, async (t) => {
    const doc = await startSite(t, protection);
    const [guest, owner] = [await editor(doc, "guest"), await editor(doc, "owner")];
    for (const commands of barred) {
      await assertRefused(doc, guest, commands);
      await assertApplies(doc, owner, commands);
    }
    for (const commands of allowed) await assertApplies(doc, guest, commands);
    await doc.assertMirroredBy(guest, owner);
  });
}

test("a box lies in the world, wherever the layer's chunks do", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(shiftLayer("ground", at(-21, 7, 1000)), protect(SPAWN));
  const guest = await editor(doc, "guest");
  for (const x of [1, 6]) await guest.submit([setVoxel("ground", at(x, 2, 5), 1)]);
  for (const x of [2, 5]) await refused(guest.submit([setVoxel("ground", at(x, 2, 5), 1)]), "forbidden", '"spawn"');
});

test("an undo, a redo and a stage from before the protection are refused until it goes", async (t) => {
  const doc = await startDocument(t);
  const guest = await editor(doc, "guest");
  const stage = await guest.call("stage.open");
  await guest.call("stage.put", { ...stage, commands: [setVoxel("ground", at(5, 5, 5), 3)] });
  await guest.submit([setVoxel("ground", INSIDE, 1)]);
  await guest.submit([setVoxel("ground", INSIDE, 2)]);
  await guest.submit([UNDO]);
  await doc.submit(protect(SPAWN));
  for (const step of [UNDO, REDO]) await refused(guest.submit([step]), "forbidden", '"spawn"');
  await refused(guest.call("stage.commit", stage), "forbidden", '"spawn"');
  assert.deepEqual((await doc.call("count")).blocks, [[1, 1]]);
  await doc.submit(UNPROTECT);
  await guest.submit([REDO]);
  await guest.call("stage.commit", stage);
  assert.deepEqual((await doc.call("count")).blocks, [[2, 1], [3, 1]]);
});

test("a user must be named by every protection that covers a cell, and admins need not be", async (t) => {
  const doc = await startSite(t, SPAWN);
  const owner = await editor(doc, "owner");
  await owner.submit([setVoxel("ground", INSIDE, 2)]);
  await doc.submit(protect({ id: "well", ...cube(3, 4), users: ["owner2", "own"] }));
  await refused(owner.submit([setVoxel("ground", INSIDE, 3)]), "forbidden", '"well"');
  await doc.submit(setVoxel("ground", INSIDE, 4));
  await doc.submit(protect({ id: "well", ...cube(3, 4), users: ["owner"] }));
  await owner.submit([setVoxel("ground", INSIDE, 5)]);
});

test("only admins change protections, by undo too", async (t) => {
  const doc = await startSite(t, SPAWN);
  const owner = await editor(doc, "owner");
  for (const commands of [[UNPROTECT], [protect(SPAWN)], [protect({ id: "x" }), { ...UNPROTECT, protectionId: "x" }]]) {
    await assertRefused(doc, owner, commands);
  }
  const admin = await doc.join({ clientId: "ada" });
  await admin.submit([protect({ id: "all" })]);
  await refused((await editor(doc, "ada")).submit([UNDO]), "forbidden", "admin");
  await refused(owner.submit([addLayer("new")]), "forbidden", '"all"');
});

test("terrain is generated in a protected box, but by the layer's own generator alone", async (t) => {
  const doc = await startTerrain(t);
  await doc.submit(protect(box([0, 20, 0], [8, 30, 40])));
  const guest = await editor(doc, "guest");
  await assertRefused(doc, guest, [setGenerator(FLAT), generate(columns(0, 1)), setGenerator(CLASSIC)]);
  await assertRefused(doc, guest, [setGenerator(false), setVoxel("ground", at(0, 20, 0), 20), setGenerator(CLASSIC)]);
  await assertRefused(doc, guest, [command("voxel-removed", "ground", { position: at(0, 20, 0) })]);
  await assertRefused(doc, guest, [shiftLayer("ground", at(0, 1, 0))]);
  await guest.submit([setVoxel("ground", at(8, 20, 0), 20)]);
  await guest.submit([generate(columns(0, 1))]);
  await guest.submit([UNDO]);
  assert.equal((await doc.call("count", box([0, 20, 0], [8, 30, 32]))).total, 8 * 10 * 32);
  assert.notEqual((await doc.call("get", { position: at(8, 20, 0) })).blockId, 20);
});

test("protections outlast a crash and a checkpoint", async (t) => {
  const doc = await startSite(t, { layerId: "ground" });
  for (const end of ["kill", "stop"]) {
    await doc.server[end]();
    await doc.server.start();
    await refused((await editor(doc, "guest")).submit([dot(0)]), "forbidden", "locked", '"ground"');
  }
  assert.deepEqual((await doc.call("info")).protections, [{ id: "spawn", layerId: "ground", users: ["owner"] }]);
});

test("a protection that would protect nothing, or is malformed, is refused", async (t) => {
  const doc = await startDocument(t);
  await refused(doc.submit(protect({ layerId: "gruond" })), "not-found", "protection.layerId");
  await refused(doc.submit(protect({ min: INSIDE })), "invalid", "protection.max");
  await refused(doc.submit(protect({ min: INSIDE, max: INSIDE })), "invalid", "empty");
  await refused(doc.submit(protect({ users: "ada" })), "invalid", "protection.users");
  await refused(doc.submit(protect({ users: [1] })), "invalid", "users[0]");
});
