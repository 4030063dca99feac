// Content for the tests' own files.
import { AIR, byte } from "./make.mjs";

export const CUBE = [16, 16, 16];
export const STONE = "minecraft:stone";
export const CHEST = "minecraft:chest[facing=west,type=single,waterlogged=false]";
export const ITEMS = [{ Slot: byte(3), id: "minecraft:diamond", Count: byte(5) }];
export const READ_ITEMS = [{ Slot: 3, id: "minecraft:diamond", Count: 5 }];

/** `count` states, so that indices take several widths, among the three airs. */
export const motley = (count) => (x, y, z) => {
  const n = (7 * x + 31 * y + 113 * z) % (count + 3);
  return [AIR, "minecraft:cave_air", "minecraft:void_air"][n] ?? `mod:block_${n % 5}[n=${n}]`;
};

/** A floor with a chest at 1, 1, 2. */
export const room = (x, y, z) => (y === 0 ? STONE : x === 1 && y === 1 && z === 2 ? CHEST : AIR);

export const REPORT = JSON.stringify({
  "minecraft:redstone_ore": {
    properties: { lit: ["true", "false"] },
    states: [{ properties: { lit: "true" } }, { default: true, properties: { lit: "false" } }],
  },
  "minecraft:lever": {
    properties: { face: ["floor", "wall"], facing: ["north", "east"] },
    states: [{ default: true, properties: { face: "wall", facing: "north" } }],
  },
});
