// The tests' end of puppet.c.
import assert from "node:assert/strict";
import { Program } from "../cli/program.mjs";
import { eventually } from "../support/wait.mjs";

const spell = (step) => [step].flat().map((word) => (typeof word === "string" ? word : JSON.stringify(word))).join(" ");

export class Puppet extends Program {
  #steps = 0;

  /** `options` may be a stand-in server, of which only the `url` counts. */
  constructor(t, options) {
    super(t, "voxsync-puppet", [JSON.stringify({ token: "token", document: "world", ...options, requests: null })]);
  }

  events(...names) {
    return this.values.filter(({ event }) => names.includes(event));
  }

  /** [tag, code] of each call of on_done. Steps are tagged from 1. */
  get outcomes() {
    return this.events("done").map(({ tag, code }) => [tag, code]);
  }

  /** Performs the steps, each a verb or [verb, ...arguments], and gives what the last returned. */
  perform(...steps) {
    this.write(steps.map((step) => `${spell(step)}\n`).join(""));
    const last = (this.#steps += steps.length);
    return eventually(() => this.events("return").find(({ tag }) => tag === last), `step ${last}`);
  }

  /** Polls until `probe` gives something. */
  pollUntil(probe, what) {
    return eventually(async () => (await this.perform(["poll", 50])) && probe(), what);
  }

  async close() {
    assert.deepEqual([(await this.end()).status, this.stderr], [0, ""]);
  }
}
