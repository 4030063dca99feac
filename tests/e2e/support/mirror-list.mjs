// An ordered list of a mirror: an object layer's objects, or the blocks, blocksets or groups.
import assert from "node:assert/strict";

export class MirrorList {
  #entries = new Map();

  get entries() {
    return [...this.#entries.values()];
  }

  get(id) {
    assert.ok(this.#entries.has(id), `there is no entry ${id}`);
    return this.#entries.get(id);
  }

  /** `after` is the id that the entry goes behind, or false for the first place. */
  put(entry, after) {
    if (after === undefined) {
      this.#entries.set(entry.id, entry);
      return;
    }
    this.#entries.delete(entry.id);
    this.#insert(entry, after === false ? 0 : this.entries.indexOf(this.get(after)) + 1);
  }

  take(id) {
    const entry = this.get(id);
    this.#entries.delete(id);
    return entry;
  }

  move(id, toIndex) {
    assert.ok(toIndex >= 0 && toIndex < this.#entries.size, "toIndex is clamped");
    this.#insert(this.take(id), toIndex);
  }

  #insert(entry, index) {
    const { entries } = this;
    entries.splice(index, 0, entry);
    this.#entries = new Map(entries.map((each) => [each.id, each]));
  }
}
