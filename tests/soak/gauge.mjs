// A process's memory and file descriptors over time.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, readlinkSync } from "node:fs";
import { eventually } from "../e2e/support/wait.mjs";

/** Of the run. The first third is for warming up. */
const EARLY = [1 / 3, 1 / 2];
const LATE = [5 / 6, 1];

/** Large messages and stalled readers come in bursts. A leak shows in the level between those. */
const BASE = 0.1;
const MEDIAN = 0.5;

const quantile = (samples, name, share) =>
  samples.map((sample) => sample[name]).sort((a, b) => a - b)[Math.floor(share * (samples.length - 1))] ?? NaN;

function describe(samples) {
  const levels = (name, digits) => [BASE, MEDIAN, 1].map((at) => quantile(samples, name, at).toFixed(digits)).join("/");
  return `${levels("mib", 1)} MiB and ${levels("descriptors", 0)} descriptors (base/median/peak)`;
}

/** What the base may gain from early to late. The descriptors vary with who is stalling. */
const ALLOWED_GROWTH = { mib: (early) => Math.max(2, early / 10), descriptors: () => 8 };

export class Gauge {
  #folder;
  #samples = [];
  #told = 0;
  #socketsAtStart;
  #startMs = performance.now();

  constructor(pid) {
    this.#folder = `/proc/${pid}`;
    this.#socketsAtStart = this.#sockets();
  }

  /** Mapped files are left out: the kernel takes those back when it likes. */
  sample() {
    const status = readFileSync(`${this.#folder}/status`, "utf8");
    const kib = (name) => Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)[1]);
    const descriptors = readdirSync(`${this.#folder}/fd`).length;
    this.#samples.push({ mib: (kib("RssAnon") + kib("VmSwap")) / 1024, descriptors });
  }

  /** Of the samples since the last call. */
  line() {
    const recent = this.#samples.slice(this.#told);
    this.#told = this.#samples.length;
    return `minute ${Math.round((performance.now() - this.#startMs) / 60_000)}: ${describe(recent)}`;
  }

  summary() {
    return `after warming up: ${describe(this.#part(EARLY))}\nat the end: ${describe(this.#part(LATE))}`;
  }

  assertFlat() {
    for (const [name, allowed] of Object.entries(ALLOWED_GROWTH)) {
      const [early, late] = [EARLY, LATE].map((part) => quantile(this.#part(part), name, BASE));
      assert.ok(late - early <= allowed(early), `the server has grown\n${this.summary()}`);
    }
  }

  assertSocketsClosed() {
    return eventually(() => this.#sockets() <= this.#socketsAtStart, "the server to close its sockets");
  }

  #part(shares) {
    return this.#samples.slice(...shares.map((share) => share * this.#samples.length));
  }

  #sockets() {
    return readdirSync(`${this.#folder}/fd`).filter((number) => {
      try {
        return readlinkSync(`${this.#folder}/fd/${number}`).startsWith("socket:");
      } catch {
        return false; // It has just been closed.
      }
    }).length;
  }
}
