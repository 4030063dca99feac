// A copy of a document, kept from the server's messages by what docs/ says and nothing else.
import assert from "node:assert/strict";
import { decodeChunks } from "./chunk.mjs";
import { applyCommand } from "./mirror-commands.mjs";
import { MirrorDocument } from "./mirror-document.mjs";

export class Mirror {
  revision = 0;
  effects;
  document;
  #stateIsPartial = false;
  #wasReset = false;
  #skipsAwaited;

  constructor({ area = "all", effects = false, skipsAwaited = false } = {}) {
    this.document = new MirrorDocument(area);
    this.effects = effects;
    this.#skipsAwaited = skipsAwaited;
  }

  /** "all", "none" or a box, as the server last gave it. */
  get area() {
    return this.document.area;
  }

  /** Whether it has its whole area. */
  get synced() {
    return !this.#wasReset && !this.document.awaitsChunks;
  }

  /** The layers' fields, from the bottom up. */
  get layers() {
    return this.document.stack;
  }

  cells(layerId) {
    return this.document.volume({ layerId }).cells();
  }

  /** Each cell shows the highest visible layer that has a voxel there. */
  world() {
    return new Map(this.layers.filter(({ visible }) => visible).flatMap(({ id }) => [...this.cells(id)]));
  }

  receive(message, spelling) {
    if (message.type === "state") this.#takeState(message);
    if (message.type === "chunks") this.#takeChunks(message, spelling);
    if (message.type === "area") this.document.moveArea(message.area);
    if (message.type === "revisions") this.#takeRevisions(message);
    if (message.type === "synced") this.#takeSynced(message);
  }

  #takeState({ revision, document, more }) {
    if (!this.#stateIsPartial) this.document = new MirrorDocument(this.area, this.#skipsAwaited);
    this.#stateIsPartial = more === true;
    this.#wasReset = false;
    this.revision = revision;
    this.document.extend(document);
  }

  #takeChunks(message, spelling) {
    assert.notEqual(this.area, "none", "the area none gets no chunks");
    if (!this.#wasReset) this.document.volume(message).replace(message, decodeChunks(message.chunks, spelling));
  }

  #takeRevisions({ last, entries }) {
    if (this.area === "all") assert.equal(this.revision + entries.length, last, "entries are consecutive");
    assert.ok(last >= this.revision, "revisions do not go back");
    assert.ok(!this.#stateIsPartial, "a state is whole before revisions follow");
    for (const command of entries.flatMap((entry) => entry.slice(2))) {
      this.#wasReset ||= command.action === "reset";
      if (!this.#wasReset) applyCommand(this.document, command, this);
    }
    this.revision = last;
  }

  #takeSynced({ revision }) {
    assert.equal(revision, this.revision, "synced names the revision that the peer is at");
    this.document.volumes.forEach((volume) => volume.awaitNothing());
    this.document.awaitsChunks = false;
  }
}
