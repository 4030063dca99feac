// Who did what that needs an admin, and when. roles.test.mjs shows that each such action is logged.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { admin, auditOf, mint, printed } from "./access/support.mjs";
import { backUp, serve } from "./backup/support.mjs";
import { UNDO, dot, times } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { limitFileSize } from "./support/server.mjs";

const gist = (entries) => entries.map(({ user, doc, action, outcome, params }) => [user, doc, action, outcome, params]);

test("entries have who, when, what and the outcome, and last across a crash, a purge and a backup", async (t) => {
  const start = Date.now();
  const doc = await startDocument(t);
  const { server } = doc;
  const grace = await doc.join({ token: mint(server, { sub: "grace" }) });
  await grace.submit([dot(0)]);
  await grace.call("snapshot.create", { name: "one" });
  await refused(grace.call("snapshot.delete", { name: "two" }), "not-found");
  await refused(doc.call("purge"), "conflict");
  await refused(doc.call("delete", {}, { token: mint(server, { role: "editor" }) }), "forbidden");
  const restored = { action: "restored", revision: 1 };
  await grace.call("submit", { commands: [restored], dryRun: true });
  await grace.submit([restored]);
  await grace.submit([UNDO]);
  await doc.call("delete");
  await doc.call("purge");
  await admin(server, "kick", { user: "eve" });
  await server.kill();
  await server.start();
  await backUp(server, join(server.folder, "backup"));
  for (const each of [server, (await serve(t, join(server.folder, "backup"))).server]) {
    const entries = await auditOf(each);
    assert.deepEqual(gist(entries.slice(0, 8)), [
      ["ada", "world", "create", "ok", {}],
      ["grace", "world", "snapshot.create", "ok", { name: "one" }],
      ["grace", "world", "snapshot.delete", "not-found", { name: "two" }],
      ["ada", "world", "purge", "conflict", {}],
      ["grace", "world", "restored", "ok", restored],
      ["grace", "world", "undo", "ok", UNDO],
      ["ada", "world", "delete", "ok", {}],
      ["ada", "world", "purge", "ok", {}],
    ]);
    // The crash may have come before the kick's outcome was written.
    assert.deepEqual(entries.slice(8).map(({ action }) => action), ["kick", "backup"]);
    assert.equal(entries.at(-1).outcome, each === server ? "ok" : "unknown");
    assert.ok(entries.every(({ time }, index) => (entries[index - 1]?.time ?? start) <= time && time <= Date.now()));
  }
  assert.match(server.stderr, /event=admin user=ada action=backup outcome=ok params=/);
});

test("voxsync audit filters and pages, and an admin of one document reads only its entries", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const other = await createDocument(t, server, "other");
  const token = mint(server, { sub: "grace", doc: "other" });
  const params = { frozen: true, note: "\u001b[2J", long: "x".repeat(2000), many: times(999, String) };
  await other.call("configure", params, { token });
  assert.match(
    await printed(t, server, "audit", "--user", "grace"),
    /^\d{4}-\S+ +grace +other +configure +ok +{"frozen":true,"note":"\\u001B\[2J","long":"...","many":"..."}\n$/,
  );
  const own = JSON.parse(await printed(t, server, "audit", "other", "--token", token, "--json")).entries;
  assert.deepEqual(own.map(({ action }) => action), ["configure", "create"]);
  const { entries } = await other.call("audit", { doc: "world", before: own[0].number, limit: 1 }, { token });
  assert.deepEqual(entries, own.slice(1));
  assert.deepEqual((await auditOf(server, { doc: "world" })).map(({ action }) => action), ["create"]);
});

test("an action that needs no disk goes on while that is full, and reaches the server's log", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join({ token: mint(doc.server, { sub: "eve" }) });
  limitFileSize(doc.server, 4096);
  assert.deepEqual(await admin(doc.server, "kick", { user: "eve" }), { kicked: 1 });
  await refused(peer.ending(), "forbidden");
  limitFileSize(doc.server, "unlimited");
  await doc.server.stop();
  assert.match(doc.server.stderr, /event=admin user=ada action=kick outcome=ok/);
});
