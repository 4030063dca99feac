// A process's memory and file descriptors over time.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, readlinkSync } from "node:fs";
import { median } from "../bench/median.mjs";
import { eventually } from "../e2e/support/wait.mjs";

/** Of the run. The first third is for warming up. */
const EARLY = [1 / 3, 1 / 2];
const LATE = [5 / 6, 1];

/** What the median may gain from the one to the other. The descriptors vary with who is stalling. */
const ALLOWED_GROWTH = { mib: (early) => Math.max(2, early / 10), descriptors: () => 8 };

export class Gauge {
  #folder;
  #samples = [];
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

  line() {
    const { mib, descriptors } = this.#samples.at(-1);
    const minute = Math.round((performance.now() - this.#startMs) / 60_000);
    return `minute ${minute}: ${mib.toFixed(1)} MiB, ${descriptors} descriptors`;
  }

  summary() {
    return Object.keys(ALLOWED_GROWTH).map((name) => {
      const figures = [this.#median(name, EARLY), this.#median(name, LATE), Math.max(...this.#values(name))];
      const [early, late, peak] = figures.map((figure) => figure.toFixed(1));
      return `${name}: ${early} after warming up, ${late} at the end, ${peak} at most`;
    }).join("\n");
  }

  assertFlat() {
    for (const [name, allowed] of Object.entries(ALLOWED_GROWTH)) {
      const early = this.#median(name, EARLY);
      assert.ok(this.#median(name, LATE) - early <= allowed(early), `the server has grown\n${this.summary()}`);
    }
  }

  assertSocketsClosed() {
    return eventually(() => this.#sockets() <= this.#socketsAtStart, "the server to close its sockets");
  }

  #values(name) {
    return this.#samples.map((sample) => sample[name]);
  }

  #median(name, part) {
    return median(this.#values(name).slice(...part.map((share) => share * this.#samples.length)));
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
