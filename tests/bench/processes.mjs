// Child processes and scratch folders that never outlive the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { constants } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const START_TIMEOUT_MS = 30_000;

export const LISTENING = /listening on http:\/\/127\.0\.0\.1:(\d+)\n/;
export const benchFolder = fileURLToPath(new URL(".", import.meta.url));
export const buildFolder = resolve(process.env.VOXSYNC_BUILD ?? join(benchFolder, "../../build"));

const children = new Set();
const folders = new Set();

function removeFolder(folder) {
  // A server that was just killed may still be creating a file.
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  folders.delete(folder);
}

process.on("exit", () => {
  children.forEach((child) => child.kill("SIGKILL"));
  folders.forEach(removeFolder);
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Lends `use` an empty folder. It is in the build folder because /tmp is often not on a disk. */
export async function withScratchFolder(use) {
  const folder = mkdtempSync(join(buildFolder, "bench-"));
  folders.add(folder);
  try {
    return await use(folder);
  } finally {
    removeFolder(folder);
  }
}

/** The first and the last core that we may use: neighbours are often threads of one core. */
function findCores() {
  const allowed = /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
  const bounds = allowed.split(/[-,]/);
  if (bounds.length < 2) throw new Error("the benchmark needs two cores");
  return { server: bounds[0], generator: bounds.at(-1) };
}

let cores;
const coreOf = (side) => (cores ??= findCores())[side];

/** Some rows make their load in this process, which must then keep off the server's core. */
export function pinToGeneratorCore() {
  execFileSync("taskset", ["--all-tasks", "--cpu-list", "--pid", coreOf("generator"), String(process.pid)]);
}

function spawnPinned(side, command, env) {
  const child = spawn("taskset", ["--cpu-list", coreOf(side), ...command], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  children.add(child);
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const closed = once(child, "close").finally(() => children.delete(child));
  const failure = (what) => new Error(`${command[0]} ${what}\n${output.stderr}`.trimEnd());
  return { child, output, closed, failure };
}

/** Runs a command on the core of `side` ("server" or "generator") and returns what it printed. */
export const runPinned = async (side, command) => (await finish(spawnPinned(side, command))).trim();

async function finish({ output, closed, failure }) {
  const [status] = await closed;
  if (status !== 0) throw failure("failed");
  return output.stdout;
}

/** The same, as {stdout, peakMiB}. The peak is that of the last look at it, at most 20 ms before its end. */
export async function runGauged(side, command) {
  const running = spawnPinned(side, command);
  let peakMiB = 0;
  const timer = setInterval(() => {
    try {
      peakMiB = gaugesOf(running.child.pid).peakMiB();
    } catch {
      clearInterval(timer);
    }
  }, 20);
  return { stdout: await finish(running).finally(() => clearInterval(timer)), peakMiB };
}

function gaugesOf(pid) {
  const read = (file, pattern) => Number(pattern.exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))[1]);
  const threadNs = (thread) => read(`task/${thread}/schedstat`, /(\d+)/);
  return {
    peakMiB: () => read("status", /VmHWM:\s*(\d+)/) / 1024,
    residentMiB: () => read("status", /VmRSS:\s*(\d+)/) / 1024,
    writtenKiB: () => read("io", /wchar: (\d+)/) / 1024,
    cpuMs: () => readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + threadNs(thread), 0) / 1e6,
  };
}

/** Starts a server on its core. It is ready once it prints `portPattern`, which captures the port. */
export async function startServer(command, portPattern, env) {
  const { child, output, closed, failure } = spawnPinned("server", command, env);
  const port = await new Promise((ready, fail) => {
    const lookForPort = () => {
      const match = portPattern.exec(output.stdout + output.stderr);
      if (match) ready(Number(match[1]));
    };
    child.stdout.on("data", lookForPort);
    child.stderr.on("data", lookForPort);
    closed.then(() => fail(failure("did not start")), fail);
    setTimeout(() => fail(failure("did not start in time")), START_TIMEOUT_MS).unref();
  });
  return {
    port,
    pid: child.pid,
    ...gaugesOf(child.pid),
    /** Kills it, as its data is about to be thrown away, and returns its standard error. */
    async stop() {
      child.kill("SIGKILL");
      await closed;
      return output.stderr;
    },
    async shutDown() {
      child.kill("SIGTERM");
      const [status] = await closed;
      if (status !== 0) throw failure("did not stop in order");
    },
  };
}
