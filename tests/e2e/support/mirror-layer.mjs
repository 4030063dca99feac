// One layer or template of a mirror: its fields, its chunks, and which of those it still awaits.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { AIR, spellCell } from "./cells.mjs";
import { ORIGIN } from "./commands.mjs";

const AXES = ["x", "y", "z"];

const inside = (point, { min, max }) => AXES.every((axis) => min[axis] <= point[axis] && point[axis] < max[axis]);
const pointOf = (coordinate) => Object.fromEntries(AXES.map((axis) => [axis, coordinate(axis)]));
const overlap = (a, b) => ({
  min: pointOf((axis) => Math.max(a.min[axis], b.min[axis])),
  max: pointOf((axis) => Math.min(a.max[axis], b.max[axis])),
});
const nameOf = ({ x, y, z }) => `${x},${y},${z}`;

const ALL_KEYS = { min: pointOf(() => -Infinity), max: pointOf(() => Infinity) };
const NO_KEYS = { min: ORIGIN, max: ORIGIN };

/** The keys that an area holds of a layer at `position`, or of a template, which has none. */
function keysOf(area, position) {
  if (area === "all" || (area !== "none" && !position)) return ALL_KEYS;
  if (area === "none" || !inside(area.min, area)) return NO_KEYS;
  return {
    min: pointOf((axis) => (area.min[axis] - position[axis]) >> 4),
    max: pointOf((axis) => (area.max[axis] - position[axis] + 15) >> 4),
  };
}

/** Whether a cell lies in the solid shape of a `box-filled`. */
function inShape(cell, { min, max, shape }) {
  if (!inside(cell, { min, max })) return false;
  const axes = { ellipsoid: AXES, cylinder: ["x", "z"] }[shape] ?? [];
  const size = (axis) => BigInt(max[axis] - min[axis]) ** 2n;
  const distance = (axis) => BigInt(2 * cell[axis] + 1 - min[axis] - max[axis]) ** 2n;
  const whole = axes.reduce((product, axis) => product * size(axis), 1n);
  return axes.reduce((sum, axis) => sum + (distance(axis) * whole) / size(axis), 0n) <= whole;
}

function isFilled(cell, box) {
  const outside = (axis, step) => !inShape({ ...cell, [axis]: cell[axis] + step }, box);
  return inShape(cell, box) && (!box.hollow || AXES.some((axis) => outside(axis, -1) || outside(axis, 1)));
}

/** The data and attachments of some chunks, by where they are. */
export function extrasOf(chunks) {
  const extras = {};
  for (const { key, cells, attachment } of chunks) {
    if (attachment !== undefined) extras[nameOf(key)] = attachment;
    for (const [index, { data }] of cells) {
      if (data !== undefined) extras[`${nameOf(key)} ${index}`] = data;
    }
  }
  return extras;
}

export class MirrorLayer {
  #chunks = new Map();
  /** Boxes of chunk keys, each {min, max, awaited}. The last one that holds a key decides. */
  #marks = [];
  #keys;
  #skipsAwaited;

  /** The protocol lets a peer apply or skip the edits to an awaited chunk. */
  constructor(fields, area, skipsAwaited) {
    this.fields = { ...fields };
    this.#keys = keysOf(area, fields.position);
    this.#skipsAwaited = skipsAwaited;
  }

  get #origin() {
    return this.fields.position ?? ORIGIN;
  }

  get extras() {
    return extrasOf(this.#chunks.values());
  }

  copyChunks(source) {
    this.#chunks = structuredClone(source.#chunks);
  }

  await({ min, max }) {
    this.#marks.push({ min, max, awaited: true });
  }

  awaitEverything() {
    this.#chunks.clear();
    this.await(ALL_KEYS);
  }

  /** For a new area or position: drops what is outside and awaits what is new. Says whether its keys changed. */
  confine(area) {
    const [old, keys] = [this.#keys, keysOf(area, this.fields.position)];
    if (isDeepStrictEqual(old, keys)) return false;
    this.#keys = keys;
    for (const [name, { key }] of this.#chunks) {
      if (!inside(key, keys)) this.#chunks.delete(name);
    }
    const kept = this.#marks.map((mark) => ({ ...mark, ...overlap(mark, old) }));
    this.#marks = [{ ...keys, awaited: true }, { ...old, awaited: false }, ...kept];
    return true;
  }

  awaitNothing() {
    this.#marks = [];
  }

  /** `chunks` are those of chunk.mjs, each with its `key`. */
  replace({ min, max }, chunks) {
    for (const [name, { key }] of this.#chunks) {
      if (inside(key, { min, max })) this.#chunks.delete(name);
    }
    for (const chunk of chunks) {
      assert.ok(inside(chunk.key, { min, max }), "a chunk lies in the box of its message");
      assert.ok(inside(chunk.key, this.#keys), "a chunk lies in the area");
      this.#chunks.set(nameOf(chunk.key), chunk);
    }
    this.#marks.push({ min, max, awaited: false });
  }

  /** Gives the cell at a world position the value `change(its value)`. */
  edit(position, change) {
    const [x, y, z] = AXES.map((axis) => position[axis] - this.#origin[axis]);
    const key = { x: x >> 4, y: y >> 4, z: z >> 4 };
    if (!inside(key, this.#keys)) return;
    if (this.#skipsAwaited && this.#marks.findLast((mark) => inside(key, mark))?.awaited) return;
    const name = nameOf(key);
    if (!this.#chunks.has(name)) this.#chunks.set(name, { key, cells: new Map() });
    const { cells } = this.#chunks.get(name);
    const index = (x & 15) + 16 * (z & 15) + 256 * (y & 15);
    const old = cells.get(index) ?? AIR;
    const cell = change(old);
    if (cell.voxel === 0) cells.delete(index);
    else if (cell.voxel !== old.voxel || cell.partner !== old.partner) cells.set(index, cell);
  }

  fill(box) {
    const { min, max, blockId, transform, only } = box;
    const filling = blockId === 0 ? AIR : { voxel: blockId * 256 + (transform ?? 0), partner: 0 };
    const change = (cell) => (!only || only.includes(cell.voxel >> 8) ? filling : cell);
    for (let x = min.x; x < max.x; x++) {
      for (let y = min.y; y < max.y; y++) {
        for (let z = min.z; z < max.z; z++) {
          if (isFilled({ x, y, z }, box)) this.edit({ x, y, z }, change);
        }
      }
    }
  }

  /** In world space, in the form of cells.mjs. */
  cells() {
    const origin = this.#origin;
    const all = new Map();
    for (const { key, cells } of this.#chunks.values()) {
      for (const [index, cell] of cells) {
        const x = origin.x + key.x * 16 + (index & 15);
        const y = origin.y + key.y * 16 + (index >> 8);
        const z = origin.z + key.z * 16 + ((index >> 4) & 15);
        all.set(nameOf({ x, y, z }), spellCell(cell));
      }
    }
    return all;
  }
}
