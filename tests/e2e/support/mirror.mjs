// A copy of a document, kept from the server's messages by what docs/ says and nothing else.
import assert from "node:assert/strict";
import { unflatten } from "./cells.mjs";
import { decodeChunk } from "./chunk.mjs";
import { MirrorLayer } from "./mirror-layer.mjs";

const compare = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

function patch(layer, flat) {
  for (const [position, cell] of unflatten(flat)) layer.edit(position, () => cell);
}

/** The as-applied commands that change a layer that is there. */
const CHANGES = {
  updated: (layer, { options }) => Object.assign(layer.fields, options),
  "layer-moved": (layer, { rank }) => Object.assign(layer.fields, { rank }),
  "position-updated": (layer, { position }) => Object.assign(layer.fields, { position }),
  "voxels-patched": patch,
  "box-filled": (layer, box) => layer.fill(box),
  stale: (layer, box) => layer.await(box),
};

export class Mirror {
  revision = 0;
  /** Whether it has its whole area. */
  synced = false;
  /** "all", "none", or "changing" while messages of either may come. */
  area;
  #layers = new Map();
  #stateIsPartial = false;
  #skipsAwaited;

  constructor({ area = "all", skipsAwaited = false } = {}) {
    this.area = area;
    this.#skipsAwaited = skipsAwaited;
  }

  /** The layers' fields, from the bottom up. */
  get layers() {
    const fields = [...this.#layers.values()].map((layer) => layer.fields);
    return fields.sort((a, b) => compare(a.rank, b.rank) || compare(a.id, b.id));
  }

  cells(layerId) {
    return this.#layers.get(layerId).cells();
  }

  /** Each cell shows the highest visible layer that has a voxel there. */
  world() {
    return new Map(this.layers.filter(({ visible }) => visible).flatMap(({ id }) => [...this.cells(id)]));
  }

  beginAreaChange() {
    this.area = "changing";
    this.synced = false;
    this.#layers.forEach((layer) => layer.awaitEverything());
  }

  receive(message, spelling) {
    if (message.type === "state") this.#takeState(message);
    if (message.type === "chunks") this.#takeChunks(message, spelling);
    if (message.type === "revisions") this.#takeRevisions(message);
    if (message.type === "synced") this.#takeSynced(message);
  }

  #takeState({ revision, document, more }) {
    if (!this.#stateIsPartial) this.#layers.clear();
    this.#stateIsPartial = more === true;
    this.revision = revision;
    this.synced = false;
    for (const fields of document.layers ?? []) this.#add(fields).awaitEverything();
  }

  #takeChunks({ layerId, min, max, chunks }, spelling) {
    assert.notEqual(this.area, "none", "the area none gets no chunks");
    const decoded = chunks.map(([x, y, z, bytes]) => ({ key: { x, y, z }, cells: decodeChunk(spelling.bytes(bytes)) }));
    this.#layers.get(layerId).replace({ min, max }, decoded);
  }

  #takeRevisions({ last, entries }) {
    if (this.area === "all") assert.equal(this.revision + entries.length, last, "entries are consecutive");
    assert.ok(last >= this.revision, "revisions do not go back");
    for (const [, , ...commands] of entries) commands.forEach((command) => this.#apply(command));
    this.revision = last;
  }

  #takeSynced({ revision }) {
    assert.equal(revision, this.revision, "synced names the revision that the peer is at");
    this.#layers.forEach((layer) => layer.awaitNothing());
    this.synced = true;
  }

  #add(fields) {
    assert.ok(!this.#layers.has(fields.id), `layer ${fields.id} came twice`);
    const layer = new MirrorLayer(fields, this.#skipsAwaited);
    this.#layers.set(fields.id, layer);
    return layer;
  }

  #apply(command) {
    if (Array.isArray(command)) {
      const layer = [...this.#layers.values()].find(({ fields }) => fields.handle === command[0]);
      patch(layer, { cells: command.slice(1) });
      return;
    }
    const { action, layerId, metadata } = command;
    if (action === "added") {
      const { options, ...fields } = metadata;
      this.#add({ id: layerId, position: { x: 0, y: 0, z: 0 }, ...fields, ...options });
    } else if (action === "removed") {
      assert.ok(this.#layers.delete(layerId));
    } else {
      assert.ok(action in CHANGES, `${action} is not an as-applied form`);
      CHANGES[action](this.#layers.get(layerId), metadata);
      if (action === "stale") this.synced = false;
    }
  }
}
