// Progress on a pseudo-terminal, which util-linux's `script` provides.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { startVoxsync } from "./cli/program.mjs";
import { startDesk } from "./formats/desk.mjs";
import { SLOW_WORLD, TWO_DOTS } from "./formats/samples.mjs";
import { assertNoSanitizerReport, binary, environment } from "./support/server.mjs";
import { eventually, within } from "./support/wait.mjs";

const CLEAR = "\r\x1b[K";
const CTRL_C = "\x03";

function startOnTerminal(t, desk, words) {
  const child = spawn("script", ["--quiet", "--return", "--command", `exec "$PROGRAM" ${words}`, "/dev/null"], {
    cwd: desk.server.folder,
    env: environment({ PROGRAM: binary("voxsync"), SHELL: "/bin/sh" }),
  });
  const closed = once(child, "close");
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
  t.after(() => child.kill("SIGKILL"));
  return {
    shown: () =>
      [...screen.matchAll(/ ?(\d+)% ([\w.]+)/g)].map(([, percent, file]) => ({ percent: Number(percent), file })),
    /** Gives the status, and what is left on the screen. */
    async end(keys = "") {
      child.stdin.write(keys);
      const [status] = await within(closed, "voxsync to exit");
      assertNoSanitizerReport(screen);
      return [status, screen.split(CLEAR).at(-1)];
    },
  };
}

test("on a terminal the progress runs once over all files, and is wiped before the last word", async (t) => {
  const desk = await startDesk(t);
  desk.write("quick.json", '{"version":5,"chunkSize":16,"layers":[]}'.padEnd(3 * SLOW_WORLD.length));
  desk.write("slow.json", SLOW_WORLD);
  const terminal = startOnTerminal(t, desk, "import a quick.json slow.json");
  const ofSlow = () => terminal.shown().filter(({ file }) => file === "slow.json");
  await eventually(() => ofSlow().length >= 3, "progress");
  assert.deepEqual(await terminal.end(CTRL_C), [1, "voxsync: interrupted; nothing has changed\r\n"]);
  const percents = terminal.shown().map(({ percent }) => percent);
  assert.deepEqual(percents, [...percents].sort((a, b) => a - b));
  assert.ok(ofSlow()[0].percent >= 75 && percents.at(-1) < 100, percents.join());

  desk.write("dots.vox", TWO_DOTS);
  assert.deepEqual(await startOnTerminal(t, desk, "import b dots.vox").end(), [
    0,
    "imported 2 voxels, 1 layer, 2 new blocks as revision 1\r\n",
  ]);
});

test("in a pipe none shows, over a stretch in which a terminal gets some", async (t) => {
  const desk = await startDesk(t);
  desk.write("slow.json", SLOW_WORLD);
  const piped = startVoxsync(t, desk.server, ["import", "a", "slow.json"]);
  const terminal = startOnTerminal(t, desk, "import b slow.json");
  await eventually(() => terminal.shown().length >= 4, "progress");
  piped.child.kill("SIGINT");
  await terminal.end(CTRL_C);
  assert.deepEqual(await piped.end(), { status: 1, stdout: "", stderr: "voxsync: interrupted; nothing has changed\n" });
});
