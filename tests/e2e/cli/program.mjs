// Runs built programs without blocking, so that servers in the test's own process can answer them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { assertNoSanitizerReport, binary, environment } from "../support/server.mjs";
import { eventually, within } from "../support/wait.mjs";

export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

export class Program {
  stdout = "";
  stderr = "";
  #closed;

  /** It is killed when the test `t` ends. */
  constructor(t, name, args, { env, ...options } = {}) {
    this.child = spawn(binary(name), args, { env: environment(env), ...options });
    this.#closed = once(this.child, "close");
    this.child.stdout?.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    // A program may end without reading all of its input.
    this.child.stdin.on("error", () => {});
    t.after(() => {
      this.child.kill("SIGKILL");
      assertNoSanitizerReport(this.stderr);
    });
  }

  /** The whole lines of standard output so far, parsed. */
  get values() {
    return this.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line));
  }

  write(text) {
    this.child.stdin.write(text);
  }

  said(pattern) {
    return eventually(() => pattern.test(this.stderr), `${pattern} on standard error`);
  }

  /** Ends its input, and gives {status, stdout, stderr} once it has exited. */
  async end(input) {
    this.child.stdin.end(input);
    const [status] = await within(this.#closed, `${this.child.spawnargs[0]} to exit`);
    assertNoSanitizerReport(this.stderr);
    return { status, stdout: this.stdout, stderr: this.stderr };
  }
}

/** Starts `voxsync` in the folder of `server`, where it needs no flags. */
export const startVoxsync = (t, server, args, options) =>
  new Program(t, "voxsync", args, { cwd: server.folder, ...options });

export const voxsync = (t, server, args, { input, ...options } = {}) =>
  startVoxsync(t, server, args, options).end(input);
