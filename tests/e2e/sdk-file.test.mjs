// Open edits that the SDK keeps in a file.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, rmdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, inProject, open, optionsFor, record, tallies } from "./sdk/support.mjs";
import { dot, removeLayer, tally, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { eventually, within } from "./support/wait.mjs";

const fileOf = (doc) => join(doc.server.folder, "edits");

/** Runs `code` with a client `doc` in a process of its own. Gives the function that kills it, once it has printed. */
async function startWriter(t, options, code) {
  const source = `import { open } from "voxsync"; const doc = await open(${JSON.stringify(options)}); ${code}`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", source], {
    cwd: inProject("clients/examples"),
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const kill = () => child.kill("SIGKILL") && closed;
  t.after(kill);
  await within(once(child.stdout, "data"), "the writer");
  return kill;
}

test("offline edits outlast two killed processes, and apply once and in order", async (t) => {
  const doc = await startDocument(t);
  const file = fileOf(doc);
  await doc.server.stop();
  for (const blockId of [1, 2]) {
    const kill = await startWriter(t, optionsFor(doc, { file }), `
      doc.submit(${JSON.stringify([tally(), dot(100 + blockId, blockId)])});
      await doc.saved();
      console.log("saved");`);
    await assert.rejects(open(t, doc, { file }), { code: "conflict", message: /is in use/ });
    await kill();
  }
  await doc.server.start({ samePort: true });
  const client = await connect(t, doc, { file });
  await client.close();
  assert.deepEqual(await tallies(doc), { ground: 2 });
  assert.deepEqual((await doc.call("count")).blocks, [[2, 1]]);
  await (await connect(t, doc, { file })).undo();
  assert.deepEqual(await tallies(doc), { ground: 1 });
  assert.equal(statSync(file).mode & 0o077, 0);
});

test("a writer that is killed in mid flow has each edit applied at most once", async (t) => {
  const doc = await startDocument(t);
  const file = fileOf(doc);
  for (let round = 0; round < 3; round++) {
    // Each edit moves the layer by one and sets a cell of its own, which a repeat would set again elsewhere.
    const kill = await startWriter(t, optionsFor(doc, { file }), `
      await doc.synced();
      for (let n = 1; ; n++) {
        doc.submit([${JSON.stringify(tally())}, ["ground", 0, 0, 0, ${round * 1_000_000} + n, 0]]);
        if (n === 500) void doc.saved().then(() => console.log("saved"));
        if (n % 10 === 0) await new Promise(setImmediate);
      }`);
    await kill();
  }
  await (await connect(t, doc, { file })).close();
  const { total, blocks } = await doc.call("count");
  assert.deepEqual([blocks.length, await tallies(doc)], [total, { ground: total }]);
  const ids = new Set(blocks.map(([blockId]) => blockId));
  for (const round of [0, 1, 2]) assert.ok(times(500, (n) => round * 1_000_000 + n + 1).every((id) => ids.has(id)));
});

test("a kept edit that is rejected waits for a listener", async (t) => {
  const doc = await startDocument(t);
  const file = fileOf(doc);
  await doc.submit(removeLayer("ground"));
  await doc.server.stop();
  const before = await open(t, doc, { file });
  const abandoned = before.submit([dot(7)]);
  await before.close();
  await assert.rejects(abandoned, { code: "abandoned" });
  await doc.server.start({ samePort: true });
  const after = await connect(t, doc, { file });
  await after.settled();
  const rejected = record(after, "rejected");
  const { commands, error, restored } = await eventually(() => rejected[0], "the rejection");
  assert.deepEqual([commands, error.code, restored], [[dot(7)], "not-found", true]);
});

test("a file has one holder, and is not overwritten if it is something else", async (t) => {
  const doc = await startDocument(t);
  const file = fileOf(doc);
  const holder = await connect(t, doc, { file });
  symlinkSync(file, `${file}-link`);
  await assert.rejects(open(t, doc, { file: `${file}-link` }), { code: "conflict" });
  await holder.close();
  writeFileSync(file, "a shopping list");
  await assert.rejects(open(t, doc, { file }), { code: "storage", message: /no file of kept edits/ });
  assert.equal(readFileSync(file, "utf8"), "a shopping list");
  assert.deepEqual(readdirSync(doc.server.folder).sort(), ["edits", "edits-link", "voxsync-data"]);
});

test("the status tells of a file that cannot be written, until it can", async (t) => {
  const doc = await startDocument(t);
  const file = fileOf(doc);
  mkdirSync(`${file}.new`);
  const client = await open(t, doc, { file });
  const edit = client.submit([tally()]);
  await assert.rejects(client.saved(), { code: "storage", message: /EISDIR/ });
  assert.equal(client.status.storageError.code, "storage");
  rmdirSync(`${file}.new`);
  await edit;
  assert.deepEqual([client.status.storageError, await tallies(doc)], [undefined, { ground: 1 }]);
});
