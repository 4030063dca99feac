// What a peer knows of the others, kept from `peers` and `presence`.
import assert from "node:assert/strict";

export class Roster {
  /** Both by peer number. */
  peers = new Map();
  states = new Map();
  #phase = "joining";

  receive(message) {
    if (message.type === "synced" && this.#phase === "joining") this.#phase = "synced";
    if (message.type === "peers") this.#takePeers(message);
    if (message.type === "presence") this.#takeStates(message);
  }

  #takePeers({ all, joined, left }) {
    assert.notEqual(this.#phase, "joining", "peers come after the first synced");
    assert.ok(all || this.#phase === "listed", "the first list is whole");
    this.#phase = "listed";
    for (const number of all ? [...this.peers.keys()] : left) {
      this.peers.delete(number);
      this.states.delete(number);
    }
    for (const listing of joined) this.peers.set(listing.peer, listing);
  }

  #takeStates({ states }) {
    for (const [number, state] of states) {
      assert.ok(this.peers.has(number), `a state of the unlisted peer ${number}`);
      if (state === null) this.states.delete(number);
      else this.states.set(number, state);
    }
  }
}
