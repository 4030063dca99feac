import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";

const limitFileSize = (server, limit) => execFileSync("prlimit", ["--pid", `${server.pid}`, `--fsize=${limit}:`]);

test("while the log cannot be written, reads go on, and writes resume by themselves", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(dot(0));
  limitFileSize(doc.server, 4096);
  await refused(doc.submit(dot(1)), "storage", "index.sqlite");

  const reader = await doc.join({ clientId: "new" });
  for (const attempt of [2, 3]) await refused(doc.submit(dot(attempt)), "storage", "index.sqlite");
  await refused(doc.call("snapshot.create", { name: "now" }), "storage");
  assert.equal((await reader.call("count")).total, 1);

  limitFileSize(doc.server, "unlimited");
  await reader.submit([dot(4)]);
  await doc.assertMirroredBy(reader);
  await doc.server.kill();
  await doc.server.start();
  assert.deepEqual([...(await doc.cells()).keys()].sort(), ["0,0,0", "4,0,0"]);
  const { peer, seq } = await (await doc.join({ clientId: "new" })).message("welcome");
  assert.deepEqual({ peer, seq }, { peer: (await reader.message("welcome")).peer, seq: 1 });
});
