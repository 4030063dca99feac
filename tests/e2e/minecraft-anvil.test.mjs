import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { expectedBlocks, startDesk } from "./minecraft/desk.mjs";
import { AIR, SECTOR, byte, bytes, column, nbt, region } from "./minecraft/make.mjs";
import { biomeAt, blocksOf, columnsOf, eachOfRegion, indexAt, tagsOf } from "./minecraft/read.mjs";
import { CHEST, CUBE, ITEMS, READ_ITEMS, STONE, motley, room } from "./minecraft/samples.mjs";
import { addLayer, at, box, command, defineBlock, fill, setVoxel, times } from "./support/commands.mjs";

const NEW_REGIONS = "dimensions/minecraft/overworld/region";
const chestAt = (x, y, z) => ({ id: "minecraft:chest", x, y, z, Items: ITEMS });
const solid = { blocks: () => STONE };
const striped = (x) => (x < 2 ? "minecraft:desert" : "minecraft:taiga");

const furnished = (x, z, options) =>
  column(x, z, {
    [-4]: { ...solid, biomes: () => "minecraft:deep_dark" },
    [-3]: { blocks: room, biomes: striped },
    [-2]: { biomes: striped },
    [-1]: { biomes: () => "minecraft:beach" },
  }, { entities: [chestAt(16 * x + 1, -47, 16 * z + 2)], InhabitedTime: 77n, ...options });

test("each version's layout gives the same blocks at the same coordinates", async (t) => {
  const desk = await startDesk(t);
  for (const version of [1631, 2528, 2529, 2865, 5023]) {
    const sections = { 0: { blocks: motley(40) }, 1: { blocks: (x) => (x ? AIR : STONE) }, 2: solid };
    await desk.run("import", `v${version}`, desk.write("r.-1.2.mca", region([column(-3, 70, sections, { version })])));
    const blocks = (x, y, z) => sections[y >> 4].blocks(x, y & 15, z);
    assert.deepEqual(await desk.blocks(`v${version}`), expectedBlocks(blocks, [16, 48, 16], [-48, 0, 1120]));
  }
});

test("the regions of one import share a layer, unless one could overwrite another", async (t) => {
  const desk = await startDesk(t);
  const file = (name, x) => desk.write(name, region([column(x, 0, { 0: solid })]));
  const files = [file("a/region/r.0.0.mca", 0), file("r.1.0.mca", 32), file("b/region/r.0.0.mca", 0)];
  await desk.run("import", "doc", ...files, "a", "b", file("one.mca", 0), "one.mca");
  const { layers } = await desk.doc("doc").call("info");
  assert.deepEqual(layers.map(({ voxelCount }) => voxelCount / 4096), [2, 1, 1, 1, 1, 1]);
});

test("numbered blocks become legacy ones, which cannot be exported", async (t) => {
  const desk = await startDesk(t);
  const array = (size, ...start) => bytes(times(size, (i) => start[i] ?? 0));
  const Sections = [{ Y: byte(1), Blocks: array(4096, -56, 35, 1), Data: array(2048, -29), Add: array(2048, 0, 2) }];
  desk.write("r.0.0.mca", region([{ x: 0, z: 0, nbt: nbt({ Level: { xPos: 0, zPos: 0, Sections } }) }]));
  await desk.run("import", "old", "r.0.0.mca");
  assert.deepEqual(await desk.blocks("old"), {
    "0,16,0": "legacy:200[meta=3]", "1,16,0": "legacy:35[meta=14]", "2,16,0": "legacy:513[meta=0]",
  });
  await desk.run("import", "newer", desk.write("r.0.0.mca", region([column(0, 0, { 0: solid }, { version: 2566 })])));
  const advice = /before Minecraft 1\.18: upgrade that world in the game first/;
  for (const call of [["old", "out"], ["old", "out.schem"], ["newer", "out"]]) {
    await desk.fails(advice, "export", ...call);
  }
  assert.ok(!desk.has("out"));
});

test("columns may be stored in any way, in a file of their own, or unpadded", async (t) => {
  const desk = await startDesk(t);
  const columns = [1, 2, 3].map((compression) => ({ ...column(compression, -1, { 0: solid }), compression }));
  desk.write("c.0.-1.mcc", deflateSync(column(0, -1, { 0: solid }).nbt));
  const external = { x: 0, z: -1, compression: 0x82, stream: Buffer.alloc(0) };
  await desk.run("import", "doc", desk.write("r.0.-1.mca", region([external, ...columns], { padded: false })));
  assert.deepEqual(await desk.blocks("doc"), expectedBlocks(() => STONE, [64, 16, 16], [0, 0, -16]));
});

test("a region's name says where it lies, and without one its columns do", async (t) => {
  const desk = await startDesk(t);
  const file = region([furnished(-1, 33)]);
  await desk.run("import", "unnamed", desk.write("upload", file));
  await desk.run("import", "renamed", desk.write("r.2.0.mca", file));
  assert.equal((await desk.blocks("unnamed"))["-15,-47,530"], CHEST);
  await desk.run("export", "renamed", "r.2.0.mca");
  const { tags } = columnsOf(desk.read("r.2.0.mca"))["31,1"];
  assert.deepEqual([tags.xPos, tags.zPos, tags.block_entities[0].x, tags.block_entities[0].z], [95, 1, 1521, 18]);
  await desk.fails(/the content lies in the region r\.2\.0\.mca/, "export", "renamed", "r.0.0.mca");
});

test("files without blocks are no error, and the summary says why", async (t) => {
  const desk = await startDesk(t);
  const entities = region([{ x: 0, z: 0, nbt: nbt({ DataVersion: 3465, Entities: [] }) }]);
  const files = [Buffer.alloc(0), Buffer.alloc(2 * SECTOR), entities]
    .map((file, x) => desk.write(`r.${x}.0.mca`, file));
  const { voxels, layers, notes } = await desk.run("import", "doc", ...files);
  assert.deepEqual([voxels, layers, notes.length], [0, 1, 1]);
  assert.match(notes[0].text, /no blocks.*entities/);
  desk.write("beta/region/r.0.0.mcr", entities);
  assert.match((await desk.run("import", "doc", "beta")).notes[0].text, /no r\.X\.Z\.mca in region/);
});

test("a world's folder is read in either layout, and in the dimension that is asked for", async (t) => {
  const desk = await startDesk(t);
  const folders = ["old/region", "old/DIM-1/region", "old/DIM1/region",
    ...["overworld", "the_nether", "the_end"].map((name) => `new/dimensions/minecraft/${name}/region`)];
  folders.forEach((folder, x) => desk.write(`${folder}/r.0.0.mca`, region([column(x, 0, { 0: solid })])));
  for (const [x, folder] of folders.entries()) {
    await desk.run("import", `doc${x}`, folder.slice(0, 3), "--dimension", ["overworld", "nether", "end"][x % 3]);
    assert.deepEqual(await desk.blocks(`doc${x}`), expectedBlocks(() => STONE, CUBE, [16 * x, 0, 0]));
  }
  await desk.run("export", "doc1", "hell", "--dimension", "nether");
  const { tags } = columnsOf(desk.read("hell/DIM-1/region/r.0.0.mca"))["1,0"];
  assert.deepEqual([tags.yPos, tags.sections.length], [0, 16]);
  await desk.fails(/hell: no Minecraft Java world with that dimension/, "import", "doc", "hell");
  await desk.fails(/overworld, nether or end, not "moon"/, "import", "doc", "old", "--dimension", "moon");
});

test("a world comes back with its chests, biomes, tags and version, but no unfinished column", async (t) => {
  const desk = await startDesk(t);
  const unfinished = column(1, 0, { 0: solid }, { Status: "minecraft:carvers" });
  desk.write("world/region/r.0.0.mca", region([furnished(0, 0), unfinished, column(2, 0, { [-4]: {} })]));
  desk.write("world/region/r.-1.0.mca", region([column(-1, 0, { 19: { blocks: motley(300) } })]));
  await desk.run("import", "first", "world");
  const hidden = await desk.blocks("first", ({ visible }) => !visible);
  assert.deepEqual(hidden, expectedBlocks(() => STONE, CUBE, [16, 0, 0]));

  await desk.run("export", "first", "out");
  const [home, west] = ["0", "-1"].map((x) => desk.read(`out/region/r.${x}.0.mca`));
  assert.deepEqual({ ...blocksOf(eachOfRegion(home)), ...blocksOf(eachOfRegion(west)) }, await desk.blocks("first"));
  assert.equal(home.length % SECTOR, 0);
  assert.deepEqual(Object.keys(columnsOf(home)), ["0,0", "2,0"]);
  const { tags } = columnsOf(home)["0,0"];
  assert.deepEqual([tags.DataVersion, tags.yPos, tags.InhabitedTime, tags.isLightOn], [3465, -4, 77, 0]);
  assert.deepEqual(tags.block_entities, [{ ...chestAt(1, -47, 2), Items: READ_ITEMS }]);
  const biomes = [[0, -64], [0, -48], [8, -48], [8, -17], [0, -16], [0, 319]].map(([x, y]) => biomeAt(tags, x, y, 0));
  assert.deepEqual(biomes.map((name) => name.slice(10)), ["deep_dark", "desert", "taiga", "taiga", "beach", "beach"]);
  assert.deepEqual([0, 33].map((cell) => indexAt(tags.Heightmaps.WORLD_SURFACE, 9, cell)), [17, 18]);
  assert.equal(tagsOf(desk.read("out/level.dat")).Data.DataVersion, 3465);

  await desk.run("import", "second", "out");
  await desk.run("export", "second", "again");
  assert.deepEqual(await desk.blocks("second"), await desk.blocks("first"));
  for (const name of ["level.dat", "region/r.0.0.mca", "region/r.-1.0.mca"]) {
    assert.deepEqual(desk.read(`again/${name}`), desk.read(`out/${name}`));
  }
});

test("palettes of 26.3 go out as they came in", async (t) => {
  const desk = await startDesk(t);
  await desk.run("import", "doc", desk.write("r.0.0.mca", region([furnished(0, 0, { version: 5023 })])));
  await desk.run("export", "doc", "out");
  const { sections } = columnsOf(desk.read(`out/${NEW_REGIONS}/r.0.0.mca`))["0,0"].tags;
  assert.deepEqual(sections.slice(0, 2).map((section) => section.block_states.palette), [[STONE], [
    { "": STONE },
    { "": AIR },
    { id: "minecraft:chest", properties: { facing: "west", type: "single", waterlogged: "false" } },
  ]]);
});

test("a turned layer's stairs and chests face the way that it was turned", async (t) => {
  const desk = await startDesk(t);
  const stairs = (facing, half, shape) => `minecraft:oak_stairs[facing=${facing},half=${half},shape=${shape}]`;
  const blocks = (x, y, z) => (y + z > 0 ? AIR : [stairs("north", "bottom", "inner_left"), CHEST][x] ?? AIR);
  desk.write("r.0.0.mca", region([column(0, 0, { 4: { blocks } }, { entities: [chestAt(1, 64, 0)] })]));
  const turns = [
    [{ rotation: 1 }, stairs("west", "bottom", "inner_left"), "south"],
    [{ flipX: true, flipY: true }, stairs("north", "top", "inner_right"), "east"],
  ];
  for (const [n, [transform, turned, facing]] of turns.entries()) {
    await desk.run("import", `doc${n}`, "r.0.0.mca", "--position", "32,0,32");
    await desk.doc(`doc${n}`).submit(command("layer-transformed", "overworld", transform));
    await desk.run("export", `doc${n}`, "out.mca");
    const found = blocksOf(eachOfRegion(desk.read("out.mca")));
    assert.deepEqual(Object.values(found).sort(), [CHEST.replace("west", facing), turned]);
    const columns = Object.values(columnsOf(desk.read("out.mca")));
    const [{ x, y, z, Items }] = columns.flatMap(({ tags }) => tags.block_entities);
    assert.deepEqual([found[[x, y, z]], Items], [CHEST.replace("west", facing), READ_ITEMS]);
  }
});

test("classic and colour blocks become the game's, in a new world of 26.1", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("doc");
  await doc.call("create", { preset: "classic" });
  const ids = Object.fromEntries((await doc.call("info")).blocks.map(({ id, name }) => [name, id]));
  const cases = [
    [ids.grass, {}, "grass_block[snowy=false]"],
    [ids.leaves, {}, "oak_leaves[distance=7,persistent=true]"],
    [ids["blue wool"], {}, "blue_wool"],
    [ids["glass slab"], {}, "glass"],
    [ids["planks stair"], {}, "oak_stairs[facing=south,half=bottom,shape=straight,waterlogged=false]"],
    [ids["stone ramp"], { rotation: 1, flipY: true },
      "stone_stairs[facing=east,half=top,shape=straight,waterlogged=false]"],
    [900, {}, "red_concrete"],
    [901, {}, "blue_stained_glass"],
    [ids["stone slab"], {}, "stone_slab[type=double,waterlogged=false]"],
  ];
  await doc.submit(
    defineBlock(900, { color: "#c00010" }),
    defineBlock(901, { color: "#2020c080", alphaMode: "blend" }),
    ...cases.map(([id, transform], x) => setVoxel("ground", at(x, 0, 0), id, transform)),
    setVoxel("ground", at(cases.length - 1, 0, 0), ids["stone slab"], { flipY: true, merge: true }),
  );
  await desk.run("export", "doc", "out");
  assert.deepEqual(
    blocksOf(eachOfRegion(desk.read(`out/${NEW_REGIONS}/r.0.0.mca`))),
    Object.fromEntries(cases.map(([, , state], x) => [[x, 0, 0], `minecraft:${state}`])),
  );
  assert.equal(tagsOf(desk.read("out/level.dat")).Data.DataVersion, 4790);
  assert.ok(tagsOf(desk.read("out/data/minecraft/world_gen_settings.dat")).data.dimensions["minecraft:overworld"]);

  await desk.fails(/out: it exists/, "export", "doc", "out");
  await doc.submit(["ground", 600, 320, 0, 1, 0]);
  await desk.fails(/reaches from Y 0 to 320/, "export", "doc", "tall");
  await doc.submit(["ground", 600, 320, 0, 0, 0, 600, 0, 0, 1, 0]);
  await desk.fails(/lies in 2 regions/, "export", "doc", "wide.mca");
});

test("--onto copies a world, and replaces only the columns that have changed", async (t) => {
  const desk = await startDesk(t);
  const level = gzipSync(nbt({ Data: { DataVersion: 3465 } }));
  const kept = { "level.dat": level, "entities/r.0.0.mca": Buffer.from("a cow") };
  Object.entries(kept).forEach(([name, content]) => desk.write(`world/${name}`, content));
  const original = region([0, 1, 2].map((x) => furnished(x, 0)));
  desk.write("elsewhere.mca", original);
  desk.write("world/region/r.1.0.mca", region([furnished(32, 0)]));
  desk.write("world/region/r.2.0.mca", region([furnished(64, 0)]));
  symlinkSync(desk.path("elsewhere.mca"), desk.path("world/region/r.0.0.mca"));
  await desk.run("import", "doc", "world/region/r.0.0.mca", "world/region/r.1.0.mca");
  const glass = defineBlock(900, { name: "minecraft:glass" });
  await desk.doc("doc").submit(glass, fill("overworld", box([16, -64, 0], [32, -60, 16]), 0), addLayer("new"),
    ["new", 1024, -47, 0, 900, 0, 100, 0, 0, 900, 0]);

  await desk.run("export", "doc", "world/copy", "--onto", "world");
  assert.deepEqual(readdirSync(desk.path("world/copy")).sort(), ["entities", "level.dat", "region"]);
  for (const name of [...Object.keys(kept), "region/r.1.0.mca"]) {
    assert.deepEqual(desk.read(`world/copy/${name}`), desk.read(`world/${name}`));
  }
  assert.deepEqual(desk.read("elsewhere.mca"), original);
  const home = desk.read("world/copy/region/r.0.0.mca");
  const [before, after] = [original, home].map(columnsOf);
  assert.deepEqual(Object.keys(after).filter((key) => !before[key]?.raw.equals(after[key].raw)), ["1,0", "6,0"]);
  assert.deepEqual([after["6,0"].tags.DataVersion, after["1,0"].tags.InhabitedTime], [3465, 77]);
  const inHome = Object.entries(await desk.blocks("doc")).filter(([cell]) => parseInt(cell) < 512);
  assert.deepEqual(blocksOf(eachOfRegion(home)), Object.fromEntries(inHome));

  // The document never had this column, so its air there is no hole.
  const [far, farBefore] = ["world/copy", "world"].map((world) => desk.read(`${world}/region/r.2.0.mca`));
  const added = { "1024,-47,0": "minecraft:glass" };
  assert.deepEqual(blocksOf(eachOfRegion(far)), { ...blocksOf(eachOfRegion(farBefore)), ...added });
  assert.deepEqual(columnsOf(far)["0,0"].tags.block_entities[0].Items, READ_ITEMS);

  await desk.run("export", "doc", "part", "--onto", "world", "--min", "16,-64,0", "--max", "17,-63,1");
  const { "16,-64,0": dug, ...rest } = blocksOf(eachOfRegion(original));
  assert.deepEqual([dug, blocksOf(eachOfRegion(desk.read("part/region/r.0.0.mca")))], [STONE, rest]);
  await desk.fails(/nowhere is no world/, "export", "doc", "lost", "--onto", "nowhere");
});

test("a column of more than a megabyte gets its own file, and data without room is counted", async (t) => {
  const desk = await startDesk(t);
  const book = (y, x, pages) => ({ id: "minecraft:lectern", x, y, z: 0, pages });
  const noise = (y) => times(16, (x) => book(y, x, randomBytes(24_000).toString("base64")));
  const dull = times(32, (n) => book(64 + (n >> 4), n & 15, "dull ".repeat(6000)));
  const entities = [...[0, 16, 32, 48].flatMap(noise), ...dull];
  const sections = Object.fromEntries(times(6, (y) => [y, solid]));
  desk.write("r.0.0.mca", region([column(0, 0, sections, { entities: [...entities, ...noise(80), ...noise(81)] })]));
  const { notes } = await desk.run("import", "doc", "r.0.0.mca");
  assert.deepEqual(notes.map(({ text, count }) => [/^block entities left out/.test(text), count]), [[true, 11]]);
  await desk.fails(/chunk 0,0 needs a file of its own/, "export", "doc", "out.mca");
  await desk.run("export", "doc", "out");
  assert.deepEqual(tagsOf(desk.read("out/region/c.0.0.mcc")).block_entities.filter(({ y }) => y < 80), entities);
});

test("a damaged region is refused with its name and the cause, and nothing comes in", async (t) => {
  const desk = await startDesk(t);
  const good = furnished(0, 0);
  const withBad = (bad) => region([good, { x: 5, z: 0, ...bad }]);
  const withStates = (states) =>
    withBad({ nbt: nbt({ DataVersion: 3465, sections: [{ Y: byte(2), block_states: states }] }) });
  const deep = Buffer.concat([Buffer.of(10, 0, 0), ...times(600, () => Buffer.of(10, 0, 0))]);
  const cases = [
    [region([good]).subarray(0, 5000), /truncated/],
    [region([good]).subarray(0, 2 * SECTOR + 50), /chunk 0,0: .*truncated/],
    [Buffer.alloc(3 * SECTOR, "foreign"), /no region/],
    [withBad({ stream: deflateSync(good.nbt).fill(7, 40, 60) }), /chunk 5,0: .*(corrupt|damaged)/],
    [withBad({ stream: Buffer.from("LZ4Block and then nonsense"), compression: 4 }), /chunk 5,0: /],
    [withBad({ stream: good.nbt, compression: 9 }), /compression, 9, is unknown/],
    [withBad({ stream: Buffer.alloc(0), compression: 0x82 }), /c\.5\.0\.mcc: .*No such file/],
    [withBad({ nbt: Buffer.alloc(65 << 20) }), /chunk 5,0: .*more than/],
    [withBad({ nbt: good.nbt.subarray(0, 300) }), /NBT is truncated/],
    [withBad({ nbt: Buffer.of(10, 0, 0, 12, 0, 0, 127, 255, 255, 255) }), /NBT is truncated/],
    [withBad({ nbt: deep }), /nests deeper than 512/],
    [withStates({ palette: [{ Name: STONE }, { Name: AIR }] }), /section 2: 0 longs of indices do not fit/],
    [withStates({ palette: [{ Name: "a[b=c]" }] }), /malformed/],
  ];
  await desk.run("import", "doc", desk.write("r.9.9.mca", region([good])));
  for (const [file, cause] of cases) {
    desk.write("world/region/r.0.0.mca", file);
    await desk.fails(new RegExp(`world: region/r\\.0\\.0\\.mca: .*${cause.source}`), "import", "doc", "world");
  }
  assert.equal(await desk.doc("doc").revision(), 1);
});
