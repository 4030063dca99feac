// Makes small Minecraft files, with the NBT writer of npm's deepslate.
import { deflateSync, gzipSync } from "node:zlib";
import {
  NbtByte, NbtByteArray, NbtCompound, NbtFile, NbtInt, NbtIntArray, NbtList, NbtLong, NbtLongArray, NbtShort,
  NbtString, NbtTag,
} from "deepslate/nbt";
import { times } from "../support/commands.mjs";

export const SECTOR = 4096;
export const AIR = "minecraft:air";

export const byte = (value) => new NbtByte(value);
export const bytes = (values) => new NbtByteArray(values);
export const ints = (...values) => new NbtIntArray(values);

function tag(value) {
  if (value instanceof NbtTag) return value;
  if (Array.isArray(value)) return new NbtList(value.map(tag));
  const Scalar = { number: NbtInt, bigint: NbtLong, string: NbtString }[typeof value];
  if (Scalar) return new Scalar(value);
  const present = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return new NbtCompound(new Map(present.map(([key, inner]) => [key, tag(inner)])));
}

export const nbt = (root, name = "") => Buffer.from(new NbtFile(name, tag(root), "none", false).write());

/** "name[key=value]" as [name, {key: value}]. */
function splitState(text) {
  const [name, list] = text.split(/[[\]]/);
  return [name, list && Object.fromEntries(list.split(",").map((pair) => pair.split("=")))];
}

function packed(values, leastBits, spans) {
  const palette = [...new Set(values)];
  const bits = Math.max(leastBits, Math.ceil(Math.log2(palette.length)));
  const perLong = Math.floor(64 / bits);
  const longs = [];
  values.forEach((value, i) => {
    const bit = spans ? i * bits : Math.floor(i / perLong) * 64 + (i % perLong) * bits;
    const shifted = BigInt(palette.indexOf(value)) << BigInt(bit % 64);
    longs[bit >> 6] = (longs[bit >> 6] ?? 0n) | BigInt.asUintN(64, shifted);
    if ((bit % 64) + bits > 64) longs[(bit >> 6) + 1] = shifted >> 64n;
  });
  return { palette, data: new NbtLongArray(longs.map((long) => BigInt.asIntN(64, long))) };
}

function paletteEntries(states, version) {
  const split = states.map(splitState);
  if (version < 5023) return split.map(([Name, Properties]) => ({ Name, Properties }));
  if (split.every(([, properties]) => !properties)) return states;
  return split.map(([id, properties]) => (properties ? { id, properties } : { "": id }));
}

function section(y, { blocks = () => AIR, biomes = () => "minecraft:plains" }, version) {
  const { palette, data } = packed(times(4096, (i) => blocks(i & 15, i >> 8, (i >> 4) & 15)), 4, version < 2529);
  const entries = paletteEntries(palette, version);
  if (version < 2844) return { Y: byte(y), Palette: entries, BlockStates: data };
  const coarse = packed(times(64, (i) => biomes(i & 3, i >> 4, (i >> 2) & 3)), 1, false);
  return {
    Y: byte(y),
    block_states: { palette: entries, data: palette.length > 1 ? data : undefined },
    biomes: coarse.palette.length > 1 ? coarse : { palette: coarse.palette },
  };
}

/** `sections` has, for each Y, `blocks(x, y, z)` and `biomes(x, y, z)` in the section's own cells. */
export function column(x, z, sections, { version = 3465, entities = [], ...more } = {}) {
  const list = Object.entries(sections).map(([y, content]) => section(Number(y), content, version));
  list.sort((a, b) => a.Y.getAsNumber() - b.Y.getAsNumber());
  const tags = { xPos: x, zPos: z, Status: "minecraft:full", ...more };
  const root = version < 2844
    ? { Level: { ...tags, Sections: [{ Y: byte(-1), SkyLight: bytes([]) }, ...list], TileEntities: entities } }
    : { ...tags, yPos: -4, sections: list, block_entities: entities };
  return { x, z, nbt: nbt({ DataVersion: version, ...root }) };
}

export const COMPRESSORS = { 1: gzipSync, 2: deflateSync, 3: (plain) => plain };

/** Each column is {x, z, compression?}, with its `nbt` or its `stream`. */
export function region(columns, { padded = true } = {}) {
  const parts = [Buffer.alloc(2 * SECTOR)];
  let sector = 2;
  for (const { x, z, compression = 2, nbt: plain, stream = COMPRESSORS[compression](plain) } of columns) {
    const head = Buffer.of(0, 0, 0, 0, compression);
    head.writeUInt32BE(stream.length + 1);
    const sectors = Math.ceil((head.length + stream.length) / SECTOR);
    parts[0].writeUInt32BE(sector * 256 + Math.min(sectors, 255), 4 * ((x & 31) + 32 * (z & 31)));
    parts.push(head, stream, Buffer.alloc(sectors * SECTOR - head.length - stream.length));
    sector += sectors;
  }
  return Buffer.concat(padded ? parts : parts.slice(0, -1));
}

function varints(values) {
  const palette = Object.fromEntries([...new Set(values)].map((value, index) => [value, index]));
  const data = values.map((value) => palette[value]).flatMap((n) => (n < 128 ? [n] : [(n & 127) - 128, n >> 7]));
  return [palette, bytes(data)];
}

/** `blocks` and `biomes` are functions of x, y and z. `more` adds or replaces tags. */
export function schem(version, [w, h, l], { blocks, biomes, entities = [], nested = version === 3, ...more }) {
  const cells = (of, height) => varints(times(w * height * l, (i) =>
    of(i % w, Math.floor(i / w / l), Math.floor(i / w) % l)));
  const [Palette, Data] = cells(blocks, h);
  const [BiomePalette, BiomeData] = biomes ? cells(biomes, version === 3 ? h : 1) : [];
  const BlockEntities = entities.map(({ id, at, ...fields }) =>
    ({ Id: id, Pos: ints(...at), ...(version === 3 ? { Data: fields } : fields) }));
  const content = version === 3
    ? { Blocks: { Data, Palette, BlockEntities }, Biomes: biomes && { Palette: BiomePalette, Data: BiomeData } }
    : { BlockData: Data, Palette, BlockEntities, BiomePalette, BiomeData };
  const [Width, Height, Length] = [w, h, l].map((extent) => new NbtShort((extent << 16) >> 16));
  const tags = { ...content, Version: version, DataVersion: 3465, Width, Height, Length, ...more };
  return gzipSync(nested ? nbt({ Schematic: tags }) : nbt(tags, "Schematic"));
}
