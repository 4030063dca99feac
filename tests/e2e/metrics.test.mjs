// /metrics, `status` and `voxsync status`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { voxsync } from "./cli/program.mjs";
import { badDisk } from "./ops/bad-disk.mjs";
import { Authority } from "./ops/certificates.mjs";
import { metrics, scrape, scraperToken, status } from "./ops/watch.mjs";
import { dot } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { exchange, http } from "./support/http.mjs";
import { refused } from "./support/refusal.mjs";
import { eventually } from "./support/wait.mjs";

function assertHas(actual, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, actual[name]])), expected);
}

test("promtool finds no fault", async (t) => {
  const authority = new Authority(t);
  const doc = await startDocument(t, { flags: authority.flags, ca: authority.root });
  await doc.call("checkpoint");
  const checked = spawnSync("promtool", ["check", "metrics"], { input: await scrape(doc.server), encoding: "utf8" });
  assert.ifError(checked.error);
  assert.deepEqual([checked.status, checked.stdout + checked.stderr], [0, ""]);
});

test("a scraper's token opens the metrics and nothing else, and few others open them", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const statusWith = async (token) => (await exchange(server, "GET", "/metrics", { token })).status;
  assert.equal(await statusWith(undefined), 401);
  assert.equal(await statusWith(`${scraperToken(server)}x`), 401);
  assert.equal(await statusWith(server.token({ role: "editor" })), 403);
  assert.equal(await statusWith(server.token({ doc: "world" })), 403);
  assert.equal(await statusWith(server.token()), 200);
  const token = scraperToken(server);
  assert.equal(await statusWith(token), 200);
  await refused(doc.call("info", {}, { token }), "forbidden");
  await refused(http(server, "POST", "/v1/admin/status", { token }), "forbidden");
  assert.deepEqual(await http(server, "GET", "/v1/docs", { token }), { docs: [] });
});

test("a full server is still scraped", async (t) => {
  const doc = await startDocument(t, { flags: ["--max-connections", "1"] });
  await doc.join();
  assert.equal((await metrics(doc.server)).voxsync_peers, 1);
});

test("peers, documents, revisions and errors are counted", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const [ada, bob] = [await doc.join(), await doc.join()];
  await (await createDocument(t, server, "gone")).call("delete");
  await doc.call("fork", { name: "copy" });
  for (const x of [0, 1, 2]) ada.post([dot(x)]);
  await ada.settle();
  await refused(ada.submit([{ action: "levitated" }]), "invalid");
  await refused(ada.call("levitate"), "not-found");
  await refused(http(server, "GET", "/nothing"), "not-found");
  await refused(doc.call("info", {}, { token: "no" }), "unauthorized");
  await bob.drop();
  await eventually(async () => (await metrics(server)).voxsync_peers === 1, "one peer");
  assertHas(await metrics(server), {
    voxsync_connections: 1,
    voxsync_documents: 2,
    voxsync_revisions_total: 5,
    voxsync_healthy: 1,
    'voxsync_errors_total{code="invalid"}': 1,
    'voxsync_errors_total{code="not-found"}': 2,
    'voxsync_errors_total{code="unauthorized"}': 1,
    'voxsync_errors_total{code="storage"}': 0,
  });
  assertHas(await status(server), { health: "ok", peers: 1, documents: 2, revisions: 5, cause: undefined });

  await server.restart();
  assertHas(await metrics(server), { voxsync_documents: 2, voxsync_open_documents: 0, voxsync_revisions_total: 0 });
  await doc.submit(dot(3));
  assertHas(await metrics(server), { voxsync_open_documents: 1, voxsync_revisions_total: 1 });
});

test("commits, checkpoints, the cache and the process are measured", async (t) => {
  const doc = await startDocument(t, { flags: ["--cache-bytes", "10MiB"] });
  const { server } = doc;
  const before = await metrics(server);
  for (const x of [0, 1, 2]) await doc.submit(dot(x));
  const edited = await metrics(server);
  assert.equal(edited.voxsync_commit_seconds_count - before.voxsync_commit_seconds_count, 3);
  assert.ok(edited.voxsync_unsaved_bytes > before.voxsync_unsaved_bytes);
  await doc.call("checkpoint");
  const saved = await metrics(server);
  assertHas(saved, { voxsync_checkpoint_seconds_count: 1, voxsync_unsaved_bytes: 0 });
  assert.equal(saved.voxsync_cache_limit_bytes, 8 << 20);
  for (const [name, count] of Object.entries(saved)) {
    const bound = /^voxsync_checkpoint_seconds_bucket\{le="(.*)"/.exec(name)?.[1].replace("Inf", "Infinity");
    if (bound) assert.equal(count, Number(saved.voxsync_checkpoint_seconds_sum <= Number(bound)), name);
  }

  await server.restart();
  await doc.cells();
  const cold = await metrics(server);
  await doc.cells();
  const warm = await metrics(server);
  assert.ok(cold.voxsync_cache_misses_total > 0 && cold.voxsync_cache_bytes > 0);
  assert.equal(warm.voxsync_cache_misses_total, cold.voxsync_cache_misses_total);
  assert.ok(warm.voxsync_cache_hits_total > cold.voxsync_cache_hits_total);

  const resident = 1024 * /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1];
  assert.ok(Math.abs(warm.process_resident_memory_bytes / resident - 1) < 0.25);
  await eventually(async () => {
    const files = readdirSync(`/proc/${server.pid}/fd`).length;
    return (await metrics(server)).process_open_fds === files + 1;
  }, "the open files and the scraper's socket");
});

test("the queues show what waits for the disk", async (t) => {
  const disk = badDisk(t);
  const doc = await startDocument(t, { env: disk.env });
  const peer = await doc.join();
  disk.turn("hang");
  peer.post([dot(0)]);
  peer.send({ type: "request", id: 1, method: "info" });
  peer.post([dot(1)]);
  await eventually(async () => (await metrics(doc.server)).voxsync_commit_queue_revisions === 2, "two revisions");
  assert.ok((await metrics(doc.server)).voxsync_output_queue_bytes > 0);
  disk.mend("hang");
  await peer.settle();
  assertHas(await metrics(doc.server), { voxsync_commit_queue_revisions: 0, voxsync_output_queue_bytes: 0 });
});

test("voxsync status prints it for people, or as JSON", async (t) => {
  const doc = await startDocument(t);
  await doc.join();
  await refused(doc.call("levitate"), "not-found");
  const text = await voxsync(t, doc.server, ["status"]);
  assert.equal(text.status, 0);
  for (const line of [/^health +ok$/m, /^peers +1$/m, /^documents +1, 1 open$/m, /^errors +1 not-found$/m])
    assert.match(text.stdout, line);
  assertHas(JSON.parse((await voxsync(t, doc.server, ["status", "--json"])).stdout), { health: "ok", revisions: 1 });
});
