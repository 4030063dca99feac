import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { serveCopy, startWorld } from "./backup/support.mjs";
import { voxsync } from "./cli/program.mjs";
import { dot } from "./support/commands.mjs";
import { binary, environment } from "./support/server.mjs";

test("voxsync backup takes a relative path, and reports what it copied and kept", async (t) => {
  const { doc, server } = await startWorld(t);
  const path = join(realpathSync(server.folder), "nightly/monday");
  const first = await voxsync(t, server, ["backup", "nightly/monday"]);
  assert.deepEqual([first.status, first.stderr], [0, ""]);
  assert.equal(first.stdout.replace(/\d+ bytes copied/, "N"), `backed up 1 document to ${path}: N, 0 kept\n`);
  const second = await voxsync(t, server, ["backup", path, "--json"]);
  assert.ok(JSON.parse(second.stdout).keptBytes > 4096);
  assert.deepEqual(await (await serveCopy(t, path)).cells(), await doc.cells());
});

test("voxsync backup passes a refusal on", async (t) => {
  const { server } = await startWorld(t);
  const { status, stderr } = await voxsync(t, server, ["backup", "voxsync-data/inner"]);
  assert.equal(status, 1);
  assert.match(stderr, /voxsync-data\/inner is inside the server's data folder/);
  assert.equal((await voxsync(t, server, ["backup", ""])).status, 2);
});

// Nothing should be dialled. If something is, the proxy keeps it on the test's own server.
test("voxsync backup refuses a relative path for a server elsewhere", async (t) => {
  const { server } = await startWorld(t);
  const args = ["backup", "nightly", "--url", "http://elsewhere.invalid", "--token", "unused"];
  const { status, stderr } = await voxsync(t, server, args, { env: { http_proxy: server.url } });
  assert.equal(status, 2);
  assert.match(stderr, /elsewhere.invalid writes a backup on its own machine/);
});

test("the manual's steps restore a backup", async (t) => {
  const { doc, server, path } = await startWorld(t);
  const manual = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  const follow = async (heading) => {
    for (const line of new RegExp(`## ${heading}\n\n\`\`\`sh\n([^\`]+)\n`).exec(manual)[1].split("\n")) {
      const [program, ...args] = line
        .split(" ")
        .slice(1)
        .map((word) => word.replace("/var/lib/voxsync", server.data).replace("/var/backups/voxsync/daily", path));
      assert.ok(!args.some((word) => word.startsWith("/") && !word.startsWith(server.folder)), line);
      const options = { cwd: server.folder, env: environment() };
      if (program === "systemctl") await server[args[0]]();
      else execFileSync(program.startsWith("voxsync") ? binary(program) : program, args, options);
    }
  };
  await follow("Back up");
  const digest = await doc.digest();
  const ahead = await doc.join();
  await ahead.submit([dot(-1)]);
  await follow("Restore");

  assert.equal(await doc.digest(), digest);
  const back = await doc.join({ resume: ahead.resumePoint });
  await back.message("state");
  assert.equal(await back.submit([dot(-2)]), 3);
  await follow("Back up");
  assert.equal(await (await serveCopy(t, path)).revision(), 3);
});
