// What `voxsync import` and `export` do for every format.
import assert from "node:assert/strict";
import { chmodSync, lstatSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { colorsOf, notesOf, startDesk } from "./formats/desk.mjs";
import { TWO_DOTS } from "./formats/samples.mjs";
import { readExport } from "./formats/vox.mjs";
import { assertCells } from "./support/cells.mjs";
import { addLayer, at, box, defineBlock, fill, shiftLayer, updateLayer } from "./support/commands.mjs";
import { createDocument } from "./support/document.mjs";
import { FLAT, addTerrain } from "./support/terrain.mjs";

test("several files are one revision, which reuses blocks and takes no id that is stored", async (t) => {
  const desk = await startDesk(t);
  const doc = await createDocument(t, desk.server, "a");
  await doc.submit(defineBlock(7, { color: "#FF0000" }), ["ground", 9, 9, 9, 256, 0]);
  const before = await doc.digest();
  desk.write("one.vox", TWO_DOTS);
  desk.write("no extension", TWO_DOTS);
  const { stdout } = await desk.run("import", "a", "one.vox", "no extension", "--position", "-5,1,0");
  assert.equal(stdout, "imported 4 voxels, 2 layers, 1 new block, 1 reused block as revision 3\n");
  assertCells(await doc.cells(), { "9,9,9": "256/0", "-5,1,-1": "7/0", "-3,1,-1": "257/0" });
  await doc.submit({ action: "reverted", revision: 3 });
  assert.equal(await doc.digest(), before);
});

test("--template leaves a template and no layer", async (t) => {
  const doc = await (await startDesk(t)).import("a", "post.vox", TWO_DOTS, "--template");
  const { layers, templates } = await doc.call("info");
  assert.deepEqual([layers, templates.map(({ id }) => id), doc.summary.layers], [[], ["post"], 0]);
  assertCells(await colorsOf(doc, { templateId: "post" }), { "0,0,0": "#ff0000ff", "2,0,0": "#00ff00ff" });
});

test("a failed import leaves the document as it was, and no stage open", async (t) => {
  const desk = await startDesk(t);
  const doc = await createDocument(t, desk.server, "a");
  desk.write("good.vox", TWO_DOTS);
  desk.write("bad.vox", TWO_DOTS.subarray(0, 60));
  desk.write("notes.txt", "hello");
  mkdirSync(desk.path("folder.vox"));
  for (const [args, status, cause] of [
    [["bad.vox"], 1, /bad.vox: .*cut short/],
    [["missing.vox"], 1, /missing.vox: .*No such file/],
    [["notes.txt"], 1, /notes.txt: it is in no known format; --format takes vox, jolly/],
    [["/dev/zero"], 1, /not a regular file/],
    [["folder.vox", "--format", "vox"], 1, /it is a folder/],
    [["--format", "png"], 1, /png can only be exported/],
    [["--dimension", "end"], 1, /vox takes no --dimension/],
    [["--position", "67108863,0,0"], 1, /good.vox: .*outside the world/],
    [["--format", "obj"], 2, /--format: expected one of vox, jolly/],
    [["--position", "99999999999,0,0"], 2, /--position/],
    [["--token", desk.server.token({ role: "viewer" })], 1, /forbidden/],
  ]) {
    const outcome = await desk.run("import", "a", "good.vox", ...args);
    assert.equal(outcome.status, status, outcome.stderr);
    assert.match(outcome.stderr, cause);
  }
  assert.deepEqual(await doc.call("compact"), { revision: 1 });
});

test("an export takes a snapshot, a revision, a box and a layer", async (t) => {
  const desk = await startDesk(t);
  const doc = await createDocument(t, desk.server, "a");
  await doc.submit(defineBlock(1, { color: "#ff0000" }), fill("ground", box([-20, 0, 0], [20, 1, 1]), 1));
  await doc.call("snapshot.create", { name: "line" });
  await doc.submit(
    addLayer("off"),
    shiftLayer("off", at(3, 3, 3)),
    updateLayer("off", { visible: false }),
    ["off", 1, 2, 3, 1, 0, 9, 2, 3, 1, 0],
    fill("ground", box([0, 0, 0], [20, 1, 1]), 0),
  );
  const places = async (...options) => [...readExport(await desk.export("a", "a.vox", ...options)).colors.keys()];
  assert.deepEqual(
    [(await places()).length, (await places("--at", "line")).length, await places("--at", "1")],
    [20, 40, []],
  );
  assert.deepEqual(await places("--at", "2", "--min", "-1,0,0", "--max", "1,5,5"), ["-1,0,0", "0,0,0"]);
  assert.deepEqual(await places("--layer", "off", "--min", "0,0,0", "--max", "5,5,5"), ["1,2,3"]);
});

test("every export lists the layers, objects, templates and terrain that it leaves out", async (t) => {
  const desk = await startDesk(t);
  const doc = await desk.import("a", "dots.vox", TWO_DOTS, "--template");
  await doc.submit(
    addTerrain("land", FLAT),
    ...["on", "off"].flatMap((id) => [addLayer(id), [id, 0, 0, 0, 256, 0]]),
    updateLayer("off", { visible: false }),
    { action: "object-layer-added", layerName: "things", metadata: {} },
    { action: "object-added", layerName: "things", metadata: { object: { id: "o", name: "o", x: 0, y: 0, z: 0 } } },
  );
  const terrain = { "generators left out, with the terrain that nobody has explored yet": 1 };
  const extras = { ...terrain, "objects left out": 1, "templates left out": 1 };
  const notes = async (...args) => notesOf({ summary: await desk.summary("export", "a", ...args) });
  assert.deepEqual([await notes("a.json"), await notes("a.vox")], [terrain, extras]);
  for (const file of ["a.glb", "a.png", "a.schem", "a.mca", "world"])
    assert.deepEqual(await notes(file), { ...extras, "hidden layers left out": 1 }, file);
  assert.deepEqual(await notes("a.schem", "--layer", "off"), {});
});

test("a failed export leaves the old file, and a good one keeps its mode and links", async (t) => {
  const desk = await startDesk(t);
  await desk.import("a", "a.vox", TWO_DOTS);
  desk.write("old.png", "precious");
  chmodSync(desk.path("old.png"), 0o600);
  symlinkSync("old.png", desk.path("link.png"));
  const listing = readdirSync(desk.server.folder);
  for (const [args, cause] of [
    [["a", "old.png", "--view", "side"], /old.png: --view: expected isometric or top/],
    [["a", "old.png", "--layer", "none"], /no layer with the id "none"/],
    [["a", "old.png", "--at", "99"], /revision/],
    [["b", "old.png"], /not-found/],
    [["a", "new.obj"], /its extension names no format/],
    [["a", "nowhere/new.png"], /nowhere\/new.png: cannot write it: No such file/],
    [["a", "voxsync-data", "--format", "png"], /not a regular file/],
  ]) {
    const { status, stderr } = await desk.run("export", ...args);
    assert.equal(status, 1, stderr);
    assert.match(stderr, cause);
  }
  assert.match((await desk.run("export", "a", "-")).stderr, /cannot write to standard output/);
  assert.deepEqual(
    [readFileSync(desk.path("old.png"), "utf8"), readdirSync(desk.server.folder)],
    ["precious", listing],
  );
  assert.equal((await desk.export("a", "link.png")).toString("latin1", 1, 4), "PNG");
  assert.deepEqual(
    [lstatSync(desk.path("link.png")).isSymbolicLink(), statSync(desk.path("old.png")).mode & 0o777],
    [true, 0o600],
  );
});
