// The examples of docs/commands.md hold every command, so they are run by every way in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonLines, voxsync } from "./cli/program.mjs";
import { REDO, UNDO } from "./support/commands.mjs";
import { Document, joinEveryKind, startBlank } from "./support/document.mjs";
import { ACTIONS, EXAMPLES } from "./support/examples.mjs";
import { SPELLINGS } from "./support/spellings.mjs";

const EDITS = EXAMPLES.filter(({ action }) => action !== "undo" && action !== "redo");

/** Each submits one command, and gives the revision after it. */
const WAYS = SPELLINGS.flatMap((spelling) => [
  async (doc) => {
    const peer = await doc.join({ spelling });
    return (command) => peer.submit([command]);
  },
  (doc) => async (command) => (await doc.call("submit", { commands: [command] }, { spelling })).revision,
]);

async function digestsOf(doc) {
  const digests = [];
  for (let revision = await doc.revision(); revision >= 0; revision--) digests.unshift(await doc.digest({ revision }));
  return digests;
}

test("every action in the tables has an example", () => {
  const shown = new Set(EDITS.filter((example) => !Array.isArray(example)).map(({ action }) => action));
  assert.deepEqual([...ACTIONS].sort(), [...shown].sort());
});

test("each example applies, changes something and reaches every kind of mirror", async (t) => {
  const doc = await startBlank(t);
  const peers = await joinEveryKind(doc);
  for (const [index, example] of EXAMPLES.entries()) {
    const before = await doc.digest();
    assert.equal(await doc.submit(example), index + 1, JSON.stringify(example));
    assert.notEqual(await doc.digest(), before, JSON.stringify(example));
    await doc.assertMirroredBy(...peers);
  }
});

test("the examples make the same history by the socket, HTTP and the command line", async (t) => {
  const typed = await startBlank(t);
  const result = await voxsync(t, typed.server, ["submit", "world"], { input: jsonLines(EXAMPLES) });
  const stdout = `${EXAMPLES.length} applied, 0 rejected, revision ${EXAMPLES.length}\n`;
  assert.deepEqual(result, { status: 0, stdout, stderr: "" });
  const history = await digestsOf(typed);
  for (const [index, open] of WAYS.entries()) {
    const doc = new Document(t, typed.server, `way${index}`);
    await doc.call("create");
    const submit = await open(doc);
    for (const [before, example] of EXAMPLES.entries()) {
      assert.deepEqual([await submit(example), await doc.digest()], [before + 1, history[before + 1]]);
    }
  }
});

for (const after of ["kill -9", "a checkpoint and kill -9"]) {
  test(`each example is there after ${after}, and can then be undone and redone`, async (t) => {
    const doc = await startBlank(t);
    let peer = await doc.join({ clientId: "author", effects: true });
    const digests = [await doc.digest()];
    // Generation is no step of undo.
    for (const example of EDITS.filter(({ action }) => action !== "terrain-generated")) {
      await peer.submit([example]);
      digests.push(await doc.digest());
      await peer.reach(0);
      if (after.includes("checkpoint")) await doc.call("checkpoint");
      await doc.server.kill();
      await doc.server.start();
      assert.equal(await doc.digest(), digests.at(-1), JSON.stringify(example));
      peer = await doc.resume(peer, { clientId: "author" });
    }
    await doc.assertMirroredBy(peer);
    assert.deepEqual(await digestsOf(doc), digests);
    const peers = await joinEveryKind(doc);
    for (const [command, expected] of [[UNDO, digests.slice(0, -1).reverse()], [REDO, digests.slice(1)]]) {
      for (const digest of expected) assert.deepEqual([await peer.revert(command), await doc.digest()], [0, digest]);
      await doc.assertMirroredBy(peer, ...peers);
    }
  });
}
