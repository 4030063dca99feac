// The editor in Chromium, on a world of four million voxels: the first picture, and from a click to its mesh.
/* global document, window, MutationObserver */
import { expectEqual } from "./checks.mjs";
import { withDaemon } from "./daemon.mjs";
import { median } from "./median.mjs";
import { withScratchFolder } from "./processes.mjs";
import { markdownTable, NUMBER } from "./report.mjs";
import { importTerrain, terrainBatches } from "./terrain.mjs";

const VOXELS = 4_000_000;
const VIEWPORT = { width: 1280, height: 720 };
const CLICKS = 4;
const PATIENCE_MS = 300_000;

/** Runs in the page before its own scripts. A frame counts once a pixel of it can be read. */
function instrument() {
  const bench = (window.bench = {});
  const once = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));
  const mounted = new Promise((resolve) => new MutationObserver((_, observer) => {
    const view = document.querySelector(".viewport")?.view;
    if (!view) return;
    observer.disconnect();
    resolve(view);
  }).observe(document, { childList: true, subtree: true }));
  const finish = ({ renderer }) => {
    const gl = renderer.getContext();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return performance.now();
  };
  const settle = async (view) => {
    while (!view.isSettled || view.session.doc.status.openEdits) await new Promise((resume) => setTimeout(resume, 4));
    return finish(view);
  };

  bench.loaded = mounted.then(async (view) => {
    let meshed;
    view.addEventListener("meshed", () => (meshed = performance.now()));
    // The sky and the grid have four.
    do await once(view, "drawn");
    while (view.renderer.info.render.triangles <= 4);
    const first = finish(view);
    const whole = await settle(view);
    return { first, meshed, whole, voxels: view.session.doc.count().total, calls: view.renderer.info.render.calls };
  });

  bench.awaitClick = async () => {
    const view = await mounted;
    await settle(view);
    bench.clicked = Promise.all([once(view.canvas, "pointerdown"), once(view, "meshed").then(async () => {
      const meshed = performance.now();
      await once(view, "drawn");
      return [meshed, finish(view)];
    })]).then(([{ timeStamp }, [meshed, drawn]]) => ({ mesh: meshed - timeStamp, frame: drawn - timeStamp }));
  };
}

/** In a new context, so that nothing is cached. */
async function visit(browser, url, world) {
  const context = await browser.newContext({ viewport: VIEWPORT });
  const page = await context.newPage();
  const voxels = async () => (await world.call("count")).total;
  const before = await voxels();
  await page.addInitScript(instrument);
  await page.goto(url);
  const load = await page.evaluate(() => window.bench.loaded);
  expectEqual("the voxels that are shown", load.voxels, before);
  const clicks = [];
  for (let index = 0; index < CLICKS; index++) {
    await page.mouse.move(250 + 120 * index, 450);
    await page.evaluate(() => window.bench.awaitClick());
    await page.mouse.down();
    clicks.push(await page.evaluate(() => window.bench.clicked));
    await page.mouse.up();
  }
  await page.evaluate(() => window.bench.awaitClick());
  expectEqual("the voxels after the clicks", await voxels(), before + CLICKS);
  await context.close();
  return { load, clicks };
}

async function measureOn(daemon, runs) {
  const [{ chromium }, { SOFTWARE_WEBGL, launchOptions }, { within }] = await Promise.all(
    ["playwright-core", "../e2e/sdk/browser.mjs", "../e2e/support/wait.mjs"].map((name) => import(name)));
  const world = daemon.document("world");
  await world.call("create", { preset: "classic" });
  await importTerrain(world, terrainBatches(VOXELS));
  const url = `http://127.0.0.1:${daemon.port}/#token=${world.target.token}&doc=world`;
  const browser = await chromium.launch(launchOptions(...SOFTWARE_WEBGL));
  const visits = [];
  try {
    // The first warms up the browser's processes.
    for (let run = 0; run <= runs; run++) visits.push(await within(visit(browser, url, world), "a visit", PATIENCE_MS));
  } finally {
    await browser.close();
  }
  const loads = visits.slice(1).map(({ load }) => load);
  const clicks = visits.slice(1).flatMap((one) => one.clicks);
  return [
    ["Open the page, to the first picture of voxels", "ms", loads, "first"],
    ["To the last mesh", "ms", loads, "meshed"],
    ["To the picture of all of them", "ms", loads, "whole"],
    ["That picture", "draw calls", loads, "calls"],
    ["Click, to the new mesh", "ms", clicks, "mesh"],
    ["To its picture", "ms", clicks, "frame"],
  ].map(([work, unit, samples, figure]) => ({ work, unit, value: median(samples.map((sample) => sample[figure])) }));
}

const measure = ({ quick }) =>
  withScratchFolder((folder) => withDaemon(folder, (daemon) => measureOn(daemon, quick ? 1 : 5)));

const COLUMNS = { Work: ({ work }) => work, Median: ({ value }) => NUMBER.format(value), Unit: ({ unit }) => unit };

export const editor = { measure, format: (results) => markdownTable(COLUMNS, results) };
