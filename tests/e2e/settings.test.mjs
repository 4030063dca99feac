// Flags and VOXSYNC_* variables.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run, startServer } from "./support/server.mjs";

/** What voxsyncd says to these settings. It never serves, as the address is wrong too. */
function complaint(args, env) {
  const { status, stderr } = run("voxsyncd", ["--listen", "nowhere", ...args], { env });
  assert.equal(status, 2, stderr);
  return stderr;
}

const PAST_THE_SETTINGS = /expected HOST:PORT/;

test("a variable sets what its flag does, with white space or not, and the flag wins", async (t) => {
  const env = { VOXSYNC_LOG_FORMAT: " json \r", VOXSYNC_LISTEN: "nowhere", VOXSYNC_CACHE_BYTES: "\r" };
  const server = await startServer(t, { env });
  await server.stop();
  assert.equal(JSON.parse(server.stderr.split("\n").at(-2)).event, "stopped");

  const data = join(server.folder, "other");
  run("voxsyncd", ["token", "--user", "ada", "--role", "admin"], { env: { VOXSYNC_DATA: `${data}\r\n` } });
  assert.ok(existsSync(join(data, "secret")));
});

test("a misspelt variable is pointed out, without its value", async (t) => {
  const server = await startServer(t, { env: { VOXSYNC_SECRT: "hush", VOXSYNC_LOG_LEVEL: "warn", VOXSYNC_URL: "x" } });
  await server.stop();
  assert.deepEqual(server.stderr.match(/event=unknown-variable.*/g), ["event=unknown-variable name=VOXSYNC_SECRT"]);
});

test("what is no setting of a server has no variable", () => {
  const { stderr } = run("voxsyncd", ["token", "--role", "admin"], { env: { VOXSYNC_USER: "ada" } });
  assert.equal(stderr, "voxsyncd: --user NAME is needed\n");
});

test("an error names the flag or the variable, and what it takes", () => {
  assert.equal(
    complaint(["--checkpoint-seconds", "0"]),
    'voxsyncd: --checkpoint-seconds: expected a number from 1 to 2147483647, not "0"\n',
  );
  assert.equal(
    complaint([], { VOXSYNC_LOG_LEVEL: "loud" }),
    'voxsyncd: VOXSYNC_LOG_LEVEL: expected one of debug|info|warn|error, not "loud"\n',
  );
  assert.match(complaint(["--checkpoint-seconds", "1KiB"]), /expected a number/);
});

test("a size takes a unit, and is checked after it", () => {
  for (const size of ["1", "64MiB", "64 mib", "1024TiB", "1048576GiB", "1125TB"])
    assert.match(complaint(["--cache-bytes", size]), PAST_THE_SETTINGS);
  for (const size of ["0", "-1KiB", "1025TiB", "1126TB", "16777217TiB", "1.5GiB", "64M", "MiB", "9".repeat(30)])
    assert.match(complaint([], { VOXSYNC_CACHE_BYTES: size }), /VOXSYNC_CACHE_BYTES: .* from 1 to 1024TiB, not/);
});

test("every default that --help shows is a value that its flag takes", () => {
  const serving = run("voxsyncd", ["--help"]).stdout.split("\nUsage:")[0];
  const defaults = [...serving.matchAll(/^ {2}(--[a-z-]+) \S+ {2,}.* \(default: (.*)\)$/gm)];
  assert.ok(defaults.length >= 7);
  const args = defaults.flatMap(([, flag, value]) => (flag === "--listen" ? [] : [flag, value]));
  assert.match(complaint(args), PAST_THE_SETTINGS);
});
