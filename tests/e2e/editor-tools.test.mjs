// Each tool of the editor, with real input. The tests of a page share it, and each starts from an empty layer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, openTab } from "./editor/controls.mjs";
import { openEditor } from "./editor/support.mjs";
import { SMALL, click, colorsAt, drag, hover, inView, locate, poseOf, setPose, settled, top } from "./editor/view.mjs";
import { addLayer, box, capture, cube, fill, removeLayer, times, updateLayer } from "./support/commands.mjs";
import { startBlank } from "./support/document.mjs";

const [STONE, GRASS, WATER, RED, STAIR] = [1, 2, 9, 21, 65];
/** Nearly along -Z, from above. */
const POSE = [0, 1, 0, 0.15, 0.75, 20];
const WORKSHOP = cube(-32, 32);

const onGrid = (x, z) => top(x, -1, z);
const row = (count, place, voxel = "1/0") => Object.fromEntries(times(count, (index) => [place(index), voxel]));

async function startWorkshop(t, options) {
  const doc = await startBlank(t, { preset: "classic" });
  const page = await openEditor(t, doc, { ...SMALL, ...options });
  await setPose(page, POSE);
  const cells = async (more) => Object.fromEntries(await doc.cells({ ...WORKSHOP, ...more }));
  return {
    doc,
    page,
    press: async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    },
    cellsBecome: (expected, more) => becomes(() => cells(more), expected),
    countBecomes: (expected) => becomes(async () => (await doc.call("count")).blocks, expected),
    /** The last outline is the tool's. */
    previewBecomes: (expected) => becomes(() => inView(page, (view) => view.outlines.marks.at(-1)?.box), expected),
    async startWith(...commands) {
      await doc.submit(fill("ground", WORKSHOP, 0), ...commands);
      await inView(page, (view) => view.session.doc.request("digest"));
      await settled(page);
    },
  };
}

test("the brushes", async (t) => {
  const { doc, page, press, cellsBecome, previewBecomes, startWith } = await startWorkshop(t);

  await t.test("place shows a ghost, builds on the grid and on faces, and undoes by stroke", async () => {
    const [grid] = await colorsAt(page, [onGrid(0, 0)]);
    await hover(page, onGrid(0, 0));
    await previewBecomes(cube(0, 1));
    assert.notDeepEqual(await colorsAt(page, [onGrid(0, 0)]), [grid]);
    assert.equal(await doc.revision(), 1);
    await click(page, onGrid(0, 0));
    await click(page, top(0, 0, 0));
    await click(page, [0.5, 1.5, 1]);
    const clicked = { "0,0,0": "1/0", "0,1,0": "1/0", "0,1,1": "1/0" };
    await cellsBecome(clicked);
    await drag(page, onGrid(-4, 4), onGrid(3, 4));
    const dragged = { ...clicked, ...row(8, (x) => `${x - 4},0,4`) };
    await cellsBecome(dragged);
    await press("Control+z");
    await cellsBecome(clicked);
    await press("Control+Shift+z");
    await cellsBecome(dragged);
  });

  await t.test("erase keeps to its level, takes water, and works in any visible layer", async () => {
    await startWith(fill("ground", box([0, 0, 0], [4, 2, 1]), STONE), ["ground", -3, 0, 0, WATER, 0],
      addLayer("over"), ["over", 3, 2, 3, RED, 0]);
    await press("2");
    await hover(page, top(0, 1, 0));
    await previewBecomes(box([0, 1, 0], [1, 2, 1]));
    await drag(page, top(0, 1, 0), top(3, 1, 0));
    await click(page, top(-3, 0, 0));
    await press("1");
    await page.keyboard.down("Shift");
    await click(page, top(3, 2, 3));
    await page.keyboard.up("Shift");
    await cellsBecome(row(4, (x) => `${x},0,0`));
    await doc.submit(removeLayer("over"));
  });

  await t.test("pick takes a block, and paint brushes it on without adding any", async () => {
    await startWith(fill("ground", box([0, 0, 0], [5, 1, 1]), STONE), ["ground", -3, 0, 0, RED, 0]);
    await press("4");
    await click(page, top(-3, 0, 0));
    assert.deepEqual(await inView(page, (view) => view.session.picked.value), { x: -3, y: 0, z: 0 });
    await press("3");
    await drag(page, top(1, 0, 0), top(7, 0, 0));
    await cellsBecome({ "-3,0,0": "21/0", "0,0,0": "1/0", ...row(4, (x) => `${x + 1},0,0`, "21/0") });
  });

  await t.test("Alt and a click pick, and the block turns and mirrors", async () => {
    await startWith(["ground", -3, 0, 0, STAIR, 1]);
    await press("1");
    await page.keyboard.down("Alt");
    await click(page, top(-3, 0, 0));
    await page.keyboard.up("Alt");
    for (const [x, key] of [[0, "r"], [2, "m"], [4, "Shift+m"]]) {
      await press(key);
      await click(page, onGrid(x, 0));
    }
    await cellsBecome({ "-3,0,0": "65/1", "0,0,0": "65/2", "2,0,0": "65/6", "4,0,0": "65/22" });
  });

  await t.test("nothing is added to a hidden layer", async () => {
    await startWith(updateLayer("ground", { visible: false }));
    await click(page, onGrid(0, 0));
    await page.getByText("The layer “Ground” is hidden").waitFor();
    await settled(page);
    await cellsBecome({}, { layerId: "ground" });
  });
});

test("the tools for volumes", async (t) => {
  const { doc, page, press, cellsBecome, countBecomes, previewBecomes, startWith } = await startWorkshop(t);
  const span = async (from, to, height) => {
    await drag(page, from, to);
    await click(page, [to[0], to[1] + height, to[2]]);
  };

  await t.test("a box takes a base and a height, and adds, paints or erases", async () => {
    await press("5");
    await drag(page, onGrid(-2, -2), onGrid(1, 0));
    await hover(page, top(1, 2, 0));
    await previewBecomes(box([-2, 0, -2], [2, 3, 1]));
    await page.getByText("4 × 3 × 3").waitFor();
    await press("Escape", "o");
    await span(onGrid(-2, -2), onGrid(1, 0), 3);
    await countBecomes([[STONE, 36 - 2]]);
    await press("o", "]");
    await button(page, "The shape paints").click();
    await span(top(0, 2, 0), top(4, 2, 0), -2);
    await countBecomes([[STONE, 30], [GRASS, 4]]);
    await button(page, "The shape erases").click();
    await span(top(-2, 2, -2), top(1, 2, 0), 0);
    await countBecomes([[STONE, 20], [GRASS, 2]]);
    await button(page, "The shape adds").click();
  });

  await t.test("a sphere is sized from its centre", async () => {
    await startWith();
    await press("6");
    await drag(page, onGrid(0, 0), onGrid(2, 0));
    await countBecomes([[GRASS, 81]]);
    assert.deepEqual((await doc.call("info")).layers[0].worldBounds, cube(-2, 3));
    await hover(page, onGrid(-6, 2));
    await previewBecomes(box([-8, -2, 0], [-3, 3, 5]));
  });

  const START = { "0,0,0": "1/0", "1,0,0": "2/0", "2,0,0": "65/0" };

  await t.test("a selection is turned, mirrored and nudged in place", async () => {
    await startWith(["ground", 0, 0, 0, STONE, 0, 1, 0, 0, GRASS, 0, 2, 0, 0, STAIR, 0]);
    await press("7");
    await span(top(0, 0, 0), top(2, 0, 0), 0);
    assert.deepEqual(await inView(page, (view) => view.session.selection.value), box([0, 0, 0], [3, 1, 1]));
    await press("r");
    await cellsBecome({ "1,0,1": "1/1", "1,0,0": "2/1", "1,0,-1": "65/1" });
    await press("r", "r", "r", "m", "PageUp", "Shift+ArrowLeft");
    await cellsBecome({ "1,1,0": "1/4", "0,1,0": "2/4", "-1,1,0": "65/4" });
    await press("Shift+ArrowRight", "PageDown", "m");
    await cellsBecome(START);
  });

  await t.test("it is copied and moved with a ghost, and erased", async () => {
    await press("c", "r");
    await hover(page, onGrid(-4, 2));
    await previewBecomes(box([-4, 0, 1], [-3, 1, 4]));
    const [[red, green]] = await colorsAt(page, [top(-4, 0, 2)]);
    assert.ok(green > red + 20, "the ghost's middle is grass");
    await click(page, onGrid(-4, 2));
    const copied = { "-4,0,3": "1/1", "-4,0,2": "2/1", "-4,0,1": "65/1" };
    await cellsBecome({ ...START, ...copied });
    await press("Escape", "g");
    await click(page, onGrid(3, 4));
    await cellsBecome({ "2,0,4": "1/0", "3,0,4": "2/0", "4,0,4": "65/0", ...copied });
    await press("Delete");
    await cellsBecome(copied);
  });

  await t.test("a template follows the cursor as a ghost, and lands there", async () => {
    await startWith(fill("ground", box([0, 0, 0], [3, 1, 1]), RED), capture("ground", "beam"),
      fill("ground", WORKSHOP, 0));
    await press("Escape", "\\");
    await openTab(page, "Templates");
    await page.getByText("beam", { exact: true }).click();
    await press("\\", "r");
    await settled(page);
    await hover(page, onGrid(2, 2));
    await previewBecomes(box([2, 0, 1], [3, 1, 4]));
    const [[red, , blue]] = await colorsAt(page, [top(2, 0, 3)]);
    assert.ok(red > blue + 50, "the ghost is red");
    await click(page, onGrid(2, 2));
    await cellsBecome(row(3, (z) => `2,0,${z + 1}`, "21/1"));
  });
});

test("one finger builds, and two orbit and zoom without building", async (t) => {
  const { page, cellsBecome } = await startWorkshop(t, { hasTouch: true });
  const devtools = await page.context().newCDPSession(page);
  const swipe = async (...steps) => {
    for (const [index, places] of steps.entries()) {
      const touchPoints = places.map(([x, y], id) => ({ x, y, id }));
      await devtools.send("Input.dispatchTouchEvent", { type: index === 0 ? "touchStart" : "touchMove", touchPoints });
    }
    await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  await page.touchscreen.tap(...await locate(page, onGrid(0, -3)));
  await swipe([await locate(page, onGrid(0, 2))], [await locate(page, onGrid(3, 2))]);
  await swipe([[260, 300], [300, 300]], [[290, 300], [390, 300]]);
  await settled(page);
  await cellsBecome({ "0,0,-3": "1/0", ...row(4, (x) => `${x},0,2`) });
  const [, , , yaw, , distance] = await poseOf(page);
  assert.ok(yaw < -0.1 && distance < 12, `${yaw} ${distance}`);
});
