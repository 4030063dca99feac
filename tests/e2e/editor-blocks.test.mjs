// The panels for blocks, colours and atlases.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  becomes, button, chooseInMenu, enter, infoBecomes, openTab, statusBecomes, typeInto,
} from "./editor/controls.mjs";
import { atlasOf } from "./editor/images.mjs";
import { NETWORK_ERRORS, openEditor } from "./editor/support.mjs";
import { click, settled, top } from "./editor/view.mjs";
import { assertServes, hashOf } from "./support/assets.mjs";
import { defineBlock, times } from "./support/commands.mjs";
import { startBlank } from "./support/document.mjs";

const [RED, CLEAR, GLASS] = [[255, 0, 0, 255], [0, 0, 0, 0], [0, 0, 255, 128]];

async function upload(page, name, buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Upload").click()]);
  await chooser.setFiles({ name, mimeType: "image/png", buffer });
}

/** Of the top face in a block's picture. */
const topColorOf = (locator) => locator.locator("canvas").evaluate((canvas) =>
  [...canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 4, 1, 1).data]);

test("the palette", async (t) => {
  const doc = await startBlank(t);
  await doc.submit(...times(5000, (index) =>
    defineBlock(index + 1, { name: `minecraft:oak_thing_${index}`, state: { half: "top" }, color: "#00ff00" })));
  const page = await openEditor(t, doc);
  const active = page.locator(".brush-summary");
  const activeBecomes = (name) => becomes(() => active.textContent(), name);
  const option = (name) => page.getByRole("option", { name, exact: true });
  const dialog = page.getByRole("dialog");

  await t.test("one of thousands of blocks is found by mouse, keys or search", async () => {
    await option("oak_thing_2 (half=top)").click();
    await activeBecomes("oak_thing_2 (half=top)");
    await page.keyboard.press("]");
    await activeBecomes("oak_thing_3 (half=top)");
    await page.keyboard.press("End");
    await option("oak_thing_4999 (half=top)").waitFor();
    assert.ok(await page.getByRole("listbox").getByRole("option").count() < 100);
    await page.keyboard.press("ArrowLeft");
    await activeBecomes("oak_thing_4998 (half=top)");

    await typeInto(page.getByRole("searchbox"), "Oak 4321 top");
    await becomes(() => page.getByRole("listbox").getByRole("option").count(), 1);
    await page.keyboard.press("Enter");
    await activeBecomes("oak_thing_4321 (half=top)");
    assert.deepEqual(await topColorOf(active), [0, 255, 0, 255]);
  });

  await t.test("a block is edited and deleted", async () => {
    const edited = ({ blocks }) => blocks.filter(({ id }) => id === 4322)
      .map(({ name, shapeId, alphaMode, state }) => [name, shapeId, alphaMode, state]);
    await button(page, "Edit block").click();
    await dialog.getByLabel("Shape").selectOption("Stair");
    await dialog.getByLabel("Transparency").selectOption("mask");
    await enter(page, "step");
    await infoBecomes(doc, edited, [["step", "stair", "mask", { half: "top" }]]);
    await button(page, "Delete block").click();
    await infoBecomes(doc, edited, []);
  });

  await t.test("a colour is picked", async () => {
    await openTab(page, "Colours");
    await option("#ffffff").click();
    await activeBecomes("#ffffff");
    await typeInto(page.getByLabel("Hex colour"), "0000FF");
    await activeBecomes("#0000ff");
    await page.getByRole("slider", { name: "Shade" }).hover();
    await page.mouse.down();
    await page.mouse.move(page.viewportSize().width - 1, 0);
    await page.mouse.up();
    await page.getByRole("slider", { name: "Hue" }).press("Home");
    await activeBecomes("#ff0000");
    await page.getByRole("slider", { name: "Shade" }).press("ArrowDown");
    await activeBecomes("#f50000");
  });

  await t.test("an atlas is uploaded, gives blocks, and is deleted", async () => {
    await openTab(page, "Atlases");
    await upload(page, "notes.png", Buffer.from("no image"));
    await page.getByText("“notes.png” cannot be an atlas: it is no image").waitFor();
    await upload(page, "long.png", atlasOf(1, times(8193, () => RED)));
    await page.getByText("it has 8193 × 1 pixels, and a side may have 8192").waitFor();

    const atlas = atlasOf(8, [GLASS, CLEAR, RED]);
    await upload(page, "mine.png", atlas);
    await typeInto(dialog.getByLabel("Tile size"), "8");
    await page.keyboard.press("Enter");
    await infoBecomes(doc, ({ blocksets }) => blocksets,
      [{ id: "mine", asset: hashOf(atlas), tileSize: 8, cols: 3, rows: 1, slot: 0 }]);
    await assertServes(doc, atlas);

    const made = ({ blocks }) => blocks.filter(({ defaultTexture }) => defaultTexture)
      .map(({ name, defaultTexture: { col }, alphaMode }) => [name, col, alphaMode]);
    await option("Tile 3").click();
    await button(page, "Make block").click();
    await enter(page, "brick");
    await activeBecomes("brick");
    await button(page, "Make all").click();
    await infoBecomes(doc, made, [["brick", 2, "opaque"], ["mine 1", 0, "blend"], ["mine 3", 2, "opaque"]]);

    await doc.submit(defineBlock(6000, { name: "tile alone", defaultTexture: [2, 0] }));
    await openTab(page, "Blocks");
    await typeInto(page.getByRole("searchbox"), "alone");
    await becomes(() => topColorOf(option("tile alone")), RED);

    await openTab(page, "Atlases");
    await chooseInMenu(page, "Atlas actions", "Delete atlas");
    await infoBecomes(doc, ({ blocksets }) => blocksets, []);
  });
});

test("two users colour an empty document at once, and neither's pick or undo spoils the other's", async (t) => {
  const doc = await startBlank(t);
  const [ada, bob] = await Promise.all(["ada", "bob"].map((user) =>
    openEditor(t, doc, { user, allowErrors: NETWORK_ERRORS })));
  async function build(page, color, x) {
    await typeInto(page.getByLabel("Hex colour"), color);
    await click(page, top(x, -1, 0));
  }
  async function colors() {
    const cells = await doc.cells();
    const { blocks } = await doc.call("info");
    return Object.fromEntries([...cells].map(([place, cell]) =>
      [place, blocks.find(({ id }) => id === parseInt(cell))?.color]));
  }

  // With the server away, neither knows of the other's pick.
  await Promise.all([ada, bob].map(settled));
  await doc.server.stop();
  await build(ada, "#ff0000", 0);
  await build(bob, "#0000ff", 3);
  await doc.server.start({ samePort: true });
  await becomes(colors, { "0,0,0": "#ff0000", "3,0,0": "#0000ff" });

  await statusBecomes(bob, "Saved");
  await build(bob, "#ff0000", -3);
  await becomes(colors, { "0,0,0": "#ff0000", "3,0,0": "#0000ff", "-3,0,0": "#ff0000" });
  await button(ada, "Undo").click();
  await becomes(colors, { "3,0,0": "#0000ff", "-3,0,0": "#ff0000" });
});
