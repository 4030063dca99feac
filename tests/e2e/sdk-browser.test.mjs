// The SDK as the daemon serves it, in Chromium, on a page with plain HTTP and no secure context.
import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonLines, voxsync } from "./cli/program.mjs";
import { startRelay } from "./library/stand-ins.mjs";
import { onLan, startBrowser, startSite } from "./sdk/browser.mjs";
import { tallies } from "./sdk/support.mjs";
import { addLayer, at, command, cube, dot, fill, tally, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { eventually } from "./support/wait.mjs";

/** A document with the layers "a", "b" and "c", which tabs reach through `line`. Its `cuts` gets the daemon's bytes. */
async function startScene(t) {
  const doc = await startDocument(t);
  await doc.submit(addLayer("a"), addLayer("b"), addLayer("c"));
  const line = { cuts: () => false };
  const relay = await startRelay(t, doc.server, (bytes) => line.cuts(bytes));
  const site = onLan(await startSite(t));
  const scene = { doc, line, browser: await startBrowser(t) };
  scene.start = async (tab, { user = "ada", role = "editor", ...more } = {}) => {
    const options = { url: onLan(relay.url), document: "world", token: doc.server.token({ user, role }), ...more };
    await tab.goto(site);
    await tab.evaluate(async ([script, given]) => {
      window.doc = await (await import(script)).open(given);
    }, [`${onLan(doc.server.url)}/sdk/voxsync.js`, options]);
    return tab;
  };
  scene.openTab = async (options) => scene.start(await scene.browser.newPage(), options);
  return scene;
}

const [always, never] = [() => true, () => false];

const edit = (tab, ...commands) => tab.evaluate((all) => {
  for (const one of all) window.doc.submit([one]);
  return window.doc.saved();
}, commands);

const openEdits = (tab) => tab.evaluate(() => window.doc.status.openEdits);
const settle = (tab) => tab.evaluate(() => window.doc.synced().then(() => window.doc.settled()));

const journalCount = (tab) => tab.evaluate(() => new Promise((resolve) => {
  indexedDB.open("voxsync").onsuccess = ({ target: { result: database } }) => {
    database.transaction("labels").objectStore("labels").count().onsuccess = ({ target }) => resolve(target.result);
    database.close();
  };
}));

/** Waits until the journals of all other tabs have been sent and removed. */
const onlyRemain = (tab, count) => eventually(async () => (await journalCount(tab)) === count, `${count} journals`);

test("a page and the C client edit one document", async (t) => {
  const { doc, openTab } = await startScene(t);
  const tab = await openTab();
  assert.equal(await tab.evaluate(() => isSecureContext || "locks" in navigator || "subtle" in crypto), false);
  await settle(tab);
  const input = jsonLines([fill("ground", cube(-40, 40), 2), command("layer-transformed", "ground", { rotation: 1 })]);
  const submitting = voxsync(t, doc.server, ["submit", "world"], { input });
  assert.deepEqual(await tab.evaluate((position) => {
    window.doc.setVoxel("a", { position, blockId: 7 });
    return window.doc.getVoxel(position);
  }, at(1, 2, 3)), { blockId: 7, transform: 0, layerId: "a" });
  assert.equal((await submitting).status, 0);
  await tab.evaluate(() => window.doc.request("info"));
  await settle(tab);
  const { stdout } = await voxsync(t, doc.server, ["call", "world", "digest"]);
  assert.deepEqual(JSON.parse(stdout), { revision: 5, digest: await tab.evaluate(() => window.doc.digest()) });
  await tab.evaluate(() => window.doc.close());
  assert.equal(await journalCount(tab), 0);
});

test("offline edits outlast a reload beside another tab, in order and with their undo history", async (t) => {
  const { doc, line, openTab, start } = await startScene(t);
  line.cuts = always;
  const [tab, other] = [await openTab(), await openTab()];
  await edit(tab, tally("a"), dot(0, 1));
  await edit(other, tally("b"));
  await start(tab);
  await edit(tab, tally("a"), dot(0, 2));
  assert.deepEqual([await openEdits(tab), await openEdits(other)], [4, 1]);
  line.cuts = never;
  await Promise.all([settle(tab), settle(other)]);
  assert.deepEqual([await tallies(doc), (await doc.call("count")).blocks], [{ ground: 0, a: 2, b: 1, c: 0 }, [[2, 1]]]);
  await other.close();
  await onlyRemain(tab, 1);
  await start(tab);
  await tab.evaluate(() => window.doc.undo());
  assert.deepEqual((await doc.call("count")).blocks, [[1, 1]]);
});

test("the offline edits of three tabs apply once after the browser has been restarted", async (t) => {
  const scene = await startScene(t);
  scene.line.cuts = always;
  for (const layerId of ["a", "b", "c"]) await edit(await scene.openTab(), tally(layerId), tally(layerId));
  scene.browser = await scene.browser.restart();
  scene.line.cuts = never;
  const tabs = await Promise.all([scene.openTab(), scene.openTab()]);
  await onlyRemain(tabs[0], 2);
  await Promise.all(tabs.map(settle));
  assert.deepEqual(await tallies(scene.doc), { ground: 0, a: 2, b: 2, c: 2 });
});

test("what closed tabs have left is counted, and goes before a new tab's edits", async (t) => {
  const scene = await startScene(t);
  scene.line.cuts = always;
  await edit(await scene.openTab(), ...times(3000, () => tally("a")), dot(0, 1));
  await edit(await scene.openTab(), tally("b"));
  scene.browser = await scene.browser.restart();
  const tab = await scene.openTab();
  await edit(tab, dot(0, 2));
  assert.equal(await openEdits(tab), 3003);
  scene.line.cuts = never;
  await settle(tab);
  assert.deepEqual(await tallies(scene.doc), { ground: 0, a: 3000, b: 1, c: 0 });
  assert.deepEqual((await scene.doc.call("count")).blocks, [[2, 1]]);
});

test("live tabs send what a closed or crashed one has left, once, though it got no acks", async (t) => {
  const { doc, line, openTab, browser } = await startScene(t);
  const [first, second, closing, crashing] = [await openTab(), await openTab(), await openTab(), await openTab()];
  await Promise.all([first, second, closing, crashing].map(settle));
  let hasApplied = false;
  line.cuts = (bytes) => (hasApplied ||= bytes.includes("revisions"));
  await edit(closing, tally("a"));
  await eventually(() => hasApplied, "the server to apply an edit");
  await edit(closing, tally("a"));
  await edit(crashing, tally("b"));
  await closing.close();
  const crashed = crashing.waitForEvent("crash");
  (await browser.newCDPSession(crashing)).send("Page.crash").catch(() => {});
  await crashed;
  line.cuts = never;
  await onlyRemain(first, 2);
  assert.deepEqual(await tallies(doc), { ground: 0, a: 2, b: 1, c: 0 });
  await Promise.all([edit(first, tally("c")), edit(second, tally("c"))]);
  await Promise.all([first, second].map(settle));
  assert.equal((await tallies(doc)).c, 2);
});

test("a frozen tab's edits apply once, whoever sends them", async (t) => {
  const { doc, line, openTab, browser } = await startScene(t);
  line.cuts = always;
  const sleeper = await openTab();
  await edit(sleeper, tally("a"));
  const session = await browser.newCDPSession(sleeper);
  await session.send("Page.setWebLifecycleState", { state: "frozen" });
  line.cuts = never;
  const other = await openTab();
  await edit(other, tally("b"));
  await settle(other);
  await session.send("Page.setWebLifecycleState", { state: "active" });
  await edit(sleeper, tally("a"));
  await settle(sleeper);
  assert.deepEqual(await tallies(doc), { ground: 0, a: 2, b: 1, c: 0 });
});

test("a journal waits for its own user, and for a token that may edit", async (t) => {
  const { doc, line, openTab, start } = await startScene(t);
  line.cuts = always;
  const tab = await openTab();
  await edit(tab, tally("a"));
  for (const options of [{ user: "bob" }, { role: "viewer" }, { keep: false }]) {
    await start(tab, options);
    assert.equal(await openEdits(tab), 0);
    line.cuts = never;
    await settle(tab);
    await tab.evaluate(() => window.doc.close());
  }
  for (let load = 0; load < 2; load++) await settle(await start(tab, { role: "viewer" }));
  await onlyRemain(tab, 2);
  assert.equal((await tallies(doc)).a, 0);
  await settle(await start(tab));
  assert.equal((await tallies(doc)).a, 1);
});

test("the status tells of a store that is full, and of one that has been cleared", async (t) => {
  const { doc, line, openTab, start, browser } = await startScene(t);
  line.cuts = always;
  const tab = await openTab();
  await edit(tab, tally("a"));
  await tab.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    window.makeRoom = () => (IDBObjectStore.prototype.put = put);
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("it is full", "QuotaExceededError");
    };
  });
  await assert.rejects(edit(tab, tally("a")), /cannot keep open edits: it is full/);
  await assert.rejects(edit(tab, tally("a")), /cannot keep open edits: it is full/);
  assert.equal(await tab.evaluate(() => window.doc.status.storageError.code), "storage");
  await tab.evaluate(() => void window.makeRoom());
  await edit(tab, tally("a"));
  line.cuts = never;
  await settle(await start(tab));
  assert.equal((await tallies(doc)).a, 4);

  const session = await browser.newCDPSession(tab);
  await session.send("Storage.clearDataForOrigin", { origin: new URL(tab.url()).origin, storageTypes: "indexeddb" });
  await tab.waitForFunction(() => window.doc.status.state === "stopped");
});
