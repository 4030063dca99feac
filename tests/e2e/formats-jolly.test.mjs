import assert from "node:assert/strict";
import { test } from "node:test";
import { startDesk } from "./formats/desk.mjs";
import { assertServes, image, upload } from "./support/assets.mjs";
import { assertCells } from "./support/cells.mjs";
import {
  addLayer,
  addObject,
  addObjectLayer,
  at,
  box,
  capture,
  defineBlock,
  fill,
  setVoxel,
  shiftLayer,
  times,
  updateLayer,
} from "./support/commands.mjs";

const world = (version, fields) => JSON.stringify({ version, chunkSize: 16, layers: [], ...fields });
const voxel = (block, transform = 0) => ({ block, transform });
const spell = ({ block, transform }) => `${block}/${transform}`;
const runs = (chunks, fields) => world(5, { layers: [{ id: "l", palette: [voxel(1)], chunks }], ...fields });

/** Reads a layer of version 5 by the format's description alone, into the form of `cells`. */
function cellsIn({ palette, chunks, position = at(0, 0, 0) }, size) {
  const cells = new Map();
  for (const chunk of chunks) {
    for (const part of [chunk, chunk.partners].filter(Boolean)) {
      const values = times(part.runs.length / 2, (i) => Array(part.runs[2 * i]).fill(part.runs[2 * i + 1])).flat();
      assert.equal(values.length, part.cells?.length ?? size ** 3);
      let index = -1;
      values.forEach((value, i) => {
        index += 1 + (part.cells?.[i] ?? 0);
        const place = ["x", "y", "z"]
          .map((axis, n) => position[axis] + size * chunk.at[n] + (Math.floor(index / size ** n) % size))
          .join();
        if (value) cells.set(place, `${part === chunk ? "" : `${cells.get(place)}+`}${spell(palette[value - 1])}`);
      });
    }
  }
  return cells;
}

test("versions 1 and 2 have a map of voxels, in the world or in their layer", async (t) => {
  const desk = await startDesk(t);
  const tile = { col: 1, row: 2 };
  const doc = await desk.import(
    "a",
    "a.json",
    world(1, {
      tilesets: [{ id: "tiles", src: "tiles.png", tileSize: 32 }],
      blocks: [
        { id: 3, name: "wall", defaultTexture: { ...tile, tilesetId: "tiles" } },
        { id: 4, name: "wall" },
      ],
      layers: [
        { id: "top", name: "Top", order: 10, visible: false, offset: at(5, 0, 0), voxels: { "5,-1,2": voxel(3, 6) } },
        {
          id: "low",
          name: "Low",
          order: 9,
          position: at(0, 7, 0),
          properties: { a: [1] },
          voxels: { "-17,0,0": voxel(4), "1,1,1": voxel(9) },
        },
      ],
      objectLayers: [
        { name: "B", order: 1, objects: [] },
        { name: "A", order: 0, visible: false, objects: [{ id: "1", x: 0.5, y: 0, z: 1 }] },
      ],
    }),
  );
  const { layers, blocks, blocksets, objectLayers } = await doc.call("info");
  assert.deepEqual(
    layers.map(({ id, name, visible, position, properties }) => [id, name, visible, position, properties]),
    [
      ["low", "Low", true, at(0, 7, 0), { a: [1] }],
      ["top", "Top", false, at(5, 0, 0), {}],
    ],
  );
  assertCells(await doc.cells(), { "-17,7,0": "4/0", "1,8,1": "9/0" });
  assertCells(await doc.cells({ layerId: "top" }), { "5,-1,2": "3/6" });
  assert.deepEqual([blocks[0].defaultTexture, blocksets[0].slot], [{ ...tile, blocksetId: "tiles" }, 0]);
  assert.deepEqual(
    objectLayers.map(({ name, visible, objects }) => [name, visible, objects.length]),
    [
      ["A", false, 1],
      ["B", true, 0],
    ],
  );
});

test("versions 3 to 5 have runs, at any chunk size, however the text is laid out", async (t) => {
  const desk = await startDesk(t);
  for (const [version, chunkSize] of [
    [3, 2],
    [4, 16],
    [5, 64],
  ]) {
    const layer = {
      id: "l",
      name: '"chunks": [{\\',
      position: at(1, 2, 3),
      palette: [voxel(7), voxel(65537, 17)],
      chunks: [
        { at: [-1, 0, 2], runs: [1, 0, 2, 1, chunkSize ** 3 - 4, 0, 1, 2] },
        { at: [-2, 0, 2], cells: [1, 0, 3], runs: [2, 1, 1, 2], partners: { cells: [2], runs: [1, 2] } },
      ],
    };
    const text = JSON.stringify({ layers: [layer], version, chunkSize }, null, "\t").replaceAll("\n", "\r\n");
    const doc = await desk.import(`v${version}`, "saved.txt", `\ufeff${text}\r\n`);
    assertCells(await doc.cells(), cellsIn(layer, chunkSize));
    assert.equal(doc.summary.voxels, 6);
  }
});

test("an export holds the whole document, with its atlas", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("a");
  const atlas = image(100_000);
  await doc.call("create", { preset: "classic" });
  await doc.submit(
    { action: "blockset-added", blockset: { id: "own", asset: (await upload(doc, atlas)).hash, slot: 3 } },
    { action: "material-group-defined", group: { id: "shiny", metalness: 0.3 } },
    { action: "blend-group-defined", group: { id: "soft" } },
    defineBlock(3 * 65536 + 1, { name: "stone", defaultTexture: [1, 1] }),
    addLayer("upper", { rank: "zz", options: { compositing: "replace" } }),
    shiftLayer("upper", at(3, -5, 900)),
    updateLayer("upper", { visible: false, properties: { é: 1.5 } }),
    fill("ground", box([-20, -3, -260], [20, 9, -240]), 2, { shape: "ellipsoid" }),
    fill("upper", box([0, 0, 0], [17, 2, 3]), 3 * 65536 + 1),
    setVoxel("ground", at(2 ** 26 - 1, 0, 0), 64),
    setVoxel("ground", at(2 ** 26 - 1, 0, 0), 76, { flipY: true, merge: true }),
    capture("upper", "beam"),
    addObjectLayer("Spawns"),
    addObject("Spawns", "start", { x: 0.25 }),
  );
  const bytes = await desk.export("a", "a.json");
  const { version, chunkSize, layers, templates } = JSON.parse(bytes);
  assert.equal(version, 5);
  for (const layer of layers) assertCells(cellsIn(layer, chunkSize), await doc.cells({ layerId: layer.id }));
  assertCells(cellsIn(templates[0], templates[0].chunkSize), await doc.cells({ templateId: "beam" }));
  const again = await desk.import("b", "a.json");
  assert.equal(await again.digest(), await doc.digest());
  await assertServes(again, atlas);
  assert.ok((await desk.export("b", "b.json")).equals(bytes));
});

test("a world that meets taken ids, slots and names keeps its looks and changes nothing else", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("a");
  await doc.call("create", { preset: "classic" });
  await doc.submit(addObjectLayer("Spawns"));
  const before = await doc.call("info");
  await desk.import(
    "a",
    "a.json",
    world(2, {
      tilesets: [
        { id: "classic", src: "other.png" },
        { id: "linked", slot: 9, asset: { id: "7", kind: "tileset" } },
      ],
      blocks: [
        { id: 1, name: "marble", defaultTexture: { col: 0, row: 0, tilesetId: "classic" } },
        { id: 2, name: "sand", color: "#000000" },
      ],
      layers: [{ id: "ground", name: "Ground", voxels: { "0,0,0": voxel(1), "1,0,0": voxel(2), "2,0,0": voxel(3) } }],
      objectLayers: [{ name: "Spawns", objects: [{ id: "1", x: 0.5, y: 0, z: 0 }] }],
    }),
    "--position",
    "-10,0,0",
  );
  const { blocks, blocksets, layers, objectLayers } = await doc.call("info");
  assertCells(await doc.cells(), { "-10,0,0": "65537/0", "-9,0,0": "12/0", "-8,0,0": "65539/0" });
  assert.deepEqual(blocks.slice(0, -1), before.blocks);
  assert.equal(blocks.at(-1).defaultTexture.blocksetId, "classic-1");
  assert.deepEqual(
    blocksets.map(({ id, slot }) => [id, slot]),
    [
      ["classic", 0],
      ["classic-1", 1],
      ["linked", 9],
    ],
  );
  assert.deepEqual([layers[1].id, objectLayers[1].name, objectLayers[1].objects[0].x], ["ground-1", "Spawns-1", -9.5]);
  assert.deepEqual(JSON.parse(await desk.export("a", "b.json")).blocksets[2].asset, { id: "7", kind: "tileset" });
});

test("a damaged or foreign file is refused with its cause", async (t) => {
  const desk = await startDesk(t);
  const full = { at: [0, 0, 0], runs: [4096, 1] };
  const good = runs([full]);
  for (const [name, text, cause] of [
    ["empty", "", /no JollyPixel world, which starts with/],
    ["number", world(5, { x: 0 }).replace(":0", ":NaN"), /: bad JSON: invalid token near 'NaN'/],
    ["foreign", '{"name":"a package","version":1}', /no JollyPixel world/],
    ["wide", Buffer.from(`\ufeff${good}`, "utf16le"), /not UTF-16/],
    ...[1, 5, 40, good.length - 1].map((size) => [`cut-${size}`, good.slice(0, size), /cut short/]),
    ["twice", good + good, /expected the end/],
    ["newer", world(6), /version: expected an integer from 1 to 5/],
    ["deep", world(5, { x: 0 }).replace(":0", `:${"[".repeat(1e5)}${"]".repeat(1e5)}`), /nested more than/],
    ["short", runs([{ ...full, runs: [4095, 1] }]), /layers\[0\].chunks\[0\].runs: expected pairs that cover 4096/],
    ["value", runs([{ ...full, runs: [4096, 2] }]), /chunks\[0\].runs\[1\]/],
    ["repeated", runs([full, full]), /two are at \[0, 0, 0\]/],
    ["size", runs([], { chunkSize: 2 ** 30 }), /chunkSize/],
    ["vast", runs([{ ...full, runs: [2 ** 30, 1] }], { chunkSize: 1024 }), /too-large: .* more than 268435456 voxels/],
    ["far", runs([{ ...full, at: [2 ** 22, 0, 0] }]), /outside the world/],
    ["key", world(1, { layers: [{ voxels: { "1,2": voxel(1) } }] }), /layers\[0\].voxels\["1,2"\]: expected a key/],
    ["block", world(1, { blocks: [{ id: 1, color: "red" }] }), /blocks\[0\].color: expected #rrggbb/],
  ])
    await desk.refuses(`${name}.json`, text, cause);
});
