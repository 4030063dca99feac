import assert from "node:assert/strict";
import { test } from "node:test";
import { colorsOf, notesOf, startDesk } from "./formats/desk.mjs";
import {
  chunk,
  group,
  layer,
  material,
  model,
  palette,
  readExport,
  scene,
  shape,
  transform,
  voxFile,
} from "./formats/vox.mjs";
import { assertCells } from "./support/cells.mjs";
import { addLayer, at, box, defineBlock, fill, shiftLayer, times, updateLayer } from "./support/commands.mjs";

const [RED, GREEN, BLUE] = ["#ff0000ff", "#00ff00ff", "#0000ffff"];
const RGB = palette(...[RED, GREEN, BLUE].map((color) => color.slice(1)));
const dot = (color) => model([1, 1, 1], [[0, 0, 0, color]]);
const layersOf = async (doc) =>
  (await doc.call("info")).layers.map(({ name, visible, voxelCount }) => [name, visible, voxelCount]);

test("without a scene, models are frames in their own cells, with the default palette", async (t) => {
  const desk = await startDesk(t);
  const first = model(
    [4, 4, 4],
    [
      [1, 2, 3, 1],
      [0, 0, 0, 2],
      [0, 1, 0, 216],
      [0, 2, 0, 226],
      [0, 3, 0, 236],
      [3, 3, 3, 255],
    ],
  );
  const doc = await desk.import("a", "Walk.VOX", voxFile([chunk("NEWS", 7), chunk("PACK", 2), first, dot(1)]));
  assertCells(await colorsOf(doc), {
    "1,3,-3": "#ffffffff",
    "0,0,-1": "#ffffccff",
    "0,0,-2": "#ee0000ff",
    "0,0,-3": "#00ee00ff",
    "0,0,-4": "#0000eeff",
    "3,3,-4": "#111111ff",
  });
  assert.deepEqual(await layersOf(doc), [
    ["Walk", true, 6],
    ["Walk frame 2", false, 1],
  ]);
});

test("the scene graph turns, moves and hides", async (t) => {
  const desk = await startDesk(t);
  const doc = await desk.import(
    "a",
    "a.vox",
    voxFile([
      model(
        [3, 1, 1],
        [
          [0, 0, 0, 1],
          [2, 0, 0, 2],
        ],
      ),
      dot(3),
      dot(1),
      RGB,
      layer(0, { _name: "walls" }),
      layer(5, { _name: "off", _hidden: "1" }),
      transform(0, 1, { _t: "100 0 0" }),
      group(1, [2, 4, 5, 6]),
      // Its rows are (0, -1, 0), (1, 0, 0) and (0, 0, 1).
      transform(2, 3, { layer: 0, _r: "17", _t: "0 10 5" }),
      shape(3, 0, 1),
      transform(4, 7, { layer: 0, node: { _hidden: "1" } }),
      transform(5, 7, { layer: 5 }),
      transform(6, 7, { layer: 9 }),
      shape(7, 1),
    ]),
  );
  assertCells(await colorsOf(doc), { "99,5,-10": RED, "99,5,-12": GREEN, "100,0,-1": BLUE });
  assert.deepEqual(await layersOf(doc), [
    ["walls", true, 2],
    ["walls frame 2", false, 1],
    ["walls (hidden)", false, 1],
    ["off", false, 1],
    ["a 9", true, 1],
  ]);
  assert.deepEqual(notesOf(doc), { "models left out, as the scene does not use them": 1 });
});

test("the last model wins an overlap before version 200 and the first from then on, across layers", async (t) => {
  const desk = await startDesk(t);
  const placements = [
    [0, 0, 0],
    [1, 1, 0],
    [1, 1, 1],
    [2, 0, 1],
  ].map(([number, id, x]) => ({ models: [number], layer: id, _t: `${x} 0 0` }));
  for (const [version, expected] of [
    [150, [GREEN, BLUE]],
    [200, [RED, GREEN]],
  ]) {
    const doc = await desk.import(
      `v${version}`,
      "a.vox",
      voxFile([dot(1), dot(2), dot(3), RGB, scene(placements)], version),
    );
    assertCells(await colorsOf(doc), { "0,0,-1": expected[0], "1,0,-1": expected[1] });
  }
});

test("materials become groups, glass is blended, and all survive a round trip", async (t) => {
  const desk = await startDesk(t);
  const first = await desk.import(
    "a",
    "a.vox",
    voxFile([
      model(
        [3, 1, 1],
        times(3, (x) => [x, 0, 0, x + 1]),
      ),
      RGB,
      material(1, { _type: "_glass", _trans: "0.75" }),
      material(2, { _type: "_metal", _metal: "1", _rough: "0.25" }),
      material(3, { _type: "_emit", _weight: "0.5" }),
      material(256, { _type: "_glass" }),
    ]),
  );
  const looksOf = async (doc) => {
    const { blocks, materialGroups } = await doc.call("info");
    return blocks
      .map(({ color, alphaMode, materialGroup }) => [
        color,
        alphaMode,
        materialGroups.find(({ id }) => id === materialGroup),
      ])
      .sort();
  };
  assert.deepEqual(await looksOf(first), [
    ["#0000ff", "opaque", { id: "glow #0000ff 50%", emissive: "#0000ff", emissiveIntensity: 0.5 }],
    ["#00ff00", "opaque", { id: "metal 100%, rough 25%", metalness: 1, roughness: 0.25 }],
    ["#ff0000", "blend", { id: "glass 75%", opacity: 0.25 }],
  ]);
  await desk.export("a", "b.vox");
  assert.deepEqual(await looksOf(await desk.import("b", "b.vox")), await looksOf(first));
});

test("an export is split into models that another reader puts back together", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("a");
  await doc.call("create");
  await doc.submit(
    ...[RED, GREEN, BLUE].map((color, i) => defineBlock(i + 1, { color })),
    ...["low", "high", "off"].map((id) => addLayer(id)),
    shiftLayer("high", at(5, -3, 7)),
    updateLayer("off", { visible: false }),
    fill("low", box([-300, 0, -2], [301, 2, 1]), 1),
    fill("low", box([0, 0, -270], [1, 1, 0]), 3),
    fill("high", box([-2, -2, -2], [3, 4, 5]), 2),
    fill("off", box([0, 9, 0], [2, 10, 1]), 3),
  );
  const bytes = await desk.export("a", "a.vox");
  const { colors, sizes, layers } = readExport(bytes);
  assertCells(colors, await colorsOf(doc));
  assert.equal(Math.max(...sizes.flatMap(Object.values)), 256);
  assert.deepEqual(
    layers.map(({ _name, _hidden }) => _name + _hidden),
    ["low0", "high0", "off1"],
  );
  const again = await desk.import("b", "a.vox");
  assertCells(await colorsOf(again), colors);
  assert.deepEqual(await layersOf(again), await layersOf(doc));
  assert.ok((await desk.export("a", "b.vox")).equals(bytes));
});

test("more than 255 colours are reduced to near ones", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("a");
  const channels = (i) => [i % 10, Math.floor(i / 10) % 10, Math.floor(i / 100)].map((level) => 28 * level);
  await doc.call("create");
  await doc.submit(
    addLayer("l"),
    ["l", ...times(1000, (i) => [i, 0, 0, i + 1, 0]).flat()],
    ...times(1000, (i) => defineBlock(i + 1, { color: `#${Buffer.from(channels(i)).toString("hex")}` })),
  );
  const bytes = await desk.export("a", "a.vox");
  const { colors } = readExport(bytes);
  assert.deepEqual(
    [colors.size, new Set(colors.values()).size, notesOf(bytes)["colours reduced to 255"]],
    [1000, 255, 1000],
  );
  for (let i = 0; i < 1000; i++) {
    const got = Buffer.from(colors.get(`${i},0,0`).slice(1), "hex");
    assert.ok(
      channels(i).every((level, axis) => Math.abs(level - got[axis]) <= 28),
      `${channels(i)} became ${[...got]}`,
    );
  }
});

test("a damaged or absurd file is refused with its cause", async (t) => {
  const desk = await startDesk(t);
  const good = voxFile([dot(1), RGB, scene([{ models: [0] }])]);
  const doubling = times(40, (id) => group(id, [id + 1, id + 1]));
  for (const [name, bytes, cause] of [
    ["empty", "", /no MagicaVoxel file/],
    ["foreign", "Voxlap, perhaps", /no MagicaVoxel file/],
    ...[6, 14, 20, 50, good.length - 1].map((size) => [`cut-${size}`, good.subarray(0, size), /cut short/]),
    ["size", voxFile([model([1, 2 ** 31 - 1, 1], [])]), /SIZE at byte 20: a model cannot be 1 x 2147483647 x 1/],
    [
      "count",
      voxFile([chunk("SIZE", 1, 1, 1), chunk("XYZI", 2 ** 30)]),
      /XYZI at byte 44: it claims more than it holds/,
    ],
    ["children", voxFile([chunk("nGRP", 0, 0, -1)]), /claims more/],
    ["unsized", voxFile([chunk("XYZI", 0)]), /no SIZE/],
    ["model", voxFile([dot(1), scene([{ models: [4] }])]), /uses model 4/],
    ["node", voxFile([dot(1), transform(0, 8)]), /uses node 8/],
    ["loop", voxFile([dot(1), transform(0, 1), group(1, [0])]), /has a loop/],
    ["doubling", voxFile([dot(1), doubling, shape(40, 0)]), /too-large: .* more than 1048576 parts/],
    ["turn", voxFile([dot(1), scene([{ models: [0], _r: "5" }])]), /5 is no rotation/],
    ["far", voxFile([dot(1), scene([{ models: [0], _t: "99999999 0 0" }])]), /outside the world/],
  ])
    await desk.refuses(`${name}.vox`, bytes, cause);
});
