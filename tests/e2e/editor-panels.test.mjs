// The panels for layers, objects and templates.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  becomes, button, centreOf, chooseInMenu, enter, infoBecomes, layerNames, openTab, rowOf, typeInto,
} from "./editor/controls.mjs";
import { openEditor } from "./editor/support.mjs";
import * as view from "./editor/view.mjs";
import { addLayer, addObject, at, box, fill, objectCommand, times } from "./support/commands.mjs";
import { startBlank, startDocument } from "./support/document.mjs";

async function drag(page, name, ontoName, dy) {
  const [from, to] = [await centreOf(button(page, name)), await centreOf(button(page, ontoName))];
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y + dy, { steps: 2 });
  await page.mouse.up();
}

test("the panels edit a document", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", box([0, 0, 0], [4, 1, 2]), 1));
  const page = await openEditor(t, doc);
  const stackBecomes = (...names) => infoBecomes(doc, layerNames, names);
  const layerBecomes = (name, field, value) =>
    infoBecomes(doc, ({ layers }) => layers.find((layer) => layer.name === name)?.[field], value);

  await t.test("layers are added, renamed, hidden and reordered", async () => {
    await button(page, "Add layer").click();
    await button(page, "Layer 2").dblclick();
    await enter(page, "Roof");
    await page.keyboard.press("F2");
    await page.locator("input:focus").pressSequentially("Never");
    await page.keyboard.press("Escape");
    await button(page, "Add layer").click();
    await button(rowOf(page, "Layer 3"), "Rename").click();
    await enter(page, "Sky");
    await stackBecomes("ground", "Roof", "Sky");

    await button(rowOf(page, "Roof"), "Hide").click();
    await layerBecomes("Roof", "visible", false);
    await button(rowOf(page, "Roof"), "Show").click();
    await layerBecomes("Roof", "visible", true);

    await drag(page, "Sky", "ground", 10);
    await stackBecomes("Sky", "ground", "Roof");
    await drag(page, "Sky", "ground", -10);
    await stackBecomes("ground", "Sky", "Roof");
    await button(rowOf(page, "ground"), "Drag to reorder").press("ArrowUp");
    await stackBecomes("Sky", "ground", "Roof");
    await page.keyboard.press("ArrowUp");
    await stackBecomes("Sky", "Roof", "ground");
  });

  await t.test("layers are cloned, moved, turned, merged and deleted, and that is undone", async () => {
    const clone = "ground (1)";
    await button(page, "ground").click();
    await button(page, "Clone layer").click();
    await stackBecomes("Sky", "Roof", "ground", clone);
    await typeInto(page.getByLabel("Layer Y"), "-5");
    await page.keyboard.press("Enter");
    await layerBecomes(clone, "position", at(0, -5, 0));
    await page.getByLabel("Compositing").selectOption("Replace");
    await layerBecomes(clone, "compositing", "replace");

    const { id: layerId } = (await doc.call("info")).layers.at(-1);
    await doc.submit([layerId, 0, -5, 0, 2, 0], [layerId, 1, -4, 0, 1, 0]);
    const marked = async () => [...await doc.cells({ layerId })].find(([, cell]) => cell.startsWith("2/"))[0];
    for (const [action, place] of [
      ["Turn layer left", "1,-5,2"], ["Turn layer right", "0,-5,0"],
      ["Mirror layer in X", "3,-5,0"], ["Mirror layer in Y", "3,-4,0"], ["Mirror layer in Z", "3,-4,1"],
    ]) {
      await button(page, action).click();
      await becomes(marked, place);
    }

    await button(page, "Merge down").click();
    await stackBecomes("Sky", "Roof", "ground");
    await layerBecomes("ground", "voxelCount", 17);
    await button(page, "Delete layer").click();
    await stackBecomes("Sky", "Roof");
    await page.keyboard.press("Control+z");
    await stackBecomes("Sky", "Roof", "ground");
    await page.keyboard.press("Control+Shift+z");
    await stackBecomes("Sky", "Roof");
    await button(page, "Undo").click();
    await layerBecomes("ground", "voxelCount", 17);
  });

  await t.test("objects are added, edited, moved and removed", async () => {
    const objectsBecome = (pick, expected) => infoBecomes(doc, ({ objectLayers }) =>
      Object.fromEntries(objectLayers.map(({ name, objects }) => [name, objects.map(pick)])), expected);
    const dialog = page.getByRole("dialog");
    await openTab(page, "Objects");
    await button(page, "Add object").click();
    await enter(page, "Start");
    await objectsBecome(({ name }) => name, { Objects: ["Start"] });
    await button(page, "Add object layer").click();
    await enter(page, "Spawns");

    await chooseInMenu(rowOf(page, "Start"), "Object actions", "Edit");
    await typeInto(dialog.getByLabel("X", { exact: true }), "900.5");
    await dialog.getByLabel("Layer").selectOption("Spawns");
    await typeInto(dialog.getByLabel("Properties"), '{"hp":3');
    await button(dialog, "Save").click();
    const [{ id, x }] = (await doc.call("info")).objectLayers[0].objects;
    // The dialog stays open on broken JSON, and saves only the fields that were changed in it.
    await doc.submit(objectCommand("object-updated", "Objects", { objectId: id, patch: { type: "theirs" } }));
    await typeInto(dialog.getByLabel("Properties"), '{"hp":3}');
    await button(dialog, "Save").click();
    await objectsBecome((object) => [object.x, object.type, object.properties],
      { Objects: [], Spawns: [[900.5, "theirs", { hp: 3 }]] });

    await chooseInMenu(rowOf(page, "Start"), "Object actions", "Move here");
    await button(rowOf(page, "Start"), "Hide").click();
    await objectsBecome((object) => [object.x, object.visible], { Objects: [], Spawns: [[x, false]] });
    await button(rowOf(page, "Spawns"), "Hide").click();
    await infoBecomes(doc, ({ objectLayers }) => objectLayers.map(({ visible }) => visible), [true, false]);
    await chooseInMenu(rowOf(page, "Start"), "Object actions", "Delete");
    await doc.submit(...times(101, (index) => addObject("Objects", `o${index}`, { x: index })));
    await button(page, "Show more").click();
    await chooseInMenu(rowOf(page, "o100"), "Object actions", "Go to it");
    await view.untilView(page, ({ rig }) => Math.abs(rig.pose[0] - 100) < 1);
    await chooseInMenu(rowOf(page, "Spawns"), "Object layer actions", "Add object");
    await enter(page, "Goal");
    await chooseInMenu(rowOf(page, "Objects"), "Object layer actions", "Delete");
    await objectsBecome(({ name }) => name, { Spawns: ["Goal"] });
  });

  await t.test("templates are captured, renamed and deleted", async () => {
    const templatesBecome = (expected) =>
      infoBecomes(doc, ({ templates }) => templates.map(({ name, voxelCount }) => [name, voxelCount]), expected);
    await openTab(page, "Layers");
    await button(page, "ground").click();
    await openTab(page, "Templates");
    await button(page, "Capture layer").click();
    await enter(page, "Hut");
    await templatesBecome([["Hut", 17]]);
    await button(rowOf(page, "Hut"), "Template actions").press("Enter");
    await page.locator("[role=menuitem]:focus").press("Enter");
    await enter(page, "Barn");
    await templatesBecome([["Barn", 17]]);
    await chooseInMenu(rowOf(page, "Barn"), "Template actions", "Delete");
    await templatesBecome([]);
  });

  await t.test("a selection is captured from all layers, and placed", async () => {
    await doc.submit(addLayer("chimney"), ["chimney", 1, 0, 0, 3, 0, 2, 0, 0, 3, 0]);
    await view.untilView(page, ({ session }) => session.layers.value.at(-1).id === "chimney");
    await view.setPose(page, [2, 0, 1, 0.3, 1, 20]);
    await button(page, "Select").click();
    await view.drag(page, view.top(0, 0, 0), view.top(1, 0, 0));
    await view.click(page, view.top(1, 0, 0));
    await button(page, "Capture selection").click();
    await enter(page, "Pair");
    await button(rowOf(page, "Pair"), "Place").click();
    await rowOf(page, "Pair").getByText("2×1×1").waitFor();
    await view.click(page, view.top(3, 0, 1));
    await becomes(() => doc.cells(box([-9, 1, -9], [9, 9, 9])), new Map([["2,1,1", "1/0"], ["3,1,1", "3/0"]]));
    await stackBecomes("Sky", "Roof", "ground", "chimney");
  });
});

test("on a tablet the panels fold away, and a finger drags a layer between two of the same rank", async (t) => {
  const doc = await startBlank(t);
  await doc.submit(...[["a", "5"], ["b", "5"], ["c", "51"], ["d", "6"]].map(([id, rank]) => addLayer(id, { rank })));
  const page = await openEditor(t, doc, { viewport: { width: 700, height: 900 }, hasTouch: true, isMobile: true });
  assert.equal(await page.getByRole("complementary").isVisible(), false);
  await button(page, "Panels").tap();

  const from = await centreOf(button(rowOf(page, "d"), "Drag to reorder"));
  const to = { x: from.x, y: (await centreOf(button(page, "b"))).y + 15 };
  const screen = await page.context().newCDPSession(page);
  for (const [type, ...touchPoints] of [["touchStart", from], ["touchMove", to], ["touchEnd"]]) {
    await screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await infoBecomes(doc, layerNames, ["a", "d", "b", "c"]);

  const controls = page.locator(":is(.top-bar, .side) :is(button, a, select):visible");
  const hardToTouch = await controls.evaluateAll((all) => all.filter((control) => {
    const { height, right } = control.getBoundingClientRect();
    return height < 44 || right > innerWidth;
  }).map(({ outerHTML }) => outerHTML));
  assert.deepEqual(hardToTouch, []);

  // Turning the tablet must not fold a panel's dialog away.
  await page.setViewportSize({ width: 1000, height: 700 });
  await openTab(page, "Objects");
  await button(page, "Add object").click();
  await page.getByRole("dialog").waitFor();
  await page.setViewportSize({ width: 700, height: 900 });
  await view.untilView(page, ({ canvas }) => canvas.width < 500);
  await button(page, "Cancel").click();
});
