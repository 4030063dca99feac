// The server's timers for sockets that have gone quiet. These tests mostly wait, so they run side
// by side, and the file's name makes it start first.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createConnection } from "node:net";
import { describe, test } from "node:test";
import { badDisk } from "./ops/bad-disk.mjs";
import { dot } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { PATIENCE_MS, within } from "./support/wait.mjs";

const HANG_UP_MS = 90_000;

describe("quiet sockets", { concurrency: true }, () => {
  test("a socket that sends no hello is closed", async (t) => {
    const peer = await (await startDocument(t)).connect();
    await refused(peer.ending(), "invalid", "hello");
  });

  test("a call that waits for the disk outlasts one whose body never comes, with a body or without", async (t) => {
    const disk = badDisk(t);
    const doc = await startDocument(t, { env: disk.env });
    disk.turn("hang");
    const calls = Promise.allSettled([doc.call("checkpoint"), doc.call("checkpoint", {})]);
    try {
      await doc.revision();
      const stalled = createConnection(doc.server.port, "127.0.0.1").on("error", () => {}).resume();
      const token = `Authorization: Bearer ${doc.server.token()}`;
      stalled.write(`POST /v1/docs/world/info HTTP/1.1\r\nHost: a\r\n${token}\r\nContent-Length: 9\r\n\r\n`);
      await within(new Promise((resolve) => stalled.on("close", resolve)), "the server to hang up");
    } finally {
      disk.mend("hang");
    }
    assert.deepEqual((await calls).map(({ value, reason }) => value ?? reason), [{ revision: 1 }, { revision: 1 }]);
  });

  test("a silent peer is pinged, and stays only if it answers", async (t) => {
    const doc = await startDocument(t);
    const alive = await doc.join();
    const dead = await doc.join({ socket: { autoPong: false } });
    await within(once(dead.socket, "ping"), "a ping");
    await dead.until(() => dead.closed, "the server to hang up", HANG_UP_MS + PATIENCE_MS);
    assert.equal(await alive.submit([dot(0)]), 2);
  });
});
