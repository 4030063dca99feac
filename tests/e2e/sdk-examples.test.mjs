// The JavaScript in clients/examples/.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startBrowser, startSite } from "./sdk/browser.mjs";
import { inProject } from "./sdk/support.mjs";
import { at, box, shiftLayer } from "./support/commands.mjs";
import { startBlank } from "./support/document.mjs";
import { buildFolder, environment } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

test("the Node.js script builds a tower", async (t) => {
  const doc = await startBlank(t);
  const env = environment({ VOXSYNC_URL: doc.server.url, VOXSYNC_TOKEN: doc.server.token() });
  const printed = execFileSync(process.execPath, [inProject("clients/examples/tower.mjs"), "world"], { env });
  assert.equal(String(printed), "its centre is at { x: 23.5, y: 6.5, z: 3.5 }\nas of revision 2\n");
  assert.deepEqual((await doc.call("info")).layers[0].worldBounds, box([20, 0, 0], [27, 13, 7]));
});

/** How many pixels of a screenshot have the colours of grass, of brick and of the mortar in its texture. */
async function countPixels(page, options) {
  return page.evaluate(async (png) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const { data } = pen.getImageData(0, 50, image.width, image.height - 50);
    const counts = { grass: 0, brick: 0, mortar: 0 };
    for (let i = 0; i < data.length; i += 4) {
      const [red, green, blue] = data.subarray(i, i + 3);
      if (green > 1.5 * red && green > 1.5 * blue) counts.grass++;
      else if (red > 2 * green) counts.brick++;
      else if (blue > 100 && Math.abs(red - blue) < 20) counts.mortar++;
    }
    return counts;
  }, (await page.screenshot(options)).toString("base64"));
}

test("the three.js page on another origin draws its own atlas, edits, and follows others", async (t) => {
  const doc = await startBlank(t);
  const site = await startSite(t, (path) => {
    const file = inProject(`clients/examples${path.replace(/\/$/, "/index.html")}`);
    return existsSync(file) ? readFileSync(file, "utf8").replace("http://127.0.0.1:7464", doc.server.url) : undefined;
  });
  const page = await (await startBrowser(t)).newPage();
  const shows = (voxels) => page.getByText(`online, ${voxels} voxels, 0 open edits`).waitFor();
  await page.goto(`${site}/three/#document=world&token=${doc.server.token({ role: "editor" })}`);
  await shows(480);
  await page.mouse.click(400, 230);
  await shows(481);
  assert.deepEqual((await doc.call("count")).blocks, [[1, 416], [2, 65]]);
  const { grass, brick, mortar } = await countPixels(page, { path: join(buildFolder, "three.png") });
  assert.ok(grass > 15_000 && brick > 3000 && mortar > 1000, JSON.stringify({ grass, brick, mortar }));
  await doc.submit(shiftLayer("island", at(1000, 0, 0)));
  await eventually(async () => (await countPixels(page)).grass === 0, "the island to move out of sight");
});
