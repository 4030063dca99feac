// What the SDK does with the mistakes that JavaScript allows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "./sdk/support.mjs";
import { assertCells } from "./support/cells.mjs";
import { ORIGIN, at } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";

const STONE = { position: ORIGIN, blockId: 1 };

test("a wrong argument gets an error that names it, and is never passed over", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  const late = async () => client.addLayer(await "late");
  const cases = [
    [/^voxel/, "setVoxel", "ground"],
    [/position\.x/, "setVoxel", "ground", { ...STONE, position: at(0.5, 0, 0) }],
    [/position\.z/, "setVoxel", "ground", { ...STONE, position: { x: 0, y: 0 } }],
    [/blockId/, "setVoxel", "ground", { ...STONE, blockId: "1" }],
    [/NaN/, "setVoxel", "ground", { ...STONE, rotation: NaN }],
    [/^transform/, "setVoxel", "ground", { ...STONE, transform: 3 }],
    [/^transform/, "setVoxels", "ground", [{ ...STONE, transform: 3 }]],
    [/^fields/, "addLayer", "roof", "Roof"],
    [/^fields/, "cloneLayer", "ground", "roof", "Roof"],
    [/^patch/, "patchVoxels", "ground", [0, 0, 0, 1, 0]],
    [/^capture/, "captureTemplate", "ground", "post"],
    [/^commands/, "submit", { action: "undo" }],
    [/^transaction/, "transaction"],
    [/^transaction/, "transaction", late],
    [/cannot wait/, "transaction", () => Promise.resolve(client.addLayer("roof")).finally(() => {}).catch(() => {})],
    [/^point/, "localToWorld", "ground", at("1", 0, 0)],
    [/^point/, "localToWorld", "ground", [1, 2, 3]],
    [/^point/, "worldToLocal", "ground", at(0, NaN, 0)],
    [/^source/, "getVoxel", ORIGIN, "ground"],
    [/^count/, "count", "ground"],
    [/^digest/, "digest", "ground"],
    [/^box/, "read"],
    [/^max/, "read", { min: ORIGIN }],
    [/^options/, "mesher", true],
    [/"all", "none"/, "setArea"],
    [/^presence/, "setPresence", "here"],
    [/^event: .*changes/, "on", "change", () => {}],
    [/^listener/, "on", "status"],
  ];
  for (const [message, method, ...given] of cases) {
    await assert.rejects(async () => client[method](...given), { code: "invalid", message }, `${method} ${message}`);
  }
  await client.settled();
  assert.equal(await doc.revision(), 1);
});

test("cells may come in any typed array", async (t) => {
  const doc = await startDocument(t);
  const client = await connect(t, doc);
  for (const [x, Kind] of [Uint8Array, Int16Array, Float32Array].entries()) {
    await client.patchVoxels("ground", { cells: Kind.of(x, 0, 0, 5, 1) });
  }
  assertCells(await doc.cells(), { "0,0,0": "5/1", "1,0,0": "5/1", "2,0,0": "5/1" });
});

test("a closed client says so", async (t) => {
  const client = await connect(t, await startDocument(t));
  await client.close();
  for (const call of [() => client.setPresence({}), () => client.setArea("none")]) {
    assert.throws(call, { code: "abandoned", message: "the document was closed" });
  }
});
