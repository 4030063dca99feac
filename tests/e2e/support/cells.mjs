// Cells in a form that can be compared: a Map from "x,y,z" to "blockId/transform", with
// "+blockId/transform" after it for a partner.
import assert from "node:assert/strict";

export const AIR = { voxel: 0, partner: 0 };

const spellVoxel = (voxel) => `${voxel >> 8}/${voxel & 255}`;

export const spellCell = ({ voxel, partner }) => spellVoxel(voxel) + (partner ? `+${spellVoxel(partner)}` : "");

/** Yields [{x, y, z}, {voxel, partner}] for the flat `cells` and `partners` of the protocol. */
export function* unflatten({ cells, partners }) {
  const partnerOf = new Map();
  for (let at = 0; at < (partners?.length ?? 0); at += 3) {
    partnerOf.set(partners[at], partners[at + 1] * 256 + partners[at + 2]);
  }
  for (let at = 0; at < cells.length; at += 5) {
    const position = { x: cells[at], y: cells[at + 1], z: cells[at + 2] };
    yield [position, { voxel: cells[at + 3] * 256 + cells[at + 4], partner: partnerOf.get(at / 5) ?? 0 }];
  }
}

/** The cells of some pages of `read`. */
export function cellsOf(...pages) {
  const cells = new Map();
  for (const page of pages) {
    for (const [{ x, y, z }, cell] of unflatten(page)) {
      const place = `${x},${y},${z}`;
      if (cells.has(place)) assert.fail(`${place} came twice`);
      cells.set(place, spellCell(cell));
    }
  }
  return cells;
}

/** `expected` is a Map or an object. Only the first difference is shown, as a whole diff can take minutes. */
export function assertCells(actual, expected) {
  const wanted = expected instanceof Map ? expected : new Map(Object.entries(expected));
  for (const place of actual.size > wanted.size ? actual.keys() : wanted.keys()) {
    if (actual.get(place) !== wanted.get(place)) {
      assert.fail(`${place} holds ${actual.get(place) ?? "air"}, not ${wanted.get(place) ?? "air"}`);
    }
  }
}
