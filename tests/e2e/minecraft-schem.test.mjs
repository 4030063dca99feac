import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { expectedBlocks, startDesk } from "./minecraft/desk.mjs";
import { AIR, bytes, column, ints, nbt, region, schem } from "./minecraft/make.mjs";
import { biomeAt, blocksOf, columnsOf, eachOfSchem, tagsOf } from "./minecraft/read.mjs";
import { CHEST, ITEMS, READ_ITEMS, REPORT, STONE, motley, room } from "./minecraft/samples.mjs";
import { addLayer, at } from "./support/commands.mjs";

const SIZE = [19, 35, 18];
const entities = [{ id: "minecraft:chest", at: [1, 1, 2], Items: ITEMS }];
const blocks = (x, y, z) => (x === 0 || y > 20 ? AIR : y < 2 ? room(x, y, z) : motley(200)(x, y, z));
const WE_OFFSET = { Metadata: { WEOffsetX: -2, WEOffsetY: 0, WEOffsetZ: -5 }, Offset: ints(700, 64, 700) };
const VARIANTS = [[2, WE_OFFSET], [3, { Offset: ints(-2, 0, -5) }], [3, { nested: false, ...WE_OFFSET }]];

const named = (palette, data) => data.map((index) => Object.keys(palette).find((name) => palette[name] === index));

test("a schematic lands with its low corner on the origin or on --position, or is a template", async (t) => {
  const desk = await startDesk(t);
  for (const [n, [version, tags]] of VARIANTS.entries()) {
    desk.write("house.schem", schem(version, SIZE, { blocks, entities, ...tags }));
    await desk.run("import", `doc${n}`, "house.schem", "--position", `${n},${-5 * n},0`);
    assert.deepEqual(await desk.blocks(`doc${n}`), expectedBlocks(blocks, SIZE, [n, -5 * n, 0]));
    await desk.run("import", `stamp${n}`, "house.schem", "--template");
    const { layers, templates } = await desk.doc(`stamp${n}`).call("info");
    // A template counts from its first voxel, and the schematic starts with a wall of air.
    assert.deepEqual([layers, templates.map(({ pivot }) => pivot)], [[], [at(1, 0, 5)]]);
  }
});

test("a schematic that is not gzipped, or too large to inflate at once, is streamed", async (t) => {
  const desk = await startDesk(t);
  const plain = gunzipSync(schem(2, SIZE, { blocks, entities }));
  const head = Buffer.byteLength("\n\0\tSchematic");
  const ballast = Buffer.concat([Buffer.of(7, 0, 0, 2, 16, 0, 0), Buffer.alloc(33 << 20)]);
  const large = gzipSync(Buffer.concat([plain.subarray(0, head), ballast, plain.subarray(head)]));
  for (const [n, file] of [plain, large].entries()) {
    await desk.run("import", `doc${n}`, desk.write("house.schem", file));
    assert.deepEqual(await desk.blocks(`doc${n}`), expectedBlocks(blocks, SIZE));
  }
});

test("dimensions are unsigned", async (t) => {
  const desk = await startDesk(t);
  desk.write("long", schem(2, [40_000, 1, 1], { blocks: (x) => (x < 39_999 ? AIR : STONE) }));
  await desk.run("import", "doc", "long");
  assert.deepEqual(await desk.blocks("doc"), { "39999,0,0": STONE });
});

for (const [version, format] of [[2, "schem2"], [3, "schem"]]) {
  test(`version ${version} comes back with its size, offset, chests and biomes`, async (t) => {
    const desk = await startDesk(t);
    const biomes = (x, y, z) =>
      (x > z ? "minecraft:desert" : version === 3 && y > 17 ? "minecraft:plains" : "mod:moor");
    const file = schem(version, SIZE, { blocks, biomes, entities, ...VARIANTS[version - 2][1] });
    await desk.run("import", "first", desk.write("house.schem", file));
    await desk.run("export", "first", "out.schem", "--format", format);

    const [given, written] = [file, desk.read("out.schem")].map(tagsOf).map((root) => root.Schematic ?? root);
    const essence = (tags) => ({
      head: [tags.Version, tags.DataVersion, tags.Width, tags.Height, tags.Length],
      offset: version === 3 ? tags.Offset : tags.Metadata,
      biomes: version === 3 ? named(tags.Biomes.Palette, tags.Biomes.Data) : named(tags.BiomePalette, tags.BiomeData),
      chests: (tags.Blocks ?? tags).BlockEntities.map(({ Id, Pos, Data, Items }) => [Id, Pos, Data?.Items ?? Items]),
    });
    assert.deepEqual(essence(written), essence(given));
    assert.deepEqual(essence(written).chests, [["minecraft:chest", [1, 1, 2], READ_ITEMS]]);
    assert.deepEqual(blocksOf(eachOfSchem(desk.read("out.schem"))), expectedBlocks(blocks, SIZE));

    await desk.run("import", "second", "out.schem");
    await desk.run("export", "second", "again.schem", "--format", format);
    assert.deepEqual(desk.read("again.schem"), desk.read("out.schem"));

    await desk.run("export", "first", "out.mca");
    const { tags } = columnsOf(desk.read("out.mca"))["0,0"];
    assert.deepEqual([biomeAt(tags, 12, 0, 0), biomeAt(tags, 0, 0, 12)], ["minecraft:desert", "mod:moor"]);
    assert.deepEqual([tags.DataVersion, tags.block_entities[0].Items], [3465, READ_ITEMS]);
  });
}

test("a box of a world becomes a schematic", async (t) => {
  const desk = await startDesk(t);
  const sections = { 0: { blocks: room, biomes: (x) => (x ? "minecraft:taiga" : "minecraft:desert") } };
  const chest = { id: "minecraft:chest", x: -15, y: 1, z: 2, Items: ITEMS };
  await desk.run("import", "doc", desk.write("r.-1.0.mca", region([column(-1, 0, sections, { entities: [chest] })])));
  await desk.run("export", "doc", "out.schem", "--min", "-15,1,2", "--max", "-11,2,3");
  assert.deepEqual(blocksOf(eachOfSchem(desk.read("out.schem"))), { "0,0,0": CHEST });
  const { Blocks, Biomes, Width } = tagsOf(desk.read("out.schem")).Schematic;
  assert.deepEqual([Width, Blocks.BlockEntities[0].Pos], [4, [0, 0, 0]]);
  const biomesIn = ({ Palette, Data }) => named(Palette, Data).map((name) => name.slice(10));
  assert.deepEqual(biomesIn(Biomes), ["desert", "desert", "desert", "taiga"]);
  await desk.run("export", "doc", "sky.schem", "--min", "-13,200,2", "--max", "-11,201,3");
  assert.deepEqual(biomesIn(tagsOf(desk.read("sky.schem")).Schematic.Biomes), ["desert", "taiga"]);
  await desk.doc("doc").submit(addLayer("far"), ["far", 70_000, 0, 0, 1, 0]);
  await desk.fails(/more than a schematic holds/, "export", "doc", "out.schem");
});

test("a report fills in defaults, and the summary lists what it does not know", async (t) => {
  const desk = await startDesk(t);
  const states = ["redstone_ore", "minecraft:lever[facing=east,face=roof,colour=red]", "mod:gizmo[b=1,a=2]"];
  desk.write("row.schem", schem(3, [3, 1, 1], { blocks: (x) => states[x] }));
  const { notes } = await desk.run("import", "doc", "row.schem", "--blocks", desk.write("blocks.json", REPORT));
  assert.deepEqual(Object.values(await desk.blocks("doc")), [
    "minecraft:redstone_ore[lit=false]", "minecraft:lever[face=wall,facing=east]", "mod:gizmo[a=2,b=1]",
  ]);
  const summary = notes.map(({ text }) => text).join("\n");
  assert.match(summary, /lever.*colour=red.*face cannot be roof.*\nmod:gizmo is not in/);
  await desk.run("import", "plain", "row.schem");
  assert.equal((await desk.blocks("plain"))["0,0,0"], "minecraft:redstone_ore");
  desk.write("bad.json", '{"a":1}');
  await desk.fails(/bad\.json: not a block report/, "import", "doc", "row.schem", "--blocks", "bad.json");
});

test("a damaged schematic is refused with its name and the cause, and nothing comes in", async (t) => {
  const desk = await startDesk(t);
  const small = (tags) => schem(2, [2, 1, 1], { blocks: () => STONE, ...tags });
  const good = schem(3, SIZE, { blocks });
  const flood = (...head) => gzipSync(Buffer.concat([Buffer.of(10, 0, 0, ...head), Buffer.alloc(4 << 20)]));
  const cases = [
    [Buffer.alloc(0), /truncated/],
    [good.subarray(0, good.length >> 1), /truncated/],
    [Buffer.from(good).fill(0, good.length - 8, good.length - 4), /gzip stream is corrupt/],
    [Buffer.from("a letter"), /not NBT/],
    [gzipSync(nbt({ Data: {} })), /no Sponge schematic/],
    [gzipSync(nbt({ Materials: "Alpha" })), /MCEdit/],
    [gzipSync(Buffer.concat([gunzipSync(good), Buffer.alloc(40 << 20)])), /inflates far beyond/],
    [flood(9, 0, 0, 10, 127, 255, 255, 255), /inflate to more than/],
    [flood(7, 0, 0, 255, 255, 255, 255), /negative length/],
    [small({ Version: 4 }), /version is 4/],
    [small({ Width: 65_535, Height: 65_535, Length: 65_535 }), /claims a size of 65535 x 65535 x 65535/],
    [small({ BlockData: bytes([0, 1]) }), /index 1 is not in the palette/],
    [small({ BlockData: bytes([-128, 0]) }), /fewer indices than cells/],
    [small({ BlockData: bytes([0, 0, 0]) }), /more indices than cells/],
    [small({ BlockData: bytes(Array(9).fill(-1)) }), /varint is too long/],
    [small({ Palette: { [STONE]: 2 ** 31 - 1 } }), /absurd index/],
    [small({ Palette: { "stone[facing": 0 } }), /is no block state/],
  ];
  await desk.run("import", "doc", desk.write("good.schem", good));
  for (const [file, cause] of cases) {
    await desk.fails(new RegExp(`bad\\.schem: .*${cause.source}`), "import", "doc", desk.write("bad.schem", file));
  }
  assert.equal(await desk.doc("doc").revision(), 1);
});

test("voxels that are placed from a template or copied keep their DataVersion", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("a");
  const cube = (state, DataVersion) => schem(2, [1, 1, 1], { blocks: () => state, DataVersion });
  await desk.run("import", "a", desk.write("old.schem", cube("minecraft:grass", 3120)), "--template");
  await desk.run("import", "a", desk.write("older.schem", cube("minecraft:grass_path", 2586)), "--template");
  await desk.run("import", "a", desk.write("new.schem", cube("minecraft:grass", 3465)));
  await desk.run("import", "a", desk.write("newer.schem", cube("minecraft:crafter", 3953)), "--position", "1,0,0");
  const command = (action, layerId, metadata) => ({ action, layerId, metadata });
  await doc.submit(
    command("template-placed", "new", { templateId: "old", position: at(16, 0, 0) }),
    command("template-placed", "new", { templateId: "older", position: at(32, 0, 0) }),
    command("box-copied", "newer", { min: at(1, 0, 0), max: at(2, 1, 1), to: at(48, 0, 0) }),
    ["new", 64, 0, 0, 9, 0],
  );
  const { notes } = await desk.run("export", "a", "r.0.0.mca");
  const versions = Object.values(columnsOf(desk.read("r.0.0.mca"))).map(({ tags }) => tags.DataVersion);
  assert.deepEqual(versions, [3465, 3120, 2844, 3953, 4790]);
  assert.equal(notes.find(({ text }) => /before 1.18/.test(text)).count, 1);
  await desk.run("export", "a", "part.schem", "--min", "16,0,0", "--max", "17,1,1");
  assert.equal(tagsOf(desk.read("part.schem")).Schematic.DataVersion, 3120);
});
