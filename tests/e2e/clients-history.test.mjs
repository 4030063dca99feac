// Undo, groups and the as-applied forms, through the command line and the library.
import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonLines, startVoxsync, voxsync } from "./cli/program.mjs";
import { Puppet } from "./library/puppet.mjs";
import { assertCells } from "./support/cells.mjs";
import { REDO, UNDO, cube, dot, fill, heavyLayers, removeLayer, times } from "./support/commands.mjs";
import { startBlank, startDocument } from "./support/document.mjs";
import { EXAMPLES } from "./support/examples.mjs";
import { eventually } from "./support/wait.mjs";

const submitter = (t, { server }) => (lines, ...flags) =>
  voxsync(t, server, ["submit", "world", ...flags], { input: jsonLines(lines) });

/** Gives the watcher, and `seen(count)`, which waits for so many revisions. */
async function startWatcher(t, { server }, ...flags) {
  const watcher = startVoxsync(t, server, ["watch", "world", ...flags]);
  await watcher.said(/watching/);
  const seen = (count) => eventually(() => watcher.values.length >= count && watcher.values, `${count} revisions`);
  return { watcher, seen };
}

test("runs with one --client-id share their undo history, and --group makes one step", async (t) => {
  const doc = await startDocument(t);
  const submit = submitter(t, doc);
  assert.equal((await submit([dot(0), removeLayer("moon"), dot(1)], "--client-id", "me")).status, 1);
  await submit([dot(2), dot(3)], "--client-id", "me", "--group", "wall");
  await doc.server.restart();
  const undone = await submit([UNDO, UNDO, REDO], "--client-id", "me");
  assert.deepEqual(undone, { status: 0, stdout: "3 applied, 0 rejected, revision 8\n", stderr: "" });
  assertCells(await doc.cells(), { "0,0,0": "1/0", "1,0,0": "1/0" });
  for (const flag of ["--client-id", "--group"]) assert.equal((await submit([dot(9)], flag, "")).status, 2);
});

test("submit says when there is nothing to revert, and how to reach an earlier run", async (t) => {
  const submit = submitter(t, await startDocument(t));
  const { status, stderr } = await submit([dot(0), UNDO, [UNDO], dot(1)]);
  assert.equal(status, 0);
  assert.match(stderr, /^voxsync: standard input, line 3: nothing to undo; .*--client-id\n$/);
  assert.match((await submit([REDO], "--client-id", "me")).stderr, /line 1: nothing to redo\n$/);
});

test("submit tells how much an undo left alone", async (t) => {
  const doc = await startDocument(t);
  const submit = submitter(t, doc);
  await submit([[dot(0), dot(1), dot(2)]], "--client-id", "me");
  await doc.submit(dot(0, 2), dot(1, 2));
  const { stdout, stderr } = await submit([UNDO, dot(7)], "--client-id", "me", "--json");
  assert.deepEqual(JSON.parse(stdout), { applied: 2, rejected: 0, revision: 5, leftAlone: 2 });
  assert.match(stderr, /line 1: the undo left 2 later changes alone\n$/);
});

for (const effects of [false, true]) {
  test(`watch prints every command as a peer ${effects ? "with" : "without"} effects gets it`, async (t) => {
    const doc = await startBlank(t);
    const peer = await doc.join({ effects });
    const { seen } = await startWatcher(t, doc, ...(effects ? ["--effects"] : []));
    for (const example of EXAMPLES) await peer.submit([example]);
    const printed = await seen(EXAMPLES.length);
    assert.deepEqual(printed.map(({ commands }) => commands), peer.entries.map((entry) => entry.slice(2)));
  });
}

test("a reset costs neither watch nor submit a revision", async (t) => {
  const doc = await startDocument(t);
  const { watcher, seen } = await startWatcher(t, doc);
  const lines = [heavyLayers(18), ...times(50, (x) => dot(x)), heavyLayers(18, { prefix: "more" }), dot(99)];
  assert.equal((await submitter(t, doc)(lines)).stdout, "53 applied, 0 rejected, revision 54\n");
  const printed = await seen(53);
  assert.deepEqual(printed.map(({ revision }) => revision), times(53, (index) => index + 2));
  assert.deepEqual(printed[0].commands, [{ action: "reset" }]);
  assert.doesNotMatch(watcher.stderr, /skipping/);
});

test("info shows object layers and templates, and counts the other lists", async (t) => {
  const doc = await startBlank(t, { preset: "classic" });
  const wanted = ["object-layer-added", "object-layer-updated", "object-added", "template-defined"];
  await doc.submit(...EXAMPLES.filter(({ action }) => wanted.includes(action)));
  const { stdout } = await voxsync(t, doc.server, ["info", "world"]);
  assert.deepEqual(stdout.trimEnd().split("\n").slice(2), [
    "2 object layers",
    '  "Spawns": 1 object',
    '  "Retired", hidden: 0 objects',
    "1 template",
    '  post "Post", handle 4: 3 voxels',
    "111 blocks",
    "1 blockset",
  ]);
});

test("a named client goes on from an earlier one, with submits that it queued before connecting", async (t) => {
  const doc = await startDocument(t);
  const start = () => new Puppet(t, { url: doc.server.url, token: doc.server.token(), clientId: "brush" });
  const first = start();
  const stroke = [["group", "stroke"], ["submit", dot(0)], ["submit", fill("ground", cube(4, 6), 1)], "group"];
  await first.perform(["submit", removeLayer("moon")], ...stroke, ["submit", dot(1)], "drain");
  await first.close();
  await doc.submit(dot(0, 2));
  const second = start();
  await second.perform(["submit", UNDO], ["submit", UNDO], "drain");
  await second.close();
  assert.deepEqual(second.outcomes, [[1, "ok"], [2, "ok"]]);
  assert.deepEqual(second.events("left-alone").map(({ tag, revision: count }) => [tag, count]), [[2, 1]]);
  assertCells(await doc.cells(), { "0,0,0": "2/0" });
});
