// A document that an import creates does not exist until that is committed.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startVoxsync } from "./cli/program.mjs";
import { startDesk } from "./formats/desk.mjs";
import { SLOW_WORLD, TWO_DOTS } from "./formats/samples.mjs";
import { image, upload } from "./support/assets.mjs";
import { assertCells } from "./support/cells.mjs";
import { addLayer, box, fill, times } from "./support/commands.mjs";
import { exchange, outcomeOf } from "./support/http.mjs";
import { run } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

async function assertMissing({ server, doc }, name) {
  assert.deepEqual(outcomeOf(await exchange(server, "GET", "/v1/docs", { token: server.token() })), { docs: [] });
  for (const method of ["info", "history", "stage.open", "delete", "undelete", "purge", "asset.list"])
    await assert.rejects(doc(name).call(method), { code: "not-found", message: `there is no document "${name}"` });
  await assert.rejects(doc(name).join(), /not-found|no document/);
}

async function assertImportsAtOnce(desk, name) {
  const doc = await desk.import(name, "dots.vox", TWO_DOTS);
  assert.deepEqual([doc.summary.revision, (await doc.call("info")).layers.map(({ id }) => id)], [1, ["dots"]]);
}

function regionFolders({ server }) {
  const folder = join(server.data, "regions");
  return existsSync(folder) ? readdirSync(folder) : [];
}

async function startSlowImport(t, desk, words = ["import", "a", "slow.json"]) {
  desk.write("slow.json", SLOW_WORLD);
  const program = startVoxsync(t, desk.server, words);
  await desk.staged("a");
  return program;
}

/** Opens a stage in a new document, and fills it until some of that is on disk. */
async function stageMuch(desk, name) {
  const doc = desk.doc(name);
  const { stage, isNew } = await doc.call("stage.open", { create: true });
  assert.equal(isNew, true);
  await doc.call("stage.put", { stage, commands: [addLayer("mine"), ["mine", 0, -1, 0, 99, 0]] });
  for (let x = 0; regionFolders(desk).length === 0; x += 64 * 4096) {
    const commands = [["mine", ...times(4096, (i) => [x + 64 * i, 0, 0, 1, 0]).flat()]];
    await doc.call("stage.put", { stage, commands });
  }
  return { doc, stage };
}

test("SIGINT says that nothing has changed", async (t) => {
  const desk = await startDesk(t);
  const program = await startSlowImport(t, desk);
  await assertMissing(desk, "a");
  program.child.kill("SIGINT");
  const stderr = "voxsync: interrupted; nothing has changed\n";
  assert.deepEqual(await program.end(), { status: 1, stdout: "", stderr });
  await assertMissing(desk, "a");
  await assertImportsAtOnce(desk, "a");
});

for (const command of ["import", "pack"]) {
  test(`SIGKILL of ${command} leaves no document`, async (t) => {
    const desk = await startDesk(t);
    desk.write("large", command === "pack" ? Buffer.alloc(2 ** 26, "noise") : SLOW_WORLD);
    const program = await startSlowImport(t, desk, [command, "a", "large"]);
    program.child.kill("SIGKILL");
    await program.end();
    await assertMissing(desk, "a");
    await assertImportsAtOnce(desk, "a");
  });
}

test("a crash of the server under an import over HTTP leaves no document", async (t) => {
  const desk = await startDesk(t);
  const sent = exchange(desk.server, "PUT", "/v1/docs/a/import", { token: desk.server.token(), body: SLOW_WORLD });
  await desk.staged("a");
  await Promise.all([assert.rejects(sent), desk.server.kill()]);
  await desk.server.start();
  await assertMissing(desk, "a");
  await assertImportsAtOnce(desk, "a");
});

test("what such a stage has written goes with its abort or a crash, and is in no backup", async (t) => {
  const desk = await startDesk(t);
  const { doc, stage } = await stageMuch(desk, "a");
  await doc.call("stage.abort", { stage });
  await eventually(() => regionFolders(desk).length === 0, "the files to go");

  await stageMuch(desk, "a");
  await upload(doc, image(100_000));
  assert.equal((await desk.summary("backup", desk.path("copy"))).docs, 0);
  await desk.server.kill();
  for (const data of [desk.server.data, desk.path("copy")]) {
    const { status, stdout, stderr } = run("voxsyncd", ["fsck", "--data", data]);
    assert.equal(status, 0, stdout + stderr);
  }
  await desk.server.start();
  assert.deepEqual(regionFolders(desk), []);
  await assertMissing(desk, "a");
  await doc.call("create");
  assert.deepEqual(await doc.call("asset.list"), { assets: [] });
});

test("the name can be created meanwhile, and the commit then adds to that document", async (t) => {
  const desk = await startDesk(t);
  const { doc, stage } = await stageMuch(desk, "a");
  await desk.doc("b").call("create");
  await assert.rejects(desk.doc("b").call("fork", { name: "a" }), { code: "conflict", message: /open stage/ });
  assert.equal((await doc.call("create", { preset: "classic" })).revision, 1);
  await doc.submit(fill("ground", box([1, -1, 0], [2, 0, 1]), 1));
  assert.deepEqual(await doc.call("stage.commit", { stage }), { revision: 3 });
  await desk.server.kill();
  await desk.server.start();
  assertCells(await doc.cells(box([0, -1, 0], [9, 0, 1])), { "0,-1,0": "99/0", "1,-1,0": "1/0" });
});

test("the commit makes the document durably, even an empty one, and only an admin may begin it", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("a");
  const { stage } = await doc.call("stage.open", { create: true });
  const editor = { token: desk.server.token({ user: "eve", role: "editor" }) };
  await assert.rejects(doc.call("stage.open", { create: true }, editor), { code: "forbidden" });
  await assert.rejects(doc.call("stage.commit", { stage }, editor), { code: "not-found" });
  await doc.call("stage.commit", { stage, dryRun: true });
  await assertMissing(desk, "a");
  await doc.call("stage.commit", { stage });
  await desk.server.kill();
  await desk.server.start();
  assert.deepEqual(Object.keys(await doc.call("stage.open", { create: true }, editor)), ["stage"]);
  await doc.call("delete");
  await assert.rejects(doc.call("stage.open", { create: true }), { code: "not-found", message: /is deleted/ });
});
