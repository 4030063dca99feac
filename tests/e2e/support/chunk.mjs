// The chunk codec of docs/chunks.md. It asserts every rule that makes equal chunks equal bytes.
import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";

const CELLS = 4096;
const HAS_MERGED_CELLS = 1;
const HEADER_BYTES = 4;

function readPalette(bytes, count, entryBytes) {
  const palette = Array.from({ length: count }, (_, entry) => {
    const at = HEADER_BYTES + entry * entryBytes;
    return { voxel: bytes.readUInt32LE(at), partner: entryBytes === 8 ? bytes.readUInt32LE(at + 4) : 0 };
  });
  palette.slice(1).forEach((entry, before) => {
    const order = entry.voxel - palette[before].voxel || entry.partner - palette[before].partner;
    assert.ok(order > 0, "the palette ascends");
  });
  return palette;
}

/** Gives a Map from each index that is not air to its {voxel, partner}. */
export function decodeChunk(compressed) {
  const bytes = inflateSync(compressed);
  const [version, flags] = bytes;
  assert.equal(version, 1);
  assert.equal(flags & ~HAS_MERGED_CELLS, 0, "no command makes voxel data or attachments");
  const entryBytes = flags & HAS_MERGED_CELLS ? 8 : 4;
  const palette = readPalette(bytes, bytes.readUInt16LE(2), entryBytes);
  assert.equal(palette.some(({ partner }) => partner !== 0), flags === HAS_MERGED_CELLS);
  const bits = [0, 1, 2, 4, 8, 16].find((b) => 2 ** b >= palette.length);
  const packed = bytes.subarray(HEADER_BYTES + palette.length * entryBytes);
  assert.equal(packed.length, (CELLS * bits) / 8);

  const used = new Uint8Array(palette.length);
  const cells = new Map();
  for (let index = 0; index < CELLS; index++) {
    const bit = index * bits;
    const entry = bits === 16 ? packed.readUInt16LE(bit >> 3) : (packed[bit >> 3] >> (bit & 7)) & ((1 << bits) - 1);
    used[entry] = 1;
    if (palette[entry].voxel !== 0) cells.set(index, palette[entry]);
  }
  assert.ok(!used.includes(0), "each palette entry is used");
  assert.ok(cells.size > 0, "an empty chunk is not sent");
  return cells;
}
