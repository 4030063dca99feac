// Reads exported files with npm's nucleation, for blocks, and deepslate, for all other tags.
import { NbtFile, NbtRegion } from "deepslate/nbt";
import { Schematic } from "nucleation";

/** A state's text, with its keys sorted. */
export function spell(name, properties = {}) {
  const pairs = Object.keys(properties).sort().map((key) => `${key}=${properties[key]}`);
  return pairs.length > 0 ? `${name}[${pairs}]` : name;
}

/** Calls `visit(x, y, z, state)` for each block that is not air. */
function eachBlock(schematic, visit) {
  for (const { x, y, z, name, properties } of JSON.parse(schematic.getNonAirBlocksJson())) {
    visit(x, y, z, spell(name, Object.fromEntries(properties)));
  }
  schematic.clearContents();
}

export const eachOfRegion = (bytes) => (visit) => eachBlock(Schematic.fromMca(bytes), visit);
export const eachOfSchem = (bytes) => (visit) => eachBlock(Schematic.fromSchematic(bytes), visit);

/** {"x,y,z": state} of what `each(visit)` visits. */
export function blocksOf(each) {
  const blocks = {};
  each((x, y, z, state) => (blocks[[x, y, z]] = state));
  return blocks;
}

export const tagsOf = (bytes) => NbtFile.read(new Uint8Array(bytes)).root.toSimplifiedJson();

/** {"x,z": {raw, tags}} by the place in the region. A long is [high, low]. */
export function columnsOf(bytes) {
  const chunks = NbtRegion.read(new Uint8Array(bytes)).map((chunk) => chunk);
  return Object.fromEntries(chunks.filter(Boolean).map((chunk) => [[chunk.x, chunk.z], {
    raw: Buffer.from(chunk.getRaw()),
    get tags() {
      return chunk.getRoot().toSimplifiedJson();
    },
  }]));
}

export function indexAt(longs, bits, index) {
  const perLong = Math.floor(64 / bits);
  const [high, low] = longs[Math.floor(index / perLong)];
  const long = (BigInt(high) << 32n) | BigInt(low >>> 0);
  return Number(BigInt.asUintN(bits, long >> BigInt((index % perLong) * bits)));
}

/** The biome of a column's block. */
export function biomeAt({ sections }, x, y, z) {
  const { palette, data } = sections.find(({ Y }) => Y === y >> 4).biomes;
  const index = ((x & 15) >> 2) + 4 * ((z & 15) >> 2) + 16 * ((y & 15) >> 2);
  return palette[data ? indexAt(data, Math.ceil(Math.log2(palette.length)), index) : 0];
}
