import assert from "node:assert/strict";
import { test } from "node:test";
import { colorsOf, startDesk } from "./formats/desk.mjs";
import { readExport } from "./formats/vox.mjs";
import { updateLayer } from "./support/commands.mjs";
import { NEEDS_CORPUS, assertTally, corpusFiles, corpusPath } from "./support/corpus.mjs";

const inOurAxes = (cells) => (visit) => cells.forEach((value, place) => visit(...place.split(",").map(Number), value));
const inVoxAxes = (cells) => (visit) => inOurAxes(cells)((x, y, z, value) => visit(x, -z - 1, y, value));

test("the MagicaVoxel files of the corpus come in as expected, and go out again", NEEDS_CORPUS, async (t) => {
  const desk = await startDesk(t);
  for (const [number, [file, expected]] of corpusFiles("vox").entries()) {
    await t.test(file, async () => {
      const doc = await desk.import(`d${number}`, corpusPath(file));
      const { layers } = await doc.call("info");
      const shown = expected.scene_visible?.digest
        ? expected.scene_visible
        : (expected.scene_all ?? expected.models[0]);
      assertTally(inVoxAxes(await colorsOf(doc)), shown);
      // That reader takes minutes for the largest.
      if (shown.count < 50_000)
        assertTally(inVoxAxes(readExport(await desk.export(doc.name, "out.vox")).colors), shown);
      for (let frame = 1; !expected.has_scene_graph && frame < expected.model_count; frame++) {
        assertTally(inVoxAxes(await colorsOf(doc, { layerId: layers[frame].id })), expected.models[frame]);
      }
      if (!expected.scene_visible?.digest) return;
      await doc.submit(...layers.map(({ id }) => updateLayer(id, { visible: true })));
      assertTally(inVoxAxes(await colorsOf(doc)), expected.scene_all);
    });
  }
});

test("so do the JollyPixel files", NEEDS_CORPUS, async (t) => {
  const desk = await startDesk(t);
  for (const [number, [file, expected]] of corpusFiles("jollypixel").entries()) {
    const doc = await desk.import(`d${number}`, corpusPath(file));
    const cells = new Map([...(await doc.cells())].map(([place, cell]) => [place, cell.replace("/", ":")]));
    assertTally(inOurAxes(cells), expected.composited);
    const { layers, blocks, blocksets } = await doc.call("info");
    assert.deepEqual(
      [layers.map(({ name, voxelCount }) => [name, voxelCount]), blocks.length, blocksets.length, doc.summary.objects],
      [
        expected.layers.map(({ name, count }) => [name, count]),
        expected.embedded_blocks,
        expected.tilesets,
        expected.objects,
      ],
    );
    await desk.export(doc.name, "out.json");
    assert.equal(await (await desk.import(`again${number}`, "out.json")).digest(), await doc.digest());
  }
});
