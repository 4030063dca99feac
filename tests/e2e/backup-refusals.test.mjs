import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { admin, backUp, saveDot, serve, serveCopy, startWorld } from "./backup/support.mjs";
import { dot } from "./support/commands.mjs";
import { contentsOf } from "./support/offline.mjs";
import { refused } from "./support/refusal.mjs";
import { startServer } from "./support/server.mjs";

test("only an admin of all documents may back up", async (t) => {
  const { server, path } = await startWorld(t);
  await refused(admin(server, "backup", { path }, "wrong"), "unauthorized");
  await refused(admin(server, "backup", { path }, server.token({ role: "editor" })), "forbidden", "admin");
  await refused(admin(server, "backup", { path }, server.token({ doc: "w*" })), "forbidden", "all documents");
  assert.ok(!existsSync(path));
});

test("the methods of the server and of a document are apart", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await refused(admin(server, "info", {}), "not-found", "info");
  await refused(doc.call("backup", { path }), "not-found", "backup");
});

test("the path must be absolute", async (t) => {
  const { server, path } = await startWorld(t);
  for (const wrong of [undefined, 7, "", "backup", `${path}\0more`, `${path}/${"x/".repeat(600)}`])
    await refused(backUp(server, wrong), "invalid", "path");
  await refused(admin(server, "backup", []), "invalid", "params");
});

test("the data folder and all inside it are refused under any name", async (t) => {
  const { server } = await startWorld(t);
  const link = join(server.folder, "link");
  symlinkSync(server.data, link);
  for (const path of [server.data, `${link}/`, `${server.data}/regions/..`])
    await refused(backUp(server, path), "invalid", path, "is the server's data folder");
  for (const path of [`${server.data}/regions`, `${link}/new/deeper`])
    await refused(backUp(server, path), "invalid", path, "inside");
  await refused(backUp(server, `${server.folder}/none/../voxsync-data/new`), "invalid", "..");
  assert.ok(!existsSync(join(server.data, "new")));
});

test("a user's files are left as they are", async (t) => {
  const { server, path } = await startWorld(t);
  mkdirSync(path);
  writeFileSync(join(path, "backup"), "my notes");
  const before = contentsOf(path);
  await refused(backUp(server, path), "exists", path, "neither empty nor a backup");
  await refused(backUp(server, join(path, "backup")), "invalid", "is no folder");
  assert.deepEqual(contentsOf(path), before);
});

test("another server's data folder and backup are refused", async (t) => {
  const { server, path } = await startWorld(t);
  const other = await startServer(t);
  await backUp(other, path);
  const before = contentsOf(path);
  await refused(backUp(server, path), "conflict", path, "another server");
  assert.deepEqual(contentsOf(path), before);
  await refused(backUp(server, other.data), "conflict", other.data, "running voxsyncd");
  await other.stop();
  await refused(backUp(server, other.data), "exists", other.data);
});

test("a backup that was served is taken again if nobody changed it", async (t) => {
  const { doc, server, path } = await startWorld(t);
  await doc.submit(dot(50));
  await backUp(server, path);
  const served = await serve(t, path);
  await served.join();
  await served.call("checkpoint");
  await refused(backUp(server, path), "conflict", path, "running voxsyncd");
  await served.server.kill();
  await saveDot(doc, 100);
  await backUp(server, path);
  assert.deepEqual(await (await serveCopy(t, path)).cells(), await doc.cells());
});

const CHANGES = {
  "an edit": (doc) => doc.submit(dot(50)),
  "a snapshot": (doc) => doc.call("snapshot.create", { name: "mine" }),
  "a fork": (doc) => doc.call("fork", { name: "twin" }),
};

for (const [name, change] of Object.entries(CHANGES))
  test(`a backup that was served is refused after ${name}`, async (t) => {
    const { server, path } = await startWorld(t);
    await backUp(server, path);
    const served = await serve(t, path);
    await change(served);
    await served.server.kill();
    await refused(backUp(server, path), "conflict", path, "served and edited");
  });
