// The editor's status, what it lets a viewer do, and what becomes of edits when things go wrong.
import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button, enter, infoBecomes, layerNames, openTab, rowOf, statusBecomes } from "./editor/controls.mjs";
import { NETWORK_ERRORS, loaded, openEditor } from "./editor/support.mjs";
import { atlasOf } from "./editor/images.mjs";
import { click, inView, setPose, settled, top } from "./editor/view.mjs";
import { onLan } from "./sdk/browser.mjs";
import { upload } from "./support/assets.mjs";
import { addLayer, addObject, addObjectLayer, capture, cube, defineBlock, times } from "./support/commands.mjs";
import { startBlank, startDocument } from "./support/document.mjs";
import { limitFileSize } from "./support/server.mjs";

const HOSTILE = '<img src=x onerror="throw 1">';

test("the status tells where the edits are, and none is lost or doubled", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const page = await openEditor(t, doc, { allowErrors: NETWORK_ERRORS });
  const addOne = () => button(page, "Add layer").click();
  const detailHas = (text) => page.locator(`.save-status[data-tip*="${text}"]`).waitFor();
  async function savedWith(count) {
    await statusBecomes(page, "Saved");
    const names = ["ground", ...times(count - 1, (index) => `Layer ${index + 2}`)];
    assert.deepEqual(layerNames(await doc.call("info")), names);
  }
  assert.equal(await page.evaluate(() => isSecureContext), false);

  await t.test("the server dies in mid-edit", async () => {
    await savedWith(1);
    process.kill(server.pid, "SIGSTOP");
    await addOne();
    await statusBecomes(page, "Saving…");
    await server.kill();
    await statusBecomes(page, "Offline, 1 edit waiting");
    await addOne();
    await statusBecomes(page, "Offline, 2 edits waiting");
    await server.start({ samePort: true });
    await savedWith(3);
  });

  await t.test("edits made offline outlast a reload", async () => {
    await setPose(page, [0, 0, 0, 0.3, 1, 20]);
    await server.stop();
    await statusBecomes(page, "Offline");
    await addOne();
    await click(page, top(2, -1, 1));
    await statusBecomes(page, "Offline, 2 edits waiting");
    await detailHas("kept in this browser");
    const address = page.url();
    await page.goto("about:blank");
    await server.start({ samePort: true });
    assert.equal((await doc.call("info")).layers.length, 3);
    await page.goto(address);
    await loaded(page);
    await savedWith(4);
    assert.deepEqual([...(await doc.cells()).keys()], ["2,0,1"]);
  });

  await t.test("the server's disk fills", async () => {
    limitFileSize(server, 4096);
    await addOne();
    await statusBecomes(page, "Storage trouble, 1 edit waiting");
    await detailHas("On the server");
    limitFileSize(server, "unlimited");
    await savedWith(5);
  });

  await t.test("the browser's store fills", async () => {
    const mend = await page.evaluateHandle(() => {
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = () => {
        throw new DOMException("no room", "QuotaExceededError");
      };
      return () => void (IDBObjectStore.prototype.put = put);
    });
    await addOne();
    await page.getByRole("status").filter({ hasText: /^Storage trouble/ }).waitFor();
    await detailHas("In this browser: cannot keep open edits");
    await mend.evaluate((run) => run());
    await savedWith(6);
  });

  await t.test("a rejected edit says why, and can be tried again", async () => {
    await doc.call("configure", { frozen: true });
    await addOne();
    const alert = page.getByRole("alert").filter({ hasText: /^1 edit taken back: .*frozen/ });
    await alert.waitFor();
    await savedWith(6);
    await rowOf(page, "Layer 7").waitFor({ state: "detached" });
    await doc.call("configure", { frozen: false });
    await button(alert, "Try again").click();
    await savedWith(7);
  });

  await t.test("a locked layer shows so, and a protection that refuses an edit is named", async () => {
    const { id: layerId } = (await doc.call("info")).layers.at(-1);
    const protect = (protection) => doc.submit({ action: "protection-defined", protection });
    const locked = () => page.locator(".list-row:has([aria-label=Locked])").allTextContents();
    async function isRefused(words) {
      await click(page, top(0, -1, 3));
      const alert = page.getByRole("alert").filter({ hasText: words });
      await button(alert, "Dismiss").click();
      assert.equal(await inView(page, (view) => view.session.doc.count().total), 1);
    }
    await protect({ id: "done", layerId, users: ["bob"] });
    await becomes(locked, ["Layer 7"]);
    await button(page, "Layer 7").click();
    await isRefused('1 edit taken back: the layer “Layer 7” is locked by the protection "done"');
    await protect({ id: "done", layerId, users: ["ada"] });
    await protect({ id: "spawn", ...cube(-9, 9) });
    await becomes(locked, []);
    await isRefused(/of the layer “Layer 7” in the box of the protection "spawn"/);
  });

  await t.test("it stops, says why, and keeps an edit until it can start again", async () => {
    const { port } = server;
    await server.restart();
    await addOne();
    await doc.call("delete");
    server.port = port;
    await server.restart({ samePort: true });
    await statusBecomes(page, "Stopped, 1 edit waiting");
    await detailHas("kept in this browser");
    await page.getByRole("alert").filter({ hasText: /^Disconnected: .*world/ }).waitFor();
    assert.ok(await button(page, "Add layer").isDisabled());
    await button(page, "Reconnect").click();
    await page.getByRole("heading", { name: "Cannot open world" }).waitFor();
    await doc.call("undelete");
    await button(page, "Try again").click();
    await savedWith(8);
  });

  await t.test("in a browser without a store, it works and warns", async () => {
    await page.goto("about:blank");
    await page.addInitScript(() => {
      for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, {
          get() {
            throw new DOMException("denied", "SecurityError");
          },
        });
      }
    });
    await page.goto(`${onLan(server.url)}/#token=${server.token({ role: "editor" })}&doc=world`);
    await settled(page);
    await server.stop();
    await addOne();
    await statusBecomes(page, "Offline, 1 edit waiting");
    await detailHas("Keep this tab open");
    await server.start({ samePort: true });
    await savedWith(9);
  });

  await t.test("and its edits outlast a step back to the documents", async () => {
    await server.stop();
    await addOne();
    await statusBecomes(page, "Offline, 1 edit waiting");
    await page.getByRole("link", { name: "All documents" }).click();
    await page.getByRole("heading", { name: "Documents" }).waitFor();
    await server.start({ samePort: true });
    await infoBecomes(doc, ({ layers }) => layers.length, 10);
  });
});

async function startHostile(t) {
  const doc = await startBlank(t);
  const { hash } = await upload(doc, atlasOf(16, [[255, 0, 0, 255]]));
  await doc.submit(
    addLayer(HOSTILE), [HOSTILE, 0, 0, 0, 1, 0], capture(HOSTILE, HOSTILE), addObjectLayer(HOSTILE),
    addObject(HOSTILE, "one", { name: HOSTILE, type: HOSTILE, color: "url(//other.test/)" }),
    defineBlock(1, { name: HOSTILE, shapeId: HOSTILE, state: { [HOSTILE]: HOSTILE } }),
    { action: "blockset-added", blockset: { id: "far", src: "http://other.test/atlas.png" } },
    { action: "blockset-added", blockset: { id: HOSTILE, asset: hash } },
  );
  return doc;
}

test("a name that looks like markup stays text", async (t) => {
  const page = await openEditor(t, await startHostile(t));
  async function shows(selector) {
    await page.locator(selector, { hasText: HOSTILE }).first().waitFor({ state: "attached" });
    assert.equal(await page.locator("img[src=x]").count(), 0);
  }
  async function showsInDialog(opener) {
    await button(page, opener).click();
    await shows("dialog");
    await button(page, "Cancel").click();
  }
  await shows(".row-name");
  await shows(".brush-summary");
  await page.getByRole("listbox").getByRole("option").hover();
  await shows(".tooltip");
  await showsInDialog("Edit block");
  await openTab(page, "Atlases");
  await shows("select");
  await openTab(page, "Templates");
  await shows(".template-row");
  await showsInDialog("Capture layer");
  await openTab(page, "Objects");
  await shows("h3");
  await shows(".object-row");
  await showsInDialog("Add object");
  await button(page, "Add object layer").click();
  await enter(page, HOSTILE);
  await shows(".toast");
});

test("a viewer sees others' edits, and can make none", async (t) => {
  const doc = await startHostile(t);
  const page = await openEditor(t, doc, { role: "viewer" });
  await page.getByText("Read-only").waitFor();
  const revision = await doc.submit(addLayer("theirs"));
  await button(page, "theirs").waitFor();
  assert.equal(await page.locator(".row-name[aria-current=true]").textContent(), HOSTILE);
  await button(page, "theirs").dblclick();
  await page.keyboard.press("Control+z");

  const usable = () => page.locator(".side :is(button, input, select):enabled:not([role=tab], .row-name)")
    .evaluateAll((controls) => controls.map(({ ariaLabel, textContent }) => ariaLabel ?? textContent));
  assert.deepEqual(await usable(), []);
  await openTab(page, "Templates");
  assert.deepEqual(await usable(), []);
  await openTab(page, "Objects");
  await button(page, "Object actions").click();
  await becomes(usable, ["Object actions", "Go to it"]);
  await page.keyboard.press("Escape");

  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Shortcuts" }).getByText("Panels").waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("\\");
  await page.getByRole("complementary").waitFor({ state: "hidden" });
  assert.equal(await page.getByRole("alert").count(), 0);
  await infoBecomes(doc, (info) => info.revision, revision);
});
