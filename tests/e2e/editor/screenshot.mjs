// Makes docs/editor.png. `./dev screenshot` runs it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { connect, inProject } from "../sdk/support.mjs";
import { addLayer, box, command, fill, times } from "../support/commands.mjs";
import { startBlank } from "../support/document.mjs";
import { openEditor } from "./support.mjs";
import { hover, setPose, settled, top } from "./view.mjs";

const [GRASS, COBBLE, PLANKS, GRAVEL, LOG, GLASS, RED, WHITE] = [2, 4, 5, 13, 17, 20, 21, 36];
const [COBBLE_SLAB, COBBLE_STAIR, RED_SLAB, RED_RAMP] = [73, 74, 91, 93];
const MAX_BYTES = 400_000;
/** The first level of air above the meadow. */
const GROUND = 37;

const lifted = (min, max) => box([min[0], min[1] + GROUND, min[2]], [max[0], max[1] + GROUND, max[2]]);
const put = (layer) => (min, max, blockId, more) => fill(layer, lifted(min, max), blockId, more);
const [land, house, tower] = ["ground", "Cottage", "Tower"].map(put);

const garden = [
  land([-12, 0, -9], [20, 14, 24], 0), land([-12, -3, -9], [14, 0, 12], GRASS, { shape: "cylinder" }),
  land([12, 0, -14], [22, 14, -6], 0), land([-2, -1, 3], [0, 0, 11], GRAVEL), land([0, -1, 5], [9, 0, 7], GRAVEL),
];

const cottage = [
  addLayer("Cottage"),
  house([-7, 0, -4], [5, 1, 3], COBBLE), house([-7, 1, -4], [5, 5, 3], WHITE), house([-6, 1, -3], [4, 5, 2], 0),
  ...[-7, 4].flatMap((x) => [-4, 2].map((z) => house([x, 1, z], [x + 1, 5, z + 1], LOG))),
  ...[-5, 1].map((x) => house([x, 2, 2], [x + 2, 4, 3], GLASS)),
  house([-7, 2, -2], [5, 4, 1], GLASS, { only: [WHITE] }),
  house([-2, 1, 2], [0, 4, 3], 0), house([-2, 0, 3], [0, 1, 4], COBBLE_STAIR, { transform: 2 }),
  ...times(4, (step) => [
    house([-7, 5 + step, step - 4], [5, 6 + step, 3 - step], PLANKS),
    house([-8, 5 + step, step - 5], [6, 6 + step, step - 4], RED_RAMP),
    house([-8, 5 + step, 3 - step], [6, 6 + step, 4 - step], RED_RAMP, { transform: 2 }),
  ]).flat(),
  house([-8, 8, -1], [6, 9, 0], RED), house([-8, 9, -1], [6, 10, 0], RED_SLAB),
  house([-5, 7, -2], [-4, 11, -1], COBBLE),
];

const watchtower = [
  addLayer("Tower"),
  tower([8, 0, -3], [13, 10, 2], COBBLE, { shape: "cylinder" }), tower([10, 0, 1], [11, 2, 2], 0),
  tower([10, 5, 1], [11, 7, 2], GLASS), tower([7, 10, -4], [14, 11, 3], PLANKS, { shape: "cylinder" }),
  tower([7, 11, -4], [14, 12, 3], COBBLE_SLAB, { shape: "cylinder" }),
  tower([8, 11, -3], [13, 12, 2], 0, { shape: "cylinder" }),
];

test("the screenshot", async (t) => {
  const doc = await startBlank(t, { preset: "classic", generator: { name: "classic", seed: 7 } });
  await doc.submit(command("terrain-generated", "ground", lifted([-16, 0, -16], [16, 1, 16])));
  await doc.submit(...garden, ...cottage, ...watchtower);
  const maya = await connect(t, doc, { token: doc.server.token({ user: "Maya", role: "editor" }), area: "none" });
  const selection = [[7, GROUND + 10, -4], [14, GROUND + 12, 3]];
  maya.setPresence({ cursor: [10, GROUND + 11, -1], selection });

  const page = await openEditor(t, doc, { user: "Ada", viewport: { width: 1360, height: 780 } });
  // So that it draws smooth edges, as it does with a graphics card.
  await page.addInitScript(() => {
    const { getExtension } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getExtension = function hideRenderer(name) {
      return name === "WEBGL_debug_renderer_info" ? null : getExtension.call(this, name);
    };
  });
  await page.reload();
  await setPose(page, [1, GROUND + 5, 0, 0.45, 0.29, 35]);
  await hover(page, top(3, GROUND - 1, 8));
  await settled(page);
  const input = await page.screenshot();
  const png = execFileSync("pngquant", ["--strip", "--speed=1", "--floyd=0.6", "-"], { input });
  assert.ok(png.length < MAX_BYTES, `it takes ${png.length} bytes`);
  writeFileSync(inProject("docs/editor.png"), png);
});
