// A shutdown lets what has begun end.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { TWO_DOTS } from "./formats/samples.mjs";
import { badDisk } from "./ops/bad-disk.mjs";
import { JSON_LOG, becomes, events, metrics, status } from "./ops/watch.mjs";
import { box, dot, fill, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { outcomeOf } from "./support/http.mjs";
import { refused } from "./support/refusal.mjs";
import { eventually, within } from "./support/wait.mjs";

const PATIENT = ["--drain-seconds", "3600", ...JSON_LOG];

/** A request that the server has taken up. It gets its body from `finish`, which gives the result. */
async function begin(server, method, path, body, token = server.token({ user: "eve" })) {
  const headers = { authorization: `Bearer ${token}`, "content-length": body.length, expect: "100-continue" };
  const asking = request(`${server.url}/v1/docs/world/${path}`, { method, agent: false, headers });
  asking.on("error", () => {});
  await within(once(asking, "continue"), "the server to take the request");
  const responded = once(asking, "response");
  responded.catch(() => {});
  async function outcome() {
    const [response] = await within(responded, "the response");
    return outcomeOf({ status: response.statusCode, headers: response.headers, body: await buffer(response) });
  }
  return { outcome, finish: () => asking.end(body) && outcome() };
}

test("a running request and an import end well, while all that is new is turned away", async (t) => {
  const doc = await startDocument(t, { flags: PATIENT });
  const { server } = doc;
  const peer = await doc.join();
  const submit = await begin(server, "POST", "submit", JSON.stringify({ commands: [dot(9)] }));
  const upload = await begin(server, "PUT", "import?format=vox", TWO_DOTS);
  const stopped = server.stop();
  await becomes(server, "draining");
  await refused(peer.ending(), "busy", "stopping");
  await refused(doc.call("info"), "busy", "stopping");
  await refused((await doc.greet()).ending(), "busy", "stopping");
  const { health, transfers } = await status(server);
  assert.deepEqual([health, transfers], ["draining", 1]);
  assert.deepEqual(await submit.finish(), { revision: 2 });
  assert.equal((await upload.finish()).voxels, 2);
  await stopped;
  assert.equal(events(server, "drain-cut-short").length, 0);
  await server.start();
  assert.equal((await doc.call("count")).total, 3);
});

test("submits that were taken are acknowledged, also those that wait behind a slow disk", async (t) => {
  const disk = badDisk(t);
  const doc = await startDocument(t, { flags: PATIENT, env: disk.env });
  const { server } = doc;
  const peer = await doc.join();
  disk.turn("hang");
  peer.post([dot(0)]);
  peer.send({ type: "request", id: "holds up the rest", method: "checkpoint" });
  peer.send(times(50, (x) => ({ type: "submit", seq: ++peer.seq, commands: [dot(1 + x)] })));
  await eventually(async () => (await metrics(server)).voxsync_input_queue_bytes > 0, "the submits to queue");
  const stopped = server.stop();
  await becomes(server, "draining");
  disk.mend("hang");
  await refused(peer.ending(), "busy");
  assert.equal(peer.settled, 51);
  await stopped;
  await server.start();
  assert.equal((await doc.call("count")).total, 51);
});

test("a large reply that is read slowly arrives whole", async (t) => {
  const doc = await startDocument(t, { flags: PATIENT });
  const { server } = doc;
  await doc.submit(fill("ground", box([0, 0, 0], [200, 200, 50]), 1));
  const headers = { authorization: `Bearer ${server.token()}` };
  const asking = request(`${server.url}/v1/docs/world/export?format=vox`, { agent: false, headers }).end();
  const [response] = await within(once(asking, "response"), "the export");
  const stopped = server.stop();
  await becomes(server, "draining");
  const { length } = await within(buffer(response), "the file");
  assert.ok(length > 8e6 && length === Number(response.headers["content-length"]));
  await stopped;
});

for (const [by, flags] of [["--drain-seconds", ["--drain-seconds", "1", ...JSON_LOG]], ["a second signal", PATIENT]]) {
  test(`a request that does not end is cut short by ${by}`, async (t) => {
    const { server } = await startDocument(t, { flags });
    const stalled = await begin(server, "PUT", "import?format=vox", TWO_DOTS);
    if (flags === PATIENT) {
      process.kill(server.pid, "SIGINT");
      await becomes(server, "draining");
    }
    const stopped = server.stop();
    await refused(stalled.outcome(), "busy", "stopping");
    await stopped;
    assert.equal(events(server, "drain-cut-short")[0].by, by);
  });
}
