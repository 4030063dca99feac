// Writes what a replica saves to its journal. While one write runs, the next gathers.
import { type Core, Saving } from "./core.js";
import { Deferred } from "./deferred.js";
import { type VoxsyncError, explain, ignore } from "./error.js";
import type { Journal } from "./platform.js";

const RETRY_MS = 1000;

export class Keeper {
  /** Of the last write. */
  error: VoxsyncError | undefined;
  readonly #core: Core;
  readonly #journal: Journal;
  readonly #wake: () => void;
  #writing: Promise<void> | undefined;
  #pause: ReturnType<typeof setTimeout> | undefined;
  #next: Deferred<void> | undefined;

  constructor(core: Core, journal: Journal, wake: () => void) {
    this.#core = core;
    this.#journal = journal;
    this.#wake = wake;
  }

  save(): void {
    if (!this.#writing && !this.#pause) this.#start();
  }

  /** Resolves once all edits so far are in the journal. */
  saved(): Promise<void> {
    this.#wake();
    return (this.#next ??= new Deferred()).promise;
  }

  /** For a replica that has stopped. */
  async finish(): Promise<void> {
    await this.#writing;
    this.#start();
    await this.#writing;
    clearTimeout(this.#pause);
    // A journal that stays behind is harmless: its next holder learns what the server has.
    await this.#journal.release(this.#core.exports.openSubmits() > 0).catch(ignore);
  }

  #start(): void {
    const waiting = this.#next;
    const kind = this.#core.exports.save();
    this.#next = undefined;
    clearTimeout(this.#pause);
    this.#pause = undefined;
    if (kind === Saving.Nothing) return waiting?.resolve();
    this.#writing = this.#write(kind).then(() => {
      if (this.error) waiting?.reject(this.error);
      else waiting?.resolve();
      this.#writing = undefined;
      this.#wake();
    });
  }

  async #write(kind: Saving): Promise<void> {
    const { exports } = this.#core;
    try {
      const bytes = this.#core.take(exports.bytesToSave()) as Uint8Array;
      await (kind === Saving.Append ? this.#journal.append(bytes) : this.#journal.replace(bytes));
      if (kind === Saving.Replace) exports.saved(true);
      this.error = undefined;
    } catch (cause) {
      exports.saved(false);
      this.error = explain("storage", "cannot keep open edits", cause);
      this.#pause = setTimeout(() => this.#start(), RETRY_MS);
    }
  }
}
