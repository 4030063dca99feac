// Terrain of any size as encoded chunks (docs/chunks.md), made faster than a server takes it in.
import { encode } from "@msgpack/msgpack";
import { constants, deflateSync, inflateSync } from "node:zlib";
import { expectEqual } from "./checks.mjs";
import { addLayer } from "./daemon.mjs";

export const TERRAIN = "terrain";

export const CELLS = 4096;
const CHUNKS_PER_PUT = 1024;
const VOXELS_PER_COLUMN = 4.5 * CELLS;
const ORES_PER_CHUNK = 128;
const HEAD_BYTES = 20;
// Block ids. Four entries take two bits a cell, and each chunk uses all four.
const SURFACE_PALETTE = [0, 1, 2, 3];
const ROCK_PALETTE = [1, 4, 5, 6];
const [STONE, DIRT, GRASS] = [1, 2, 3];
// Setting up zlib's default tables would take longer than compressing a chunk.
const QUICK_ZLIB = { windowBits: 9, memLevel: 4, strategy: constants.Z_RLE, chunkSize: 2048 };

function randomSource() {
  let state = 1;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return ((state >>> 8) * limit) >>> 24;
  };
}

const plain = Buffer.alloc(HEAD_BYTES + CELLS / 4);

function encodeChunk(palette, paint) {
  plain.fill(0).set([1, 0, palette.length]);
  palette.forEach((blockId, entry) => plain.writeUInt32LE(blockId * 256, 4 + 4 * entry));
  paint((index, entry) => (plain[HEAD_BYTES + (index >> 2)] |= entry << (2 * (index & 3))));
  return deflateSync(plain, QUICK_ZLIB);
}

/** The block id of each cell of one of these chunks. */
export function cellsOf(bytes) {
  const chunk = inflateSync(bytes);
  const entryAt = (index) => (chunk[HEAD_BYTES + (index >> 2)] >> (2 * (index & 3))) & 3;
  return new Uint8Array(CELLS).map((_, index) => chunk.readUInt32LE(4 + 4 * entryAt(index)) / 256);
}

function rockChunk(random) {
  const run = CELLS / ORES_PER_CHUNK;
  return encodeChunk(ROCK_PALETTE, (set) => {
    for (let ore = 0; ore < ORES_PER_CHUNK; ore++) set(ore * run + random(run), 1 + (ore % 3));
  });
}

function surfaceChunk(keyX, keyZ, random) {
  let voxels = 0;
  const bytes = encodeChunk(SURFACE_PALETTE, (set) => {
    for (let foot = 0; foot < 256; foot++) {
      const x = 16 * keyX + (foot & 15);
      const z = 16 * keyZ + (foot >> 4);
      const top = Math.round(7 + 2 * Math.sin(x * 0.043 + z * 0.017) + 2 * Math.sin(z * 0.071)) + random(2);
      for (let y = 0; y <= top; y++) set(foot + 256 * y, y === top ? GRASS : y >= top - 2 ? DIRT : STONE);
      voxels += top + 1;
    }
  });
  return { bytes, voxels };
}

/** A square of at least `size` voxels from the origin on, in batches of `{chunks, voxels}`. */
export function* terrainBatches(size) {
  const random = randomSource();
  const side = Math.ceil(Math.sqrt(size / VOXELS_PER_COLUMN));
  let batch = { chunks: [], voxels: 0 };
  for (let column = 0, left = size; left > 0; column++) {
    if (batch.chunks.length >= CHUNKS_PER_PUT) {
      yield batch;
      batch = { chunks: [], voxels: 0 };
    }
    const [x, z] = [column % side, Math.floor(column / side)];
    const depth = 3 + (((x >> 2) + (z >> 3)) % 3);
    for (let y = 0; y < depth; y++) batch.chunks.push([x, y, z, rockChunk(random)]);
    const surface = surfaceChunk(x, z, random);
    batch.chunks.push([x, depth, z, surface.bytes]);
    const voxels = depth * CELLS + surface.voxels;
    batch.voxels += voxels;
    left -= voxels;
  }
  yield batch;
}

export async function expectVoxels(doc, voxels) {
  const { layers } = await doc.call("info");
  expectEqual("the terrain's voxels", layers.find(({ id }) => id === TERRAIN).voxelCount, voxels);
}

/** Brings the batches in as a new layer, through one stage, and gives `{revision, chunks, voxels}`. */
export async function importTerrain(doc, batches) {
  const { stage } = await doc.call("stage.open");
  const total = { chunks: 0, voxels: 0 };
  await doc.call("stage.put", { stage, commands: [addLayer(TERRAIN)] });
  let put;
  for (const { chunks, voxels } of batches) {
    const body = encode({ stage, commands: [{ action: "chunks-replaced", layerId: TERRAIN, metadata: { chunks } }] });
    await put;
    put = doc.post("stage.put", body);
    // Lets the request leave, so that the server works while the next batch is made.
    await Promise.race([put, new Promise((resume) => setTimeout(resume, 2))]);
    total.chunks += chunks.length;
    total.voxels += voxels;
  }
  await put;
  const { revision } = await doc.call("stage.commit", { stage });
  await expectVoxels(doc, total.voxels);
  return { revision, ...total };
}

export async function exportTerrain(doc, terrain) {
  let exported = 0;
  let cursor;
  do {
    const page = await doc.call("chunks", { layerId: TERRAIN, cursor });
    exported += page.chunks.length;
    cursor = page.cursor;
  } while (cursor);
  expectEqual("exported chunks", exported, terrain.chunks);
}
