// Several people in one document, each in a browser of their own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button } from "./editor/controls.mjs";
import { openEditor } from "./editor/support.mjs";
import {
  SMALL, click, colorsAt, drag, hover, inView, locate, poseOf, setPose, settled, top, untilView,
} from "./editor/view.mjs";
import { connect } from "./sdk/support.mjs";
import { box, cube } from "./support/commands.mjs";
import { startBlank } from "./support/document.mjs";

const POSE = [0, 1, 0, 0.15, 0.75, 20];

const onGrid = (x, z) => top(x, -1, z);
const boxesIn = (page) => inView(page, (view) => view.outlines.marks.map((mark) => mark.box));
const heldBy = (page) => inView(page, (view) => view.session.doc.count().blocks);

test("two users build together", async (t) => {
  const doc = await startBlank(t, { preset: "classic" });
  const [ada, bob] = await Promise.all(["ada", "bob"].map((user) => openEditor(t, doc, { ...SMALL, user })));
  await Promise.all([ada, bob].map((page) => setPose(page, POSE)));

  await t.test("cursors, names and selections cross over", async () => {
    await hover(ada, onGrid(2, 1));
    await hover(bob, onGrid(-3, 0));
    const [adas, bobs] = [box([2, 0, 1], [3, 1, 2]), box([-3, 0, 0], [-2, 1, 1])];
    await becomes(() => boxesIn(bob), [adas, bobs]);
    await becomes(() => boxesIn(ada), [bobs, adas]);
    const label = await bob.locator(".label.peer", { hasText: "ada" }).boundingBox();
    const [x, y] = await locate(bob, top(2, 0, 1));
    assert.ok(Math.abs(label.x + label.width / 2 - x) < 3 && label.y < y && label.y > y - 50);

    await ada.keyboard.press("7");
    await drag(ada, onGrid(0, 3), onGrid(1, 4));
    await click(ada, top(1, 1, 4));
    await becomes(async () => (await boxesIn(bob))[1], box([0, 0, 3], [2, 2, 5]));
    await ada.keyboard.press("Escape");
    await ada.keyboard.press("1");
  });

  await t.test("edits cross over, and undo spares the other's work", async () => {
    await bob.keyboard.press("]");
    await Promise.all([drag(ada, onGrid(-2, -2), onGrid(2, -2)), click(bob, onGrid(4, 3))]);
    for (const page of [ada, bob]) await becomes(() => heldBy(page), [[1, 5], [2, 1]]);
    const [[red, green]] = await colorsAt(ada, [top(4, 0, 3)]);
    assert.ok(green > red + 20, "Ada sees Bob's grass");

    await bob.keyboard.press("3");
    await click(bob, top(0, 0, -2));
    await becomes(() => heldBy(ada), [[1, 4], [2, 2]]);
    await ada.keyboard.press("Control+z");
    for (const page of [ada, bob]) await becomes(() => heldBy(page), [[2, 2]]);
    assert.deepEqual(Object.fromEntries(await doc.cells(cube(-9, 9))), { "0,0,-2": "2/0", "4,0,3": "2/0" });
  });

  await t.test("one jumps to the other", async () => {
    const pose = [5000, 20, -300, 1, 0.5, 40];
    await setPose(bob, pose);
    await untilView(ada, (view) => [...view.session.doc.peers.values()].some((peer) => peer.presence?.camera[0] > 99));
    await button(ada, "Go to bob").click();
    await becomes(() => poseOf(ada), pose);
    await bob.close();
    await ada.locator(".label.peer").waitFor({ state: "detached" });
  });

  await t.test("a name stays text, and a presence of the wrong shape shows nothing", async () => {
    const name = '<img src=x onerror="window.hacked=1">';
    const eve = await connect(t, doc, { token: doc.server.token({ user: name, role: "viewer" }), area: "none" });
    await setPose(ada, POSE);
    for (const wrong of [
      { cursor: [1, 2], selection: [[0, 0, 0], [0, 0, 0]], camera: [1, 2, 3, 4, 5, "6"] },
      { cursor: [0.5, 0, 1e300], selection: [null, { length: 3 }], camera: { length: 6 } },
      { cursor: "1,2,3", selection: 7, camera: [0, 0, 0, 0, 0, 1e300] },
    ]) {
      eve.setPresence({ cursor: [0, 0, 0] });
      await becomes(() => ada.locator(".label.peer").allTextContents(), [name]);
      eve.setPresence(wrong);
      await ada.locator(".label.peer").waitFor({ state: "detached" });
      assert.deepEqual(await boxesIn(ada), []);
    }
    await button(ada, `Go to ${name}`).click();
    await ada.getByText(`${name} does not show where they are.`).waitFor();
    assert.deepEqual([await poseOf(ada), await ada.evaluate(() => window.hacked)], [POSE, undefined]);
  });

  await t.test("a viewer's drag moves the camera, and builds nothing", async () => {
    await ada.close();
    const revision = await doc.revision();
    const vic = await openEditor(t, doc, { ...SMALL, user: "vic", role: "viewer" });
    await setPose(vic, POSE);
    await vic.keyboard.press("1");
    await drag(vic, onGrid(0, 0), onGrid(4, 0));
    await settled(vic);
    assert.ok(await button(vic, "Place").isDisabled() && (await poseOf(vic))[3] < 0);
    assert.equal(await doc.revision(), revision);
  });
});
