// clients/examples/curl.sh
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertServes, hashOf, image } from "./support/assets.mjs";
import { assertCells, cellsOf } from "./support/cells.mjs";
import { Document } from "./support/document.mjs";
import { environment, startServer } from "./support/server.mjs";
import { PATIENCE_MS } from "./support/wait.mjs";

const script = fileURLToPath(new URL("../../clients/examples/curl.sh", import.meta.url));

test("the curl example makes a textured world, and stops at a refusal", async (t) => {
  const server = await startServer(t);
  // Large enough for curl to wait for a "100 Continue".
  const atlas = image(2_000_000);
  writeFileSync(`${server.folder}/my atlas.png`, atlas);
  const env = environment({ VOXSYNC_URL: server.url, VOXSYNC_TOKEN: server.token() });
  const run = () =>
    spawnSync(script, ["my atlas.png"], { cwd: server.folder, env, encoding: "utf8", timeout: PATIENCE_MS });

  const { status, stdout, stderr } = run();
  assert.deepEqual([status, stderr], [0, ""]);
  const [created, uploaded, submitted, read] = stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([created.name, uploaded.hash, submitted], ["curl-world", hashOf(atlas), { revision: 1 }]);
  assertCells(cellsOf(read), { "0,0,0": "1/0", "1,0,0": "1/0" });
  const doc = new Document(t, server, "curl-world");
  assert.deepEqual((await doc.call("info")).blocksets.map(({ asset }) => asset), [hashOf(atlas)]);
  await assertServes(doc, atlas);

  const again = run();
  assert.deepEqual([again.status, again.stdout], [1, ""]);
  assert.match(again.stderr, /"code":"exists"/);
});
