// The server's timers for sockets that have gone quiet. These tests mostly wait, so they run side
// by side, and the file's name makes it start first.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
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

  test("a silent peer is pinged, and stays only if it answers", async (t) => {
    const doc = await startDocument(t);
    const alive = await doc.join();
    const dead = await doc.join({ socket: { autoPong: false } });
    await within(once(dead.socket, "ping"), "a ping");
    await dead.until(() => dead.closed, "the server to hang up", HANG_UP_MS + PATIENCE_MS);
    assert.equal(await alive.submit([dot(0)]), 2);
  });
});
