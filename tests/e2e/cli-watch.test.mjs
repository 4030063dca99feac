import assert from "node:assert/strict";
import { test } from "node:test";
import { startVoxsync, voxsync } from "./cli/program.mjs";
import { startRelay } from "./library/stand-ins.mjs";
import { dot, times, updateLayer } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { eventually } from "./support/wait.mjs";

async function startWatch(t, server, ...args) {
  const watch = startVoxsync(t, server, ["watch", "world", ...args]);
  await watch.said(/watching world at revision/);
  return watch;
}

const printed = (watch, count) => eventually(() => watch.values.length >= count && watch.values, `${count} lines`);

test("each new revision is printed as it comes, with its text made harmless", async (t) => {
  const doc = await startDocument(t);
  const watch = await startWatch(t, doc.server, "--token", doc.server.token({ role: "viewer" }));
  await doc.submit(dot(5, 7));
  const [{ peer, ...first }] = await printed(watch, 1);
  assert.ok(Number.isInteger(peer));
  assert.deepEqual(first, { revision: 2, seq: 0, commands: [[1, 5, 0, 0, 7, 0]] });
  const name = "\x1b]0;title\x07\x9b";
  await doc.submit(updateLayer("ground", { name }));
  assert.equal((await printed(watch, 2))[1].commands[0].metadata.options.name, name);
  assert.doesNotMatch(watch.stdout.replaceAll("\n", ""), /\p{Cc}/u);
});

test("watching does not download the world", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(["ground", ...times(5000, (index) => [index * 16, 0, 0, index + 1, 0]).flat()]);
  const relay = await startRelay(t, doc.server);
  const watch = await startWatch(t, doc.server, "--url", relay.url, "--token", doc.server.token());
  await doc.submit(dot(1));
  assert.equal((await printed(watch, 1))[0].revision, 3);
  assert.ok(relay.bytesFromDaemon < 5000, `${relay.bytesFromDaemon} bytes`);
});

test("no revision is missed or repeated across restarts", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const watch = await startWatch(t, server);
  await doc.submit(dot(1));
  await printed(watch, 1);
  watch.child.kill("SIGSTOP");
  for (const [index, end] of ["kill", "stop"].entries()) {
    await server[end]();
    await server.start({ samePort: true });
    await doc.submit(dot(2 + index));
  }
  watch.child.kill("SIGCONT");
  await printed(watch, 3);
  await server.restart({ samePort: true });
  await doc.submit(dot(4));
  assert.deepEqual((await printed(watch, 4)).map(({ revision }) => revision), [2, 3, 4, 5]);
  assert.doesNotMatch(watch.stderr, /skipping/);
});

test("it ends quietly when its reader has gone", async (t) => {
  const doc = await startDocument(t);
  const watch = await startWatch(t, doc.server);
  watch.child.stdout.destroy();
  await doc.submit(dot(1));
  assert.deepEqual(await watch.end(), { status: 0, stdout: "", stderr: "voxsync: watching world at revision 1\n" });
});

test("a missing document or a wrong token is a failure", async (t) => {
  const { server } = await startDocument(t);
  for (const [args, cause] of [[["nowhere"], /not-found/], [["world", "--token", "wrong"], /unauthorized/]]) {
    const { status, stderr } = await voxsync(t, server, ["watch", ...args]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
});
