// A real voxsyncd for one test, on a scratch folder and a free port.
//
//   const server = await startServer(t, { flags: ["--checkpoint-seconds", "1"] });
//   const token = server.token({ user: "ada", role: "editor" });
//   await server.kill();
//   await server.start({ samePort: true });
//
// The test fails if the daemon prints a sanitizer report, dies by itself, or does not stop cleanly.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { PATIENCE_MS, within } from "./wait.mjs";

const SANITIZER_REPORT = /(Address|Leak|UndefinedBehavior|Thread)Sanitizer|runtime error:/;

export const buildFolder = resolve(
  process.env.VOXSYNC_BUILD ?? fileURLToPath(new URL("../../../build", import.meta.url)),
);

export const binary = (name) => join(buildFolder, "bin", name);

export function assertNoSanitizerReport(stderr) {
  assert.ok(!SANITIZER_REPORT.test(stderr), stderr);
}

/** The environment without the developer's own settings, which could point at a real server. */
export function environment(additions) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^VOXSYNC_|_proxy$/i.test(name));
  return { ...Object.fromEntries(inherited), ...additions };
}

/** Runs a built program to its end and gives {status, stdout, stderr}. */
export function run(name, args, { env, ...options } = {}) {
  const { error, status, stdout, stderr } = spawnSync(binary(name), args, {
    encoding: "utf8",
    timeout: PATIENCE_MS,
    killSignal: "SIGKILL",
    env: environment(env),
    ...options,
  });
  assert.ifError(error);
  assertNoSanitizerReport(stderr);
  return { status, stdout, stderr };
}

/** Has the writes of a running server fail past so many bytes, or "unlimited", as on a full disk. */
export const limitFileSize = (server, limit) =>
  execFileSync("prlimit", ["--pid", `${server.pid}`, `--fsize=${limit}:`]);

const children = new Set();
process.on("exit", () => children.forEach((child) => child.kill("SIGKILL")));

class Server {
  /** The scratch folder. It holds `voxsync-data`, so `voxsync` needs no flags when run in it. */
  folder = mkdtempSync(join(tmpdir(), "voxsync-test-"));
  data = join(this.folder, "voxsync-data");
  port = 0;
  /** The process of the last run. */
  child;
  /** What the daemon's last run has printed there. */
  stderr = "";
  #wrapper;
  #flags;
  #env;
  #running;
  #tokens = new Map();

  constructor({ flags = [], env = {}, wrapper = [], ca }) {
    this.#wrapper = wrapper;
    this.ca = ca;
    this.#flags = flags;
    this.#env = env;
  }

  get url() {
    return `${this.ca ? "https" : "http"}://127.0.0.1:${this.port}`;
  }

  get isStopped() {
    return !this.#running;
  }

  get pid() {
    return this.child.pid;
  }

  /** `samePort` is for clients that reconnect by themselves. */
  async start({ samePort = false } = {}) {
    const listen = `127.0.0.1:${samePort ? this.port : 0}`;
    const [program, ...args] = [...this.#wrapper, binary("voxsyncd"), "--data", this.data, "--listen", listen];
    const child = spawn(program, [...args, ...this.#flags], {
      env: environment(this.#env),
      stdio: ["ignore", "pipe", "pipe"],
    });
    children.add(child);
    const closed = once(child, "close").finally(() => children.delete(child));
    this.child = child;
    this.#running = { child, closed };
    this.stderr = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    const listening = new Promise((ready, fail) => {
      let stdout = "";
      child.stdout.setEncoding("utf8").on("data", (text) => {
        stdout += text;
        const match = /^listening on https?:\/\/127\.0\.0\.1:(\d+)\n/m.exec(stdout);
        if (match) ready(Number(match[1]));
      });
      closed.then(() => fail(new Error(`voxsyncd did not start\n${this.stderr}`)), fail);
    });
    this.port = await within(listening, "voxsyncd to listen");
  }

  /** Asks the daemon to stop, and waits until it has. */
  stop(signal = "SIGTERM") {
    return this.#end(signal, [0, null]);
  }

  /** `kill -9`. */
  kill() {
    return this.#end("SIGKILL", [null, "SIGKILL"]);
  }

  async restart(options) {
    await this.stop();
    await this.start(options);
  }

  /** A token from `voxsyncd token`. One without a `ttl` is minted once and then reused. */
  token({ user = "ada", role = "admin", doc, ttl } = {}) {
    const args = Object.entries({ data: this.data, user, role, doc, ttl })
      .filter(([, value]) => value !== undefined)
      .flatMap(([name, value]) => [`--${name}`, String(value)]);
    const key = JSON.stringify(args);
    if (ttl !== undefined || !this.#tokens.has(key)) {
      const { status, stdout, stderr } = run("voxsyncd", ["token", ...args], { env: this.#env });
      assert.equal(status, 0, stderr);
      this.#tokens.set(key, stdout.trim());
    }
    return this.#tokens.get(key);
  }

  async dispose() {
    try {
      // A clean stop is what lets LeakSanitizer look.
      if (this.#running) await this.stop();
    } finally {
      rmSync(this.folder, { recursive: true, force: true });
    }
  }

  async #end(signal, expectedEnding) {
    const { child, closed } = this.#running;
    this.#running = undefined;
    child.kill(signal);
    const ending = await within(closed, "voxsyncd to exit").finally(() => child.kill("SIGKILL"));
    assertNoSanitizerReport(this.stderr);
    assert.deepEqual(ending, expectedEnding, `voxsyncd ended with ${ending[1] ?? ending[0]}\n${this.stderr}`);
  }
}

/**
 * Starts a daemon that is stopped and removed when the test `t` ends. Options: `flags`, `env`, `wrapper`, and the
 * `ca` to trust if those turn TLS on.
 */
export async function startServer(t, options = {}) {
  const server = new Server(options);
  t.after(() => server.dispose());
  await server.start();
  return server;
}
