import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { jsonLines, startVoxsync, voxsync } from "./cli/program.mjs";
import { addLayer, dot, tally, times } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { startServer } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

const SAMPLE = jsonLines([addLayer("sky"), dot(1), [1, 2, 0, 0, 1, 0], [dot(3), tally("sky")], [tally("sky")]]);

const submit = (t, doc, input, ...args) => voxsync(t, doc.server, ["submit", doc.name, ...args], { input });
const reached = (doc, revision) => eventually(async () => (await doc.revision()) >= revision, `revision ${revision}`);

test("a line is a command, the shorthand, or an array of commands as one submit", async (t) => {
  const doc = await startDocument(t);
  writeFileSync(join(doc.server.folder, "edits.jsonl"), SAMPLE);
  const result = await submit(t, doc, "", "edits.jsonl");
  assert.deepEqual(result, { status: 0, stdout: "5 applied, 0 rejected, revision 6\n", stderr: "" });
  const { layers } = await doc.call("info");
  assert.deepEqual([layers[0].voxelCount, layers[1].position.x], [3, 2]);
  assert.equal((await submit(t, doc, "", "-", "--json")).stdout, '{"applied":0,"rejected":0,"revision":6}\n');
});

test("byte order marks, CRLF, blank lines and a missing last newline change nothing", async (t) => {
  const server = await startServer(t);
  const inputs = [
    SAMPLE,
    `\ufeff${SAMPLE}`,
    SAMPLE.replaceAll("\n", "\r\n"),
    `\ufeff\r\n${SAMPLE.replaceAll("\n", "\n \t\n\n")}`,
    SAMPLE.trimEnd(),
  ];
  const results = [];
  for (const [index, input] of inputs.entries()) {
    const doc = await createDocument(t, server, `doc${index}`);
    results.push([await submit(t, doc, input), await doc.call("digest")]);
  }
  assert.equal(results[0][0].status, 0);
  for (const result of results) assert.deepEqual(result, results[0]);
});

test("each rejected line is named, and the others are applied", async (t) => {
  const doc = await startDocument(t);
  const input = `\n${jsonLines([dot(1), [dot(2), tally("sky")], dot(3), addLayer("ground")])}`;
  const { status, stdout, stderr } = await submit(t, doc, input);
  assert.deepEqual([status, stdout], [1, "2 applied, 2 rejected, revision 3\n"]);
  assert.match(stderr, /^voxsync: standard input, line 3: not-found: commands\[1\].*\n.*, line 5: exists: .*\n$/);
  assert.equal((await doc.call("count")).total, 2);
});

const UNREADABLE = {
  "bad JSON": ["{oops}\n", /line 2: bad JSON at byte/],
  "a bare value": ["7\n", /line 2: expected a command or an array of commands/],
  "pretty-printed JSON": [`${JSON.stringify([dot(2)], null, 2)}\n`, /line 2: bad JSON.*\n.*pretty-printed.*jq -c/],
  "UTF-16": [Buffer.from(jsonLines([dot(2)]), "utf16le"), /line 2: a NUL byte, as in UTF-16/],
  "a line without end": [Buffer.alloc(65 * 2 ** 20, "x"), /line 2: longer than 64 MiB/],
};

for (const [name, [text, cause]] of Object.entries(UNREADABLE)) {
  test(`${name} ends the run at its line`, async (t) => {
    const doc = await startDocument(t);
    const input = Buffer.concat([jsonLines([dot(1)]), text, jsonLines([dot(3)])].map((part) => Buffer.from(part)));
    const { status, stdout, stderr } = await submit(t, doc, input);
    assert.deepEqual([status, stdout], [1, "1 applied, 0 rejected, revision 2\n"]);
    assert.match(stderr, cause);
    assert.match(stderr, /nothing from line 2 on was submitted/);
    assert.equal(await doc.revision(), 2);
  });
}

test("a missing file, a folder, a missing document and a viewer's token are failures", async (t) => {
  const { server } = await startDocument(t);
  const calls = [
    [["world", "missing.jsonl"], /missing.jsonl: No such file/],
    [["world", "."], /Is a directory/],
    [["nowhere"], /not-found/],
    [["world", "--token", server.token({ role: "viewer" })], /forbidden/],
  ];
  for (const [args, cause] of calls) {
    const { status, stderr } = await voxsync(t, server, ["submit", ...args], { input: jsonLines([dot(1)]) });
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
});

test("a line of megabytes is one submit", async (t) => {
  const doc = await startDocument(t);
  const line = ["ground", ...times(200_000, (index) => [index % 500, 0, Math.floor(index / 500), 1, 0]).flat()];
  assert.equal((await submit(t, doc, jsonLines([line]))).stdout, "1 applied, 0 rejected, revision 2\n");
  assert.equal((await doc.call("count")).total, 200_000);
});

test("lines take effect while the input is still open", async (t) => {
  const doc = await startDocument(t);
  const program = startVoxsync(t, doc.server, ["submit", "world"]);
  program.write(jsonLines([dot(1)]));
  await reached(doc, 2);
  program.write(jsonLines([tally("sky")]));
  await program.said(/line 2: not-found/);
  assert.equal((await program.end()).status, 1);
});

test("each line is applied exactly once, though the server is killed meanwhile", async (t) => {
  const doc = await startDocument(t);
  const program = startVoxsync(t, doc.server, ["submit", "world"]);
  for (let round = 0; round < 3; round++) {
    program.write(jsonLines(times(20_000, () => tally())));
    await reached(doc, round * 20_000 + 2);
    await doc.server.kill();
    await doc.server.start({ samePort: true });
  }
  const { status, stdout } = await program.end();
  assert.deepEqual([status, stdout], [0, "60000 applied, 0 rejected, revision 60001\n"]);
  assert.equal((await doc.call("info")).layers[0].position.x, 60_000);
});

test("when the server stays away, it says from which line on the outcome is unknown", async (t) => {
  const doc = await startDocument(t);
  const program = startVoxsync(t, doc.server, ["submit", "world", "--timeout", "3"]);
  program.write(jsonLines([dot(1), tally("sky")]));
  await program.said(/line 2: not-found/);
  await doc.server.kill();
  const { status, stderr } = await program.end(jsonLines([dot(3)]));
  assert.equal(status, 1);
  assert.match(stderr, /gave up after 3 s: .*\n.*lines from 3 on may not have been applied/);
});
