// The editor's timeline, blame, snapshots and rollback.
import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, chooseInMenu, openTab } from "./editor/controls.mjs";
import { MARKUP, alertWith, answer, countMarkup, dialog } from "./editor/pages.mjs";
import { openEditor } from "./editor/support.mjs";
import { click, inView, setPose, top } from "./editor/view.mjs";
import { ORIGIN, at, box, dot, fill, times } from "./support/commands.mjs";
import { Document, startDocument } from "./support/document.mjs";

const submitAs = (doc, user, ...commands) => doc.call("submit", { commands }, { token: doc.server.token({ user }) });
const region = (page, name) => page.getByRole("region", { name });

/** Waits until the view draws that revision, with that many voxels. */
async function shows(page, revision, voxels) {
  await page.locator(`.viewport[data-revision="${revision}"]`).waitFor();
  await becomes(() => inView(page, (view) => view.reads.count().total), voxels);
}

test("a viewer scrubs through the past, and learns who placed a voxel then and now", async (t) => {
  const doc = await startDocument(t);
  const builder = await doc.join({ area: "none", token: doc.server.token({ user: "bob" }) });
  // Revision N has N - 1 voxels, up to 601.
  await Promise.all(times(600, (index) => builder.submit([["ground", index % 25, 0, Math.floor(index / 25), 1, 0]])));
  await submitAs(doc, MARKUP, dot(0, 2));
  const page = await openEditor(t, doc, { role: "viewer", viewport: { width: 960, height: 640 } });
  await openTab(page, "History");
  const slider = page.getByRole("slider", { name: "Revision" });
  const timeline = region(page, "Timeline");
  await timeline.getByText("of 602").waitFor();

  await setPose(page, [0, 0, 0, 0.5, 0.9, 14]);
  await click(page, top(0, 0, 0));
  const blame = region(page, "Who placed this");
  await blame.getByText("revision 602").waitFor();
  await blame.getByText(MARKUP).waitFor();
  assert.equal(await countMarkup(page), 0);

  const { x, y, width, height } = await slider.boundingBox();
  await page.mouse.move(x + width - 4, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 4 });
  await page.mouse.up();
  assert.deepEqual(await slider.boundingBox(), { x, y, width, height });
  const middle = Number(await slider.inputValue());
  assert.ok(Math.abs(middle - 301) < 10, String(middle));
  await shows(page, middle, middle - 1);
  await page.keyboard.press(",");
  await shows(page, middle - 1, middle - 2);
  await timeline.getByText("bob").waitFor();
  await blame.getByText(/Placed .* revision 2$/).waitFor();
  await blame.getByText("bob").waitFor();
  assert.equal(await page.getByRole("button", { name: /Restore|Roll back|New snapshot/ }).count(), 0);

  await answer(page.getByLabel("Go to revision"), "3");
  await shows(page, 3, 2);
  await button(page, "Older").click();
  await region(page, "Edits").getByRole("button", { name: "2–102" }).click();
  await shows(page, 102, 101);
  await submitAs(doc, "bob", dot(-1));
  await timeline.getByText("of 603").waitFor();
  await shows(page, 102, 101);
  await button(page, "Back to now").click();
  await shows(page, "live", 601);
});

test("an admin previews and rolls back a user, and a snapshot is viewed, restored, forked and deleted", async (t) => {
  const doc = await startDocument(t);
  await submitAs(doc, "bob", fill("ground", box([0, 0, 0], [4, 1, 4]), 1));
  const before = await doc.digest();
  const [ada, bob] = [await openEditor(t, doc, { role: "admin" }), await openEditor(t, doc, { user: "bob" })];
  await openTab(ada, "History");
  await button(ada, "New snapshot").click();
  await answer(dialog(ada, "New snapshot").getByLabel("Name"), MARKUP);
  await region(ada, "Snapshots").getByText(MARKUP).waitFor();
  assert.equal(await countMarkup(ada), 0);

  await submitAs(doc, "eve", fill("ground", box([0, 0, 0], [2, 3, 1]), 9));
  await submitAs(doc, "bob", dot(0, 5));
  await button(ada, "Roll back eve").click();
  assert.equal(await button(ada, "Roll back").isDisabled(), true);
  await button(ada, "Preview").click();
  await ada.getByText("5 voxels").waitFor();
  await ada.getByText("It would spare 1 later change.").waitFor();
  const marked = () => inView(ada, (view) => view.outlines.marks.filter((mark) => mark.fill).map((mark) => mark.box));
  await becomes(marked, [box([0, 0, 0], [2, 3, 1])]);
  assert.equal(await doc.revision(), 4);
  await submitAs(doc, "eve", dot(-5, 9));
  await button(ada, "Roll back").click();
  await alertWith(ada, "Rolled back eve. It spared 1 later change.");
  await shows(bob, "live", 17);
  const blocks = [ORIGIN, at(1, 0, 0), at(-5, 0, 0)].map(async (position) => await doc.call("get", { position }));
  assert.deepEqual((await Promise.all(blocks)).map(({ blockId }) => blockId), [5, 1, 9]);
  await becomes(marked, []);

  const menu = `Actions for ${MARKUP}`;
  await chooseInMenu(ada, menu, "View");
  await shows(ada, 2, 16);
  assert.equal(await button(ada, "Undo").isDisabled(), true);
  await button(ada, "Restore").click();
  await button(dialog(ada, "Restore"), "Restore").click();
  await Promise.all([shows(bob, "live", 16), shows(ada, "live", 16)]);
  assert.equal(await doc.digest(), before);

  await submitAs(doc, "bob", dot(9));
  await chooseInMenu(ada, menu, "Fork…");
  await answer(dialog(ada, "Fork").getByLabel("Name"), "copy");
  await ada.getByRole("heading", { name: "copy" }).waitFor();
  assert.equal(await new Document(t, doc.server, "copy").digest(), before);
  await ada.goBack();
  await ada.getByRole("heading", { name: "world" }).waitFor();
  await openTab(ada, "History");
  await chooseInMenu(ada, menu, "Delete…");
  await button(ada, "Delete").click();
  await region(ada, "Snapshots").getByText("None yet.").waitFor();
  assert.deepEqual((await doc.call("snapshot.list")).snapshots, []);
});
