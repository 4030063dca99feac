// What a mirror holds. mirror-commands.mjs changes it.
import assert from "node:assert/strict";
import { MirrorLayer } from "./mirror-layer.mjs";
import { MirrorList } from "./mirror-list.mjs";

export const LISTS = ["blocks", "blocksets", "materialGroups", "blendGroups", "protections"];

const compare = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const byHandle = (a, b) => a.handle - b.handle;
const fieldsOf = (volumes) => [...volumes.values()].map(({ fields }) => fields);

export function found(map, key) {
  assert.ok(map.has(key), `the mirror has no ${key}`);
  return map.get(key);
}

function add(map, key, value) {
  assert.ok(!map.has(key), `${key} came twice`);
  map.set(key, value);
  return value;
}

export class MirrorDocument {
  layers = new Map();
  templates = new Map();
  objectLayers = new Map();
  lists = Object.fromEntries(LISTS.map((name) => [name, new MirrorList()]));
  /** Whether chunks are on their way. */
  awaitsChunks = true;
  #skipsAwaited;

  constructor(area, skipsAwaited) {
    this.area = area;
    this.#skipsAwaited = skipsAwaited;
  }

  /** The layers' fields, from the bottom up. */
  get stack() {
    return fieldsOf(this.layers).sort((a, b) => compare(a.rank, b.rank) || compare(a.id, b.id));
  }

  /** All but the voxels, as `info` lists it. */
  get outline() {
    const objectLayers = [...this.objectLayers.values()].sort(byHandle);
    return {
      layers: this.stack,
      templates: fieldsOf(this.templates).sort(byHandle),
      objectLayers: objectLayers.map(({ name, visible, objects }) => ({ name, visible, objects: objects.entries })),
      ...Object.fromEntries(LISTS.map((name) => [name, this.lists[name].entries])),
    };
  }

  get volumes() {
    return [...this.layers.values(), ...this.templates.values()];
  }

  /** The layer or template that a message or a command names. */
  volume({ layerId, templateId }) {
    return templateId === undefined ? found(this.layers, layerId) : found(this.templates, templateId);
  }

  addLayer(fields) {
    return add(this.layers, fields.id, new MirrorLayer(fields, this.area, this.#skipsAwaited));
  }

  addTemplate(fields) {
    return add(this.templates, fields.id, new MirrorLayer(fields, this.area, this.#skipsAwaited));
  }

  addObjectLayer({ name, handle, visible }) {
    return add(this.objectLayers, name, { name, handle, visible, objects: new MirrorList() });
  }

  moveArea(area) {
    this.area = area;
    this.awaitsChunks = true;
    this.volumes.forEach((volume) => volume.confine(area));
  }

  /** Joins the `document` of one `state` message. */
  extend(part) {
    for (const fields of part.layers ?? []) this.addLayer(fields).awaitEverything();
    for (const fields of part.templates ?? []) this.addTemplate(fields).awaitEverything();
    for (const layer of part.objectLayers ?? []) {
      const begun = [...this.objectLayers.values()].find(({ handle }) => handle === layer.handle);
      const { objects } = begun ?? this.addObjectLayer(layer);
      layer.objects.forEach((object) => objects.put(object));
    }
    for (const name of LISTS) part[name]?.forEach((entry) => this.lists[name].put(entry));
  }
}
