// The chunk codec of docs/chunks.md. Decoding asserts every rule that makes equal chunks equal bytes.
//
// A chunk is {cells, attachment?}. `cells` is a Map from each index that is not air to its
// {voxel, partner, data?}. Data and attachments are strings here.
import assert from "node:assert/strict";
import { deflateSync, inflateSync } from "node:zlib";
import { AIR } from "./cells.mjs";

const CELLS = 4096;
const HAS_MERGED_CELLS = 1;
const HAS_DATA = 2;
const HAS_ATTACHMENT = 4;

const bitsFor = (palette) => [0, 1, 2, 4, 8, 16].find((bits) => 2 ** bits >= palette.length);
const compareCells = (a, b) => a.voxel - b.voxel || a.partner - b.partner;

class Reader {
  constructor(bytes) {
    this.rest = bytes;
  }

  bytes(count) {
    assert.ok(count <= this.rest.length, "a chunk is whole");
    const taken = this.rest.subarray(0, count);
    this.rest = this.rest.subarray(count);
    return taken;
  }

  number(size) {
    return this.bytes(size).readUIntLE(0, size);
  }

  text() {
    return this.bytes(this.number(4)).toString();
  }
}

function readCells(reader, hasMergedCells) {
  const readEntry = () => ({ voxel: reader.number(4), partner: hasMergedCells ? reader.number(4) : 0 });
  const palette = Array.from({ length: reader.number(2) }, readEntry);
  palette.slice(1).forEach((entry, before) => assert.ok(compareCells(entry, palette[before]) > 0, "palettes ascend"));
  assert.equal(palette.some(({ partner }) => partner !== 0), hasMergedCells);
  const bits = bitsFor(palette);
  const packed = reader.bytes((CELLS * bits) / 8);

  const used = new Uint8Array(palette.length);
  const cells = new Map();
  for (let index = 0; index < CELLS; index++) {
    const bit = index * bits;
    const entry = bits === 16 ? packed.readUInt16LE(bit >> 3) : (packed[bit >> 3] >> (bit & 7)) & ((1 << bits) - 1);
    used[entry] = 1;
    if (palette[entry].voxel !== 0) cells.set(index, palette[entry]);
  }
  assert.ok(!used.includes(0), "each palette entry is used");
  return cells;
}

function readData(reader, cells) {
  let previous = -1;
  for (let left = reader.number(2); left > 0; left--) {
    const index = reader.number(2);
    assert.ok(index > previous && cells.has(index), "data ascends, and belongs to voxels");
    cells.set(index, { ...cells.get(index), data: reader.text() });
    previous = index;
  }
  assert.ok(previous >= 0, "the flag for data is set only if there is some");
}

export function decodeChunk(compressed) {
  const reader = new Reader(inflateSync(compressed));
  const [version, flags] = reader.bytes(2);
  assert.deepEqual([version, flags & ~(HAS_MERGED_CELLS | HAS_DATA | HAS_ATTACHMENT)], [1, 0]);
  const cells = readCells(reader, (flags & HAS_MERGED_CELLS) !== 0);
  if (flags & HAS_DATA) readData(reader, cells);
  const attachment = flags & HAS_ATTACHMENT ? reader.text() : undefined;
  assert.equal(reader.rest.length, 0);
  assert.ok(cells.size > 0 || attachment !== undefined, "an empty chunk is not sent");
  return { cells, attachment };
}

/** The protocol's [keyX, keyY, keyZ, bytes], as chunks with a `key`. */
export const decodeChunks = (chunks, spelling) =>
  chunks.map(([x, y, z, bytes]) => ({ key: { x, y, z }, ...decodeChunk(spelling.bytes(bytes)) }));

function number(value, size) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntLE(value, 0, size);
  return bytes;
}

const text = (value) => Buffer.concat([number(Buffer.byteLength(value), 4), Buffer.from(value)]);

export function encodeChunk({ cells, attachment }) {
  const all = Array.from({ length: CELLS }, (_, index) => cells.get(index) ?? AIR);
  const nameOf = ({ voxel, partner }) => `${voxel} ${partner}`;
  const palette = [...new Map(all.map((cell) => [nameOf(cell), cell])).values()].sort(compareCells);
  const entryOf = new Map(palette.map((cell, entry) => [nameOf(cell), entry]));
  const bits = bitsFor(palette);
  const packed = Buffer.alloc((CELLS * bits) / 8);
  all.forEach((cell, index) => {
    const entry = entryOf.get(nameOf(cell));
    if (bits === 16) packed.writeUInt16LE(entry, index * 2);
    else if (bits > 0) packed[(index * bits) >> 3] |= entry << ((index * bits) & 7);
  });

  const merged = palette.some(({ partner }) => partner !== 0);
  const data = all.flatMap((cell, index) => (cell.data ? [Buffer.concat([number(index, 2), text(cell.data)])] : []));
  const flags = (merged && HAS_MERGED_CELLS) | (data.length && HAS_DATA) | (attachment && HAS_ATTACHMENT);
  return deflateSync(Buffer.concat([
    Buffer.of(1, flags),
    number(palette.length, 2),
    ...palette.flatMap(({ voxel, partner }) => (merged ? [voxel, partner] : [voxel]).map((value) => number(value, 4))),
    packed,
    ...(data.length > 0 ? [number(data.length, 2), ...data] : []),
    ...(attachment ? [text(attachment)] : []),
  ]));
}
