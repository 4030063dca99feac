import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { startDesk } from "./minecraft/desk.mjs";
import { region, schem } from "./minecraft/make.mjs";
import { blocksOf, columnsOf, eachOfRegion, eachOfSchem, indexAt, tagsOf } from "./minecraft/read.mjs";
import { NEEDS_CORPUS, assertTally, corpusFiles, corpusPath } from "./support/corpus.mjs";

function withLegacyAsNumbers(each) {
  const values = {};
  const valueOf = (state) => (values[state] ??= state.replace(/^legacy:(\d+)\[meta=(\d+)\]$/, "$1:$2"));
  return (visit) => each((x, y, z, state) => visit(x, y, z, valueOf(state)));
}

test("each region gives its counts, bounds and digest", NEEDS_CORPUS, async (t) => {
  const desk = await startDesk(t);
  for (const [n, [name, { all_chunks: all, finished_only: finished }]] of corpusFiles("anvil").entries()) {
    await t.test(name, async () => {
      assert.equal((await desk.run("import", `doc${n}`, corpusPath(name))).voxels, all.count);
      assertTally(withLegacyAsNumbers(await desk.each(`doc${n}`, () => true)), all);
      if (finished.digest) assertTally(await desk.each(`doc${n}`), finished);
    });
  }
});

test("each schematic gives its counts, bounds and digest, and so does its export", NEEDS_CORPUS, async (t) => {
  const desk = await startDesk(t);
  for (const [n, [name, expected]] of corpusFiles("schem").entries()) {
    await t.test(name, async () => {
      await desk.run("import", `doc${n}`, corpusPath(name));
      assertTally(await desk.each(`doc${n}`), expected.blocks);
      // The readers of exports would take a minute.
      if (expected.block_data_bytes > 1e6) return;
      await desk.run("export", `doc${n}`, "out.schem");
      assertTally(eachOfSchem(desk.read("out.schem")), expected.blocks);
      assert.equal(tagsOf(desk.read("out.schem")).Schematic.Blocks.BlockEntities.length, expected.block_entities);
    });
  }
});

test("a natural region is exported with its blocks, chests, biomes, ticks and heights", NEEDS_CORPUS, async (t) => {
  const desk = await startDesk(t);
  const [name] = corpusFiles("anvil").find(([file]) => file.includes("1.18.1"));
  await desk.run("import", "doc", corpusPath(name));
  await desk.run("export", "doc", basename(name));
  const [given, written] = [readFileSync(corpusPath(name)), desk.read(basename(name))].map(columnsOf);
  const byCell = (a, b) => a.x - b.x || a.y - b.y || a.z - b.z;
  const essence = ({ tags }) => ({
    kept: [tags.DataVersion, tags.structures, tags.block_ticks, tags.block_entities.sort(byCell)],
    biomes: tags.sections.map(({ biomes }) => biomes).filter(Boolean),
    heights: Object.keys(tags.Heightmaps).sort().map((map) => indexAt(tags.Heightmaps[map], 9, 100)),
  });
  for (const key of Object.keys(given)) assert.deepEqual(essence(written[key]), essence(given[key]));

  await desk.run("export", "doc", "part.mca", "--min", "-16,-64,-16", "--max", "0,320,0");
  const corner = region([{ x: 31, z: 31, stream: given["31,31"].raw }]);
  assert.deepEqual(blocksOf(eachOfRegion(desk.read("part.mca"))), blocksOf(eachOfRegion(corner)));
});

test("bare names resolve to the default states of the game's report", NEEDS_CORPUS, async (t) => {
  const desk = await startDesk(t);
  desk.write("row.schem", schem(3, [3, 1, 1], { blocks: (x) => ["redstone_ore", "sunflower", "oak_stairs"][x] }));
  await desk.run("import", "doc", "row.schem", "--blocks", corpusPath("reports/blocks-26.1.min.json"));
  assert.deepEqual(Object.values(await desk.blocks("doc")), [
    "minecraft:redstone_ore[lit=false]",
    "minecraft:sunflower[half=lower]",
    "minecraft:oak_stairs[facing=north,half=bottom,shape=straight,waterlogged=false]",
  ]);
  const debug = [corpusPath("anvil/1.15-debug/r.0.0.mca"), "--blocks", corpusPath("reports/blocks-1.15.2.json")];
  const { newBlocks, notes } = await desk.run("import", "debug", ...debug);
  assert.deepEqual([newBlocks, notes], [11334, []]);
});
