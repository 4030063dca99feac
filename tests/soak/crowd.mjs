// Loops that run side by side until the time is up, or one of them fails.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../e2e/support/random.mjs";

/** A run goes on after fewer, so that one failure does not hide what else it would show. */
const MOST_FAILURES = 20;

export class Crowd {
  random = new Random();
  /** How often each deed was done. */
  counts = {};
  /** The names of those that failed. */
  failures = [];
  /** Each {doc, revision, digest}, as the server gave it at the time. */
  sightings = [];
  #ending = new AbortController();
  #loops = [];

  constructor() {
    setMaxListeners(0, this.#ending.signal);
  }

  /** It ends early when the time is up. */
  pause(ms) {
    return sleep(ms, undefined, { signal: this.#ending.signal }).catch(() => {});
  }

  async count(name, deed) {
    const startMs = performance.now();
    try {
      await deed;
      this.counts[name] = (this.counts[name] ?? 0) + 1;
    } catch (error) {
      const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
      console.log(`${new Date().toISOString()}: one of the ${name} failed after ${seconds} s`, error);
      if (this.failures.push(name) >= MOST_FAILURES) throw error;
    }
  }

  every(ms, step) {
    this.#loops.push(this.#loop(() => ms, step));
  }

  /** With random pauses of that mean. */
  repeat(meanMs, step) {
    this.#loops.push(this.#loop(() => this.random.between(0, 2 * meanMs), step));
  }

  async runFor(ms) {
    await this.pause(ms);
    this.#ending.abort();
    const failure = (await Promise.all(this.#loops)).find(Boolean);
    if (failure) throw failure;
  }

  /** Gives its failure. */
  async #loop(pauseMs, step) {
    try {
      for (await this.pause(pauseMs()); !this.#ending.signal.aborted; await this.pause(pauseMs())) await step();
    } catch (error) {
      this.#ending.abort();
      return error;
    }
  }
}
