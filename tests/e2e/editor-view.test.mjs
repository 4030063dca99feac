// What the editor's 3D view shows, and its cameras.
import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, chooseInMenu } from "./editor/controls.mjs";
import { openEditor } from "./editor/support.mjs";
import {
  SMALL, click, colorsAt, hover, inView, locate, poseOf, setPose, settled, top, untilView,
} from "./editor/view.mjs";
import {
  addLayer, addObject, addObjectLayer, at, box, cube, defineBlock, fill, shiftLayer,
} from "./support/commands.mjs";
import { startBlank } from "./support/document.mjs";

const [STONE, GRASS, WATER, GLASS, RED, WHITE] = [1, 2, 9, 20, 21, 200];
const MIDDLE = [280, 280];

const brightness = ([red, green, blue]) => red + green + blue;
const eyeOf = (page) => inView(page, (view) => view.rig.eye.toArray());
const apart = (a, b) => Math.hypot(...[0, 1, 2].map((axis) => a[axis] - b[axis]));

async function dragBy(page, [right, down], mouseButton) {
  await page.mouse.move(...MIDDLE);
  await page.mouse.down({ button: mouseButton });
  await page.mouse.move(MIDDLE[0] + right, MIDDLE[1] + down);
  await page.mouse.up({ button: mouseButton });
}

async function holdUntil(page, key, holds) {
  await page.keyboard.down(key);
  await untilView(page, holds);
  await page.keyboard.up(key);
  await settled(page);
}

/** Gives a function that gives the chunks of each job since. */
async function recordJobs(page) {
  await inView(page, (view) => {
    const jobs = (window.jobs = []);
    view.addEventListener("meshed", ({ detail }) => jobs.push(detail.map(({ key }) => key.join()).sort()));
  });
  return () => page.evaluate(() => window.jobs);
}

test("the cameras, in an endless world", async (t) => {
  const doc = await startBlank(t, { preset: "classic", generator: { name: "flat" } });
  const page = await openEditor(t, doc, SMALL);
  await chooseInMenu(page, "View distance", "48 cells");
  await setPose(page, [0, 4, 0, 0, 0.6, 30]);

  await t.test("the orbit camera turns about its target, zooms to the cursor and pans", async () => {
    await dragBy(page, [60, 20], "right");
    const turned = await poseOf(page);
    assert.deepEqual([turned.slice(0, 3), turned[3] < -0.3, turned[4] > 0.7, turned[5]], [[0, 4, 0], true, true, 30]);

    const place = await locate(page, top(6, 3, 0));
    await page.mouse.move(...place);
    await page.mouse.wheel(0, -400);
    await untilView(page, (view) => view.rig.distance < 20);
    assert.ok(apart([...await locate(page, top(6, 3, 0)), 0], [...place, 0]) < 2);

    const before = await poseOf(page);
    await dragBy(page, [80, 0], "middle");
    const panned = await poseOf(page);
    assert.deepEqual([panned[0] < before[0] - 2, panned[1], panned.slice(3)], [true, before[1], before.slice(3)]);
    await holdUntil(page, "ArrowRight", (view) => view.rig.yaw > 0);
  });

  await t.test("the fly camera turns about the eye, and goes where it looks", async () => {
    await setPose(page, [0, 20, 0, 0, 0.6, 30]);
    await page.keyboard.press("v");
    const eye = await eyeOf(page);
    await dragBy(page, [100, 0], "right");
    assert.ok(apart(await eyeOf(page), eye) < 1e-6 && (await poseOf(page))[3] < -0.5);
    await holdUntil(page, "w", (view) => view.rig.eye.x > 1);
    const [, y, z] = await eyeOf(page);
    assert.ok(y < eye[1] && z < eye[2]);
    await holdUntil(page, "e", (view) => view.rig.eye.y > 38);
    await button(page, "Orbit").click();
  });

  await t.test("the area follows, and a reload comes back to the same place", async () => {
    await setPose(page, [0, 4, 0, 0, 0.6, 60]);
    assert.equal(await doc.call("get", { position: at(200, 3, 0) }), null);
    await page.keyboard.down("Shift");
    await holdUntil(page, "d", (view) => view.rig.target.x > 200);
    await page.keyboard.up("Shift");
    const pose = await poseOf(page);
    const [[red, green, blue]] = await colorsAt(page, [pose.slice(0, 3)]);
    assert.ok(green > red + 30 && green > blue + 30, "there is grass");
    assert.equal(await inView(page, (view) => view.session.doc.getVoxel({ x: 0, y: 3, z: 0 })), null);
    await page.reload();
    await settled(page);
    assert.deepEqual(await poseOf(page), pose);
    await page.keyboard.press("f");
    await becomes(async () => (await poseOf(page)).slice(0, 3), [0, 4, 0]);
  });

  await t.test("an edit remeshes only the chunks that it touches, and an idle page asks for no frame", async () => {
    await setPose(page, [8, 4, 8, 0, 0.8, 24]);
    await hover(page, top(8, 3, 8));
    await settled(page);
    const jobs = await recordJobs(page);
    await click(page, top(8, 3, 8));
    await click(page, top(15, 3, 8));
    await settled(page);
    assert.deepEqual(await jobs(), [["0,0,0"], ["0,0,0", "1,0,0"]]);
    assert.ok(await inView(page, (view) => view.renderer.info.render.calls < 16));
    assert.equal(await inView(page, async (view) => {
      const { frame } = view.renderer.info.render;
      for (let count = 0; count < 10; count++) await new Promise(requestAnimationFrame);
      return view.renderer.info.render.frame - frame;
    }), 0);
  });

  await t.test("the user's own edit passes the chunks that wait", async () => {
    const jobs = await recordJobs(page);
    await inView(page, async (view) => {
      const { doc: client } = view.session;
      client.fill("ground", { min: { x: -48, y: -48, z: -48 }, max: { x: 64, y: -4, z: 64 }, blockId: 1 });
      await new Promise((resolve) => client.on("changes", resolve));
      view.hand.fill("add", { min: { x: 40, y: 40, z: 40 }, max: { x: 41, y: 41, z: 41 } });
    });
    await settled(page);
    const order = (await jobs()).map(String);
    assert.deepEqual([order.indexOf("2,2,2"), order.length > 5], [2, true]);
  });
});

test("the picture", async (t) => {
  const FAR = [60_000_000, 1_000_000, -60_000_000];
  const doc = await startBlank(t, { preset: "classic" });
  const put = (min, max, blockId) => fill("ground", box(min, max), blockId);
  await doc.submit(defineBlock(WHITE, { color: "#ffffff" }), put([-8, 0, -8], [8, 1, 8], WHITE),
    put([-6, 1, 5], [-5, 2, 6], GRASS), put([-3, 1, 5], [-2, 2, 6], RED), put([0, 1, 4], [2, 2, 6], WATER),
    put([4, 1, 4], [6, 2, 6], GLASS), put([-7, 5, -3], [-3, 6, 1], STONE), put([3, 5, -3], [7, 6, 1], GLASS));
  const page = await openEditor(t, doc, SMALL);
  const POSE = [0, 1, 1, 0.1, 0.7, 20];
  const POINTS = {
    open: top(0, 0, 0), roofed: top(-5, 0, -1), glazed: top(4, 0, -1), corner: [-1.9, 1, 5.5], wool: top(-3, 1, 5),
    grassTop: top(-6, 1, 5), grassSide: [-5.5, 1.3, 6], water: top(0, 1, 5), glass: top(4, 1, 5),
  };
  const colors = async (offset = [0, 0, 0]) => {
    const found = await colorsAt(page, Object.values(POINTS).map((point) => point.map((n, axis) => n + offset[axis])));
    return Object.fromEntries(Object.keys(POINTS).map((name, index) => [name, found[index]]));
  };
  let near;

  await t.test("a model is framed at first", async () => {
    await settled(page);
    assert.deepEqual((await poseOf(page)).slice(0, 3), [0, 3, 0]);
    for (const [x, y] of await Promise.all([[-8, 0, 8], [8, 0, -8], [8, 0, 8]].map((point) => locate(page, point)))) {
      assert.ok(x > 0 && x < 560 && y > 48 && y < 480, `${x}, ${y}`);
    }
  });

  await t.test("faces have their textures, water and glass show through, and roofs and corners shade", async () => {
    await setPose(page, POSE);
    await untilView(page, (view) => view.session.atlases.value.size === 1);
    near = await colors();
    const { open, roofed, glazed, corner, wool, grassTop, grassSide, water, glass } = near;
    const report = JSON.stringify(near);
    assert.ok(grassTop[1] > grassTop[0] && grassSide[0] > grassSide[1] && wool[0] > 2 * wool[1], report);
    assert.ok(water[2] > water[0] + 50 && water[0] > 70 && brightness(glass) > 600, report);
    assert.ok(brightness(roofed) < 0.8 * brightness(open) && brightness(corner) < 0.9 * brightness(open), report);
    assert.deepEqual(glazed, open);
  });

  await t.test("the past is shown and cannot be edited, and highlights and objects are marked", async () => {
    const revision = await doc.revision();
    await doc.submit(put([-7, 5, -3], [-3, 6, 1], 0), addObjectLayer("spawns"),
      addObject("spawns", "start", { name: "<b>Start</b>", ...at(6, 1, 7) }));
    await button(page, "<b>Start</b>").click();
    const chosen = await inView(page, (view) => view.session.activeObject.value);
    assert.deepEqual(chosen, { layerName: "spawns", id: "start" });
    await becomes(async () => (await colors()).roofed, near.open);

    await inView(page, (view, wanted) => {
      for (const step of [1, wanted + 1, wanted]) view.session.past.value = { revision: step };
    }, revision);
    await page.locator(`.viewport[data-revision="${revision}"]`).waitFor();
    assert.deepEqual([await colors(), await page.locator(".label").count()], [near, 0]);
    await click(page, top(-5, 5, -1));
    assert.deepEqual(await inView(page, (view) => view.session.picked.value), at(-5, 5, -1));
    assert.equal(await doc.revision(), revision + 1);

    await page.keyboard.press("Escape");
    await page.mouse.move(0, 0);
    await inView(page, ({ session }, highlight) => {
      session.past.value = null;
      session.highlights.value = [highlight];
    }, cube(-1, 2));
    const { open: [red, green], roofed } = await colors();
    assert.deepEqual([red > green + 10, roofed], [true, near.open]);
    await inView(page, ({ session }) => void (session.highlights.value = []));
    await doc.submit(put([-7, 5, -3], [-3, 6, 1], STONE));
  });

  await t.test("it is the same far from the origin, where the first camera finds it", async () => {
    await doc.submit(shiftLayer("ground", at(...FAR)));
    await page.keyboard.press("f");
    await untilView(page, (view) => view.rig.target.x > 1e6);
    await setPose(page, POSE.map((number, index) => number + (FAR[index] ?? 0)));
    const far = await colors(FAR);
    for (const name of Object.keys(POINTS)) assert.ok(apart(far[name], near[name]) < 4, `${name}: ${far[name]}`);
  });

  await t.test("in a sparse world the first camera finds something", async () => {
    await doc.submit(addLayer("other"), fill("other", cube(-5_000_000, -4_999_990), STONE));
    await page.keyboard.press("f");
    await untilView(page, (view) => view.guide.survey.value.spot && view.isSettled);
    assert.ok(await inView(page, (view) => view.session.doc.count().total > 0));
  });
});
