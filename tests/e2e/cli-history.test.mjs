// The commands about the past, and about a document as a whole.
import assert from "node:assert/strict";
import { test } from "node:test";
import { voxsync } from "./cli/program.mjs";
import { startRelay, startWebServer } from "./library/stand-ins.mjs";
import {
  addLayer, addObject, addObjectLayer, cube, defineBlock, dot, fill, tally, times, updateLayer,
} from "./support/commands.mjs";
import { Document, startDocument } from "./support/document.mjs";
import { eventually } from "./support/wait.mjs";

const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d{4}/g;

/** A document, and ways to run `voxsync` beside it with the words of a line. */
async function start(t) {
  const doc = await startDocument(t);
  const run = (line, options) => voxsync(t, doc.server, line.split(" "), options);
  const text = async (line, options) => {
    const { status, stdout, stderr } = await run(line, options);
    assert.deepEqual([status, stderr], [0, ""], line);
    return stdout.replaceAll(TIME, "TIME");
  };
  const json = async (line, options) => JSON.parse(await text(`${line} --json`, options));
  const refusal = async (line) => {
    const { status, stdout, stderr } = await run(line);
    assert.deepEqual([status, stdout], [1, ""], line);
    return stderr;
  };
  const log = async (flags, options) =>
    (await json(`log world ${flags}`, options)).revisions.map(({ revision }) => revision);
  const submitAs = (user, ...commands) =>
    doc.call("submit", { commands }, { token: doc.server.token({ user, role: "editor" }) });
  return { doc, run, text, json, refusal, log, submitAs };
}

test("a malformed argument about the past exits with 2 and sends nothing", async (t) => {
  const { url, requests } = await startWebServer(t, (response) => response.end("{}"));
  const env = { VOXSYNC_URL: url, VOXSYNC_TOKEN: "t" };
  for (const [line, fault] of [
    ["snapshot take world", /usage: voxsync snapshot/],
    ["snapshot delete world", /usage: voxsync snapshot/],
    ["snapshot list world extra", /usage: voxsync snapshot/],
    ["blame world 1,2", /position: expected integers X,Y,Z/],
    ["blame world -1,2,3,4", /position: expected/],
    ["restore world v1 --min 0,0,0", /both --min and --max/],
    ["restore world v1 --min 0,0,0 --max 1,1.5,1", /max: expected/],
    ["revert world v1", /expected a revision/],
    ["rollback world --user eve", /needs --user and --since/],
    ["rollback world --since 0", /needs --user and --since/],
    ["log world --limit 0", /--limit: expected/],
    ["log world --user a --user b", /one --user/],
    ["purge world --dry-run", /purge takes no --dry-run/],
    ["configure world --retention 30", /--retention: expected a span/],
    ["configure world --freeze --unfreeze", /either/],
  ]) {
    const { status, stdout, stderr } = await voxsync(t, {}, line.split(" "), { env });
    assert.deepEqual([status, stdout], [2, ""], line);
    assert.match(stderr, fault);
  }
  assert.equal(requests.length, 0);
});

test("snapshots are made, listed with inert names, and deleted", async (t) => {
  const { text, json, refusal } = await start(t);
  assert.equal(await text("snapshot create world v\x1b1"), 'created snapshot "v\\u001B1" of revision 1\n');
  assert.equal(await text("snapshot list world"), "TIME  revision 1  v\\u001B1\n");
  assert.match(await refusal("snapshot create world v\x1b1"), /exists/);
  const unnamed = await json("snapshot create world");
  assert.match(unnamed.name, /^\d{4}-.*Z$/);
  assert.equal(await text("snapshot delete world v\x1b1"), 'deleted snapshot "v\\u001B1" of revision 1\n');
  assert.deepEqual(await json("snapshot list world"), { snapshots: [unnamed] });
});

test("a restore is previewed, applied whole or by box, and taken back by revert", async (t) => {
  const { doc, text, json } = await start(t);
  await doc.submit(dot(-5), dot(5));
  await text("snapshot create world 2001-01-01");
  const good = await doc.digest();
  await doc.submit(dot(-5, 0), dot(5, 0));
  const wrecked = await doc.digest();
  assert.equal(
    await text("restore world 2001-01-01 --dry-run"),
    'dry run at revision 3:\n  changed layer "ground": 2 cells from (-5, 0, 0) to (6, 1, 1)\n',
  );
  assert.equal(await text("restore world 2001-01-01"), "made revision 4\n");
  assert.equal(await doc.digest(), good);
  assert.equal(await text("restore world 2"), "nothing changed at revision 4\n");
  assert.deepEqual(await json("revert world 4"), { revision: 5, changed: true });
  assert.equal(await doc.digest(), wrecked);
  await text("restore world 2 --min -9,-9,-9 --max 0,9,9");
  assert.equal((await doc.call("count")).total, 1);
});

test("a restore whose answer is lost is applied once", async (t) => {
  const { doc, run } = await start(t);
  await doc.submit(dot(0));
  let cuts = 0;
  const relay = await startRelay(t, doc.server, (bytes) => {
    // The history's answers have the field "revisions".
    const isAnswer = bytes.includes("revision") && !bytes.includes("revisions");
    return isAnswer && ++cuts === 1;
  });
  const restoring = run(`restore world 1 --url ${relay.url} --token ${doc.server.token()}`);
  await eventually(() => cuts > 0, "the answer to be cut off");
  await doc.submit(dot(7));
  const { status, stdout, stderr } = await restoring;
  assert.deepEqual([status, stdout], [0, "made revision 3\n"]);
  assert.match(stderr, /trying again/);
  assert.equal((await doc.call("count")).total, 1);
});

test("rollback takes back several users' work, and says what it spared", async (t) => {
  const { doc, text, refusal, submitAs } = await start(t);
  await submitAs("eve", dot(0));
  await text("snapshot create world evening");
  await submitAs("eve", dot(1), dot(2));
  await submitAs("mal, jr", dot(3));
  await submitAs("bob", dot(2, 9));
  await submitAs("eve", dot(4));
  const args = ["rollback", "world", "--user", "eve", "--user", "mal, jr", "--since", "evening", "--until", "5"];
  assert.equal(
    (await voxsync(t, doc.server, [...args, "--dry-run"])).stdout,
    'dry run at revision 6:\n  changed layer "ground": 2 cells from (1, 0, 0) to (4, 1, 1)\n' +
      "would leave 1 later change alone\n",
  );
  assert.equal((await voxsync(t, doc.server, args)).stdout, "made revision 7\nleft 1 later change alone\n");
  assert.deepEqual((await doc.call("count")).blocks, [[1, 2], [9, 1]]);
  await text("rollback world --user eve --since 1h --min 4,0,0 --max 5,1,1");
  assert.deepEqual((await doc.call("count")).blocks, [[1, 1], [9, 1]]);
  assert.match(await refusal("rollback world --user evee --since 0"), /not-found: .*"evee"/);
});

test("log filters by user, box and points, and pages through a long history", async (t) => {
  const { doc, run, text, log, submitAs } = await start(t);
  await submitAs("eve", dot(-3), fill("ground", cube(40, 44), 2));
  assert.equal(await text("log world"), "2  TIME  eve  box-filled, voxels-patched\n1  TIME  ada  added\n");
  const peer = await doc.join({ area: "none" });
  for (const batch of [0, 1, 2]) {
    peer.send(times(400, (i) => ({ type: "submit", seq: 400 * batch + i + 1, commands: [dot(400 * batch + i)] })));
    await peer.reach(402 + 400 * batch);
  }
  assert.deepEqual(await log("--user eve"), [2]);
  assert.equal(await text("log world --user evee"), "no revisions match\n");
  assert.deepEqual(await log("--min -3,0,0 --max 1,1,1"), [3, 2]);
  assert.deepEqual(await log("--since 5 --until 7"), [7, 6, 5]);
  assert.deepEqual(await log("--limit 1100"), times(1100, (i) => 1202 - i));
  const { stdout, stderr } = await run("log world");
  assert.equal(stdout.split("\n").length, 101);
  assert.match(stderr, /--limit shows more/);
});

test("a time stands for the revisions up to it, in its zone or the local one", async (t) => {
  const { doc, json, log, refusal } = await start(t);
  for (const x of [0, 1, 2, 3]) {
    const previous = Date.now();
    await eventually(() => Date.now() > previous, "the clock to move");
    await doc.submit(dot(x));
  }
  const [{ time }] = (await doc.call("history", { before: 4, limit: 1 })).revisions;
  const ahead = (hours) => new Date(time + hours * 3_600_000).toISOString().slice(0, -1);
  assert.deepEqual(await log(`--since ${ahead(0)}Z`), [5, 4, 3]);
  assert.deepEqual(await log(`--until ${ahead(-5.5)}-05:30`), [3, 2, 1]);
  assert.deepEqual(await log(`--until ${ahead(2)}`, { env: { TZ: "EAST-2" } }), [3, 2, 1]);
  assert.equal((await json(`diff world ${ahead(0)}Z`)).from, 3);
  assert.deepEqual(await log("--until 1d12h"), []);
  assert.deepEqual(await log("--since 1999-12-31"), [5, 4, 3, 2, 1]);
  assert.match(await refusal("restore world 1d"), /1d lies before the first revision/);
  for (const point of ["2030-02-30", "2h-ish", "v9"]) {
    assert.match(await refusal(`restore world ${point}`), /is no snapshot, revision or time/);
  }
});

test("log and rollback tell when they reach past the retention", async (t) => {
  const { doc, run, text, refusal, submitAs } = await start(t);
  await submitAs("eve", dot(0));
  await text("configure world --retention 1s");
  await eventually(async () => {
    await doc.call("compact");
    return (await doc.call("history")).oldest === 3;
  }, "the history to be pruned");
  await text("configure world --retention forever");
  assert.match(await refusal("rollback world --user eve --since 1h"), /retention: history begins with revision 3/);
  await submitAs("eve", dot(1));
  for (const since of ["1h", "1999-12-31", "2"]) {
    assert.match(await refusal(`rollback world --user eve --since ${since}`), /history begins with revision 3/);
  }
  assert.match((await run("log world --since 1h")).stderr, /before revision 3 has been pruned/);
  assert.equal(await text("log world --since 3"), "3  TIME  eve  voxels-patched\n");
  assert.equal(await text("rollback world --user eve --since 0"), "made revision 4\n");
});

test("blame and diff tell who changed what", async (t) => {
  const { doc, text, json, submitAs } = await start(t);
  await submitAs("bob", dot(-1));
  await submitAs("eve", addLayer("top", { rank: "z" }), ["top", -1, 0, 0, 2, 0]);
  await doc.submit(addObjectLayer("props"), addObject("props", "lamp"), defineBlock(3));
  assert.equal(await text("blame world -1,0,0"), "3  TIME  eve\n");
  assert.equal((await json("blame world -1,0,0 --layer ground")).user, "bob");
  assert.equal((await json("blame world -1,0,0 --at 2")).user, "bob");
  assert.equal(await json("blame world 9,9,9"), null);
  assert.match(await text("blame world 9,9,9"), /^no revision/);
  assert.equal(await text("diff world 4 4"), "from revision 4 to 4:\n  no changes\n");
  assert.deepEqual((await text("diff world 2")).trimEnd().split("\n").sort(), [
    '  added layer "top": 1 cell from (-1, 0, 0) to (0, 1, 1)',
    '  added object layer "props": 1 object',
    '  changed list "blocks": 1 entry',
    "from revision 2 to 4:",
  ]);
  await doc.submit(tally("top"), updateLayer("top", { name: "Roof", visible: false }));
  assert.match(await text("diff world 4"), /changed layer "top": 0 cells; its name, visible, position\n/);
});

test("a document is configured, forked, deleted, undeleted and purged", async (t) => {
  const { doc, text, json, refusal, submitAs } = await start(t);
  assert.equal(await text("configure world"), "frozen: no\nsnapshot-every: 1h\nretention: forever\n");
  assert.equal(
    await text("configure world --freeze --retention 2w90m --snapshot-every never"),
    "frozen: yes\nsnapshot-every: never\nretention: 14d1h30m\n",
  );
  await assert.rejects(submitAs("eve", dot(0)), /frozen/);
  assert.deepEqual(await json("configure world --unfreeze --retention forever"), {
    frozen: false, snapshotSeconds: 0, retentionSeconds: 0,
  });
  await submitAs("eve", dot(0));
  assert.equal(await text("fork world copy --at 1"), "created copy\n");
  assert.equal(await new Document(t, doc.server, "copy").digest(), await doc.digest({ revision: 1 }));
  assert.match(await refusal("purge world"), /deleted first/);
  assert.equal(await text("delete world"), "deleted world\n");
  assert.match(await refusal("log world"), /is deleted/);
  assert.equal(await text("undelete world"), "undeleted world\n");
  await text("delete world");
  assert.equal(await text("purge world"), "purged world\n");
  assert.equal(await text("list"), "copy  revision 0\n");
});
