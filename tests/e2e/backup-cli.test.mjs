import assert from "node:assert/strict";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { serveCopy, startWorld } from "./backup/support.mjs";
import { voxsync } from "./cli/program.mjs";

test("voxsync backup takes a relative path, and reports what it copied and kept", async (t) => {
  const { doc, server } = await startWorld(t);
  const path = join(realpathSync(server.folder), "nightly/monday");
  const first = await voxsync(t, server, ["backup", "nightly/monday"]);
  assert.deepEqual([first.status, first.stderr], [0, ""]);
  assert.equal(first.stdout.replace(/\d+ bytes copied/, "N"), `backed up 1 document to ${path}: N, 0 kept\n`);
  const second = await voxsync(t, server, ["backup", path, "--json"]);
  assert.ok(JSON.parse(second.stdout).keptBytes > 4096);
  assert.deepEqual(await (await serveCopy(t, path)).cells(), await doc.cells());
});

test("voxsync backup passes a refusal on", async (t) => {
  const { server } = await startWorld(t);
  const { status, stderr } = await voxsync(t, server, ["backup", "voxsync-data/inner"]);
  assert.equal(status, 1);
  assert.match(stderr, /voxsync-data\/inner is inside the server's data folder/);
  assert.equal((await voxsync(t, server, ["backup", ""])).status, 2);
});

// Nothing should be dialled. If something is, the proxy keeps it on the test's own server.
test("voxsync backup refuses a relative path for a server elsewhere", async (t) => {
  const { server } = await startWorld(t);
  const args = ["backup", "nightly", "--url", "http://elsewhere.invalid", "--token", "unused"];
  const { status, stderr } = await voxsync(t, server, args, { env: { http_proxy: server.url } });
  assert.equal(status, 2);
  assert.match(stderr, /elsewhere.invalid writes a backup on its own machine/);
});
