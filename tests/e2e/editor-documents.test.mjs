// The editor's documents page, and files in and out.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { button, chooseInMenu } from "./editor/controls.mjs";
import {
  MARKUP, REFUSALS, alertWith, answer, card, countMarkup, dialog, dropFile, watchAddresses,
} from "./editor/pages.mjs";
import { loaded, openPage } from "./editor/support.mjs";
import { TWO_DOTS } from "./formats/samples.mjs";
import { box, cube, defineBlock, fill, times } from "./support/commands.mjs";
import { Document, createDocument, startDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { secretOf, sign } from "./support/jwt.mjs";
import { startServer } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

const openList = (t, server) => openPage(t, server, { token: server.token(), allowErrors: REFUSALS });
const listOf = (server) => http(server, "GET", "/v1/docs", { token: server.token() });

/** The strongest of red, green and blue in a document's picture. */
const tintOf = (page, name) => card(page, name).locator("img").evaluate(async (image) => {
  const context = new OffscreenCanvas(64, 64).getContext("2d");
  await image.decode().catch(() => undefined);
  if (!image.naturalWidth) return undefined;
  context.drawImage(image, 0, 0, 64, 64);
  const color = [0, 0, 0, 0];
  context.getImageData(0, 0, 64, 64).data.forEach((value, index) => (color[index % 4] += value));
  color.pop();
  return ["red", "green", "blue"][color.indexOf(Math.max(...color))];
});

test("the list shows who is online, and pictures that are lazy, kept, and bounded for a vast world", async (t) => {
  const { server } = await startDocument(t);
  const [cubed, vast] = [await createDocument(t, server, "a-cube"), await createDocument(t, server, "a-vast")];
  for (const name of times(20, (index) => `filler-${index}`)) await new Document(t, server, name).call("create");
  await cubed.submit(defineBlock(1, { color: "#ff0000" }), fill("ground", cube(0, 4), 1));
  await vast.submit(defineBlock(1, { color: "#0000ff" }), fill("ground", box([0, 0, 0], [600, 1, 16]), 1),
    fill("ground", cube(900_000, 900_002), 1));
  await cubed.join({ token: sign(secretOf(server), { sub: "eve", name: MARKUP }) });

  const page = await openPage(t, server);
  const addresses = watchAddresses(page);
  const asked = async (pattern) => (await addresses()).filter((address) => pattern.test(address));
  await answer(page.getByLabel("Invite link or token"), server.token());
  await card(page, "a-cube").getByRole("img", { name: MARKUP }).waitFor();
  assert.equal(await countMarkup(page), 0);
  assert.deepEqual([await tintOf(page, "a-cube"), await tintOf(page, "a-vast")], ["red", "blue"]);
  const query = new URL((await asked(/a-vast\/export/))[0]).searchParams;
  const [min, max] = ["min", "max"].map((key) => query.get(key).split(","));
  assert.ok(max.every((end, axis) => end - min[axis] <= 256), String(query));
  assert.deepEqual(await asked(/docs\/world\//), []);

  await cubed.submit(defineBlock(1, { color: "#00ff00" }));
  await page.reload();
  await eventually(async () => await tintOf(page, "a-cube") === "green", "a new picture");
  assert.equal(await tintOf(page, "a-vast"), "blue");
  await page.getByLabel("Search").pressSequentially("WORLD");
  await eventually(async () => (await asked(/docs\/world\/info/)).length, "the last document to come into sight");
  assert.equal((await asked(/a-vast\/export/)).length, 1);
});

test("documents are created, deleted after a question, brought back and purged", async (t) => {
  const server = await startServer(t);
  const page = await openList(t, server);
  await page.getByText("No documents yet").waitFor();
  for (const [kind, generator] of [["Empty", undefined], ["Flat", "flat"], ["Landscape", "classic"]]) {
    await button(page, "New document").click();
    await page.getByRole("radio", { name: kind }).check();
    if (kind === "Flat") {
      await answer(page.getByLabel("Name"), "My-Empty");
      await alertWith(page, "My-Empty");
    }
    await answer(page.getByLabel("Name"), `My ${kind}`);
    await page.getByRole("heading", { name: `My-${kind}` }).waitFor();
    await page.goBack();
    const { layers, blocks } = await new Document(t, server, `My-${kind}`).call("info");
    assert.deepEqual([layers[0].generator?.name, blocks.length > 0], [generator, true]);
  }

  const deleted = async () => (await listOf(server)).deleted?.map(({ name }) => name);
  const remove = async (choice) => {
    await chooseInMenu(page, "Actions for My-Empty", "Delete…");
    await button(dialog(page, "Delete My-Empty?"), choice).click();
  };
  await remove("Cancel");
  assert.equal(await deleted(), undefined);
  await remove("Delete");
  await page.getByText("Deleted (1)").click();
  assert.deepEqual([await deleted(), await card(page, "My-Empty").count()], [["My-Empty"], 0]);
  await button(page, "Bring back").click();
  await remove("Delete");
  await page.getByText("Deleted (1)").click();
  await button(page, "Delete for good…").click();
  await button(page, "Delete for good").click();
  await page.getByText("Deleted (1)").waitFor({ state: "detached" });
  assert.deepEqual([await deleted(), (await listOf(server)).docs.length], [undefined, 2]);
});

test("a dropped file becomes a document, and each download of that can be imported into it", async (t) => {
  const server = await startServer(t);
  const doc = new Document(t, server, "Two-dots");
  const page = await openList(t, server);
  const addresses = watchAddresses(page);
  await button(page, "Import…").waitFor();
  await dropFile(page, server, "torn.vox", TWO_DOTS.subarray(0, 30));
  await button(page, "Import").click();
  await alertWith(page, /torn\.vox/i);
  assert.deepEqual(await listOf(server), { docs: [] });
  await button(page, "Cancel").click();

  await dropFile(page, server, "Two döts.vox", TWO_DOTS);
  await button(page, "Import").click();
  await loaded(page);
  assert.equal((await doc.call("count")).total, 2);

  const files = [];
  for (const format of ["MagicaVoxel", "Minecraft schematic", "World JSON"]) {
    await button(page, "Download").click();
    await page.getByRole("radio", { name: format }).check();
    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
    files.push({ name: download.suggestedFilename(), buffer: readFileSync(await download.path()), mimeType: "" });
  }
  assert.deepEqual(files.map(({ name }) => name), ["Two-dots.vox", "Two-dots.schem", "Two-dots.json"]);

  const [vox, schematic, world] = files;
  const importAs = async (way) => {
    const before = await doc.revision();
    await page.getByRole("radio", { name: way }).check();
    await button(page, "Import").click();
    await dialog(page, "Import a file").waitFor({ state: "detached" });
    assert.equal(await doc.revision(), before + 1);
  };
  await dropFile(page, server, vox.name, vox.buffer);
  await importAs("As a template");
  await dropFile(page, server, world.name, world.buffer);
  await importAs("At its own coordinates");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Import a file").click()]);
  await chooser.setFiles(schematic);
  await importAs(/^Here/);
  const { layers, templates } = await doc.call("info");
  assert.deepEqual([...layers, ...templates].map(({ voxelCount }) => voxelCount), [2, 2, 2, 2]);
  assert.deepEqual(layers[1].worldBounds, layers[0].worldBounds);
  assert.deepEqual((await addresses()).filter((address) => address.includes("eyJ")), []);
});
