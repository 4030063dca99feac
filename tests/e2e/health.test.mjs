// /healthz, and the commands that show it.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { voxsync } from "./cli/program.mjs";
import { badDisk } from "./ops/bad-disk.mjs";
import { JSON_LOG, becomes, events, health, logged, metrics, status } from "./ops/watch.mjs";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { limitFileSize, startServer } from "./support/server.mjs";

const OFTEN = ["--health-seconds", "1", ...JSON_LOG];

describe("/healthz", { concurrency: true }, () => {
  for (const [how, told] of [["fail", "disk-failing"], ["hang", "disk-stalled"]]) {
    test(`tells of syncs that ${how} though nobody writes, and of their end`, async (t) => {
      const disk = badDisk(t);
      const server = await startServer(t, { flags: OFTEN, env: disk.env });
      await becomes(server, "ok");
      disk.turn(how);
      await becomes(server, told);
      assert.equal((await metrics(server)).voxsync_healthy, 0);
      const check = await voxsync(t, server, ["status"]);
      assert.equal(check.status, 1);
      assert.match(check.stdout, new RegExp(`^health +${told}: .+\n`));
      await logged(server, "health");
      assert.ok(events(server, "health").some((line) => line.level === "error"));
      disk.mend(how);
      await becomes(server, "ok");
    });
  }

  test("tells of a failed commit at once, and recovers without a writer", async (t) => {
    const doc = await startDocument(t, { flags: ["--health-seconds", "3600"] });
    limitFileSize(doc.server, 4096);
    await refused(doc.submit(dot(0)), "storage");
    assert.equal(await health(doc.server), "disk-failing");
    assert.match((await status(doc.server)).cause, /index\.sqlite/);
    limitFileSize(doc.server, "unlimited");
    await becomes(doc.server, "ok");
  });

  test("tells of a document whose region files cannot be written, until they can", async (t) => {
    const doc = await startDocument(t, { flags: JSON_LOG });
    const obstacle = join(doc.server.data, "regions/1");
    mkdirSync(dirname(obstacle), { recursive: true });
    writeFileSync(obstacle, "");
    await refused(doc.call("checkpoint"), "storage");
    await logged(doc.server, "health");
    assert.equal(await health(doc.server), "disk-failing");
    rmSync(obstacle);
    await becomes(doc.server, "ok");
    assert.deepEqual(readdirSync(dirname(obstacle)), []);
  });

  test("tells of too little room, while edits go on", async (t) => {
    const doc = await startDocument(t, { flags: ["--min-free-bytes", "1024TiB"] });
    assert.equal(await health(doc.server), "disk-full");
    assert.equal(await doc.submit(dot(0)), 2);
    assert.deepEqual(await voxsync(t, doc.server, ["health"]), { status: 1, stdout: "disk-full\n", stderr: "" });
  });

  test("is asked by voxsync health without a token, which fails if the server is away", async (t) => {
    const server = await startServer(t);
    const ask = () => voxsync(t, server, ["health", "--url", server.url, "--json"], { cwd: server.data });
    assert.deepEqual(await ask(), { status: 0, stdout: '{"status":"ok"}\n', stderr: "" });
    await server.stop();
    assert.equal((await ask()).status, 1);
  });
});
