import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { admin, filesIn, flipBit, startWorld } from "./backup/support.mjs";
import { dot } from "./support/commands.mjs";
import { Document } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";

test("the server's compact goes through all documents, and skips one with a stage", async (t) => {
  const { doc, server } = await startWorld(t);
  for (const name of ["closed", "staged"]) await doc.call("fork", { name });
  await new Document(t, server, "staged").call("stage.open");
  await doc.submit(dot(100));
  const cells = await doc.cells();
  await refused(admin(server, "compact", {}, server.token({ doc: "world" })), "forbidden", "all documents");
  assert.deepEqual(await admin(server, "compact", {}), { compacted: 2, skipped: 1 });
  assert.deepEqual(filesIn(join(server.data, "regions")), ["1/257.vxr", "2/257.vxr", "3/1.vxr"]);
  await server.kill();
  await server.start();
  assert.deepEqual(await doc.cells(), cells);
});

test("the server's compact names a damaged file", async (t) => {
  const { server } = await startWorld(t);
  const damaged = join(server.data, "regions/1/1.vxr");
  flipBit(damaged, 2000);
  await refused(admin(server, "compact", {}), "storage", damaged);
});
