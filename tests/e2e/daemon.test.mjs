// Starting and stopping voxsyncd.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { run, startServer } from "./support/server.mjs";
import { TallyWriter } from "./support/tally-writer.mjs";

const ANY_PORT = "127.0.0.1:0";

function assertFailsToStart(data, listen, cause) {
  const { status, stdout, stderr } = run("voxsyncd", ["--data", data, "--listen", listen]);
  assert.deepEqual({ status, stdout }, { status: 1, stdout: "" });
  assert.ok(stderr.includes(cause), stderr);
}

test("a second server on the same folder is refused, and the first goes on", async (t) => {
  const doc = await startDocument(t);
  assertFailsToStart(doc.server.data, ANY_PORT, doc.server.data);
  assert.equal(await doc.submit(dot(0)), 2);
});

test("a port that is taken, or a data folder that is a file, is named", async (t) => {
  const server = await startServer(t);
  assertFailsToStart(join(server.folder, "other"), `127.0.0.1:${server.port}`, String(server.port));
  const file = join(server.folder, "file");
  writeFileSync(file, "");
  assertFailsToStart(file, ANY_PORT, file);
});

test("a wrong call exits with status 2", async (t) => {
  const { folder } = await startServer(t);
  for (const args of [
    ["--listen", ANY_PORT, "--levitate"],
    ["--listen", "127.0.0.1:65536"],
    ["--listen", ANY_PORT, "--checkpoint-seconds", "soon"],
    ["token", "--role", "admin"],
    ["token", "--user", "ada", "--role", "owner"],
  ]) {
    const { status, stdout, stderr } = run("voxsyncd", args, { cwd: folder });
    assert.deepEqual({ args, status, stdout }, { args, status: 2, stdout: "" });
    assert.notEqual(stderr, "");
  }
});

for (const signal of ["SIGTERM", "SIGINT"]) {
  test(`${signal} tells peers to come back, and a writer loses nothing`, async (t) => {
    const doc = await startDocument(t);
    const watcher = await doc.join();
    const writer = await TallyWriter.create(doc, 0);
    await writer.connect();
    writer.write(1000);
    await writer.peer.settle(1);
    await doc.server.stop(signal);
    await refused(watcher.ending(), "busy");
    assert.equal(watcher.messages.at(-1).retry, true);
    await doc.server.start();
    await writer.assertAppliedOnce();
  });
}
