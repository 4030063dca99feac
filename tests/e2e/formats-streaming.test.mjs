// An import's memory does not grow with its file, in whatever order that has its voxels and keys.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { startVoxsync } from "./cli/program.mjs";
import { startDesk } from "./formats/desk.mjs";
import { chunk, voxFile } from "./formats/vox.mjs";
import { assertCells } from "./support/cells.mjs";
import { box, times } from "./support/commands.mjs";

/** Else freed memory is held back. */
const LEAN_SANITIZER = { ASAN_OPTIONS: "quarantine_size_mb=0:malloc_context_size=0" };
const BLOCKS = 7;

/** Each world is a slab of 64 × 64 × `depth` cells. */
const blockAt = (x, y, z) => 1 + ((x + 3 * y + 5 * z) % BLOCKS);

/** Visits its cubes of an edge, each far from the last. */
function scattered(depth, edge, visit) {
  const [side, count] = [64 / edge, (64 * 64 * depth) / edge ** 3];
  for (let i = 0, n = 0; i < count; i++, n = (n + 100_003) % count)
    visit(n % side, Math.floor(n / side) % side, Math.floor(n / side ** 2), i);
}

function voxelMap(depth) {
  const entries = [];
  scattered(depth, 1, (x, y, z) => entries.push(`"${x},${y},${z}": {"block": ${blockAt(x, y, z)}, "transform": 0}`));
  return `{"layers": [{"voxels": {\n${entries.join(",\n        ")}}, "name": "a"}], "chunkSize": 16, "version": 2}`;
}

const runsOf = (edge) => (depth) => {
  const chunks = [];
  scattered(depth, edge, (x, y, z) => {
    const valueOf = (i) =>
      blockAt(x * edge + (i % edge), y * edge + (((i / edge) | 0) % edge), z * edge + ((i / edge ** 2) | 0));
    chunks.push({ runs: times(edge ** 3, (i) => [1, valueOf(i)]).flat(), at: [x, y, z] });
  });
  const palette = times(BLOCKS, (i) => ({ block: i + 1 }));
  return JSON.stringify({ layers: [{ chunks, palette }], chunkSize: edge, version: 5 }, null, 8);
};

/** One model, in which the slab is folded to 256 × 256 × depth / 16. */
function foldedModel(depth) {
  const voxels = Buffer.alloc(4 * 64 * 64 * depth);
  scattered(depth, 1, (x, y, z, i) =>
    voxels.set([x + 64 * ((z >> 6) % 4), (z % 64) + 64 * ((z >> 8) % 4), y + 64 * (z >> 10), blockAt(x, y, z)], 4 * i),
  );
  return voxFile([chunk("SIZE", 256, 256, 256), chunk("XYZI", voxels.length / 4, voxels)]);
}

async function peakOfImport(t, desk, name, file) {
  const program = startVoxsync(t, desk.server, ["import", name, file, "--json"], { env: LEAN_SANITIZER });
  let bytes = 0;
  const timer = setInterval(() => {
    if (program.child.exitCode !== null) return;
    const status = readFileSync(`/proc/${program.child.pid}/status`, "utf8");
    bytes = 1024 * (/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? bytes / 1024);
  }, 2);
  const { status, stdout, stderr } = await program.end().finally(() => clearInterval(timer));
  assert.deepEqual([status, stderr], [0, ""]);
  return { bytes, voxels: JSON.parse(stdout).voxels };
}

const sameId = (x, y, z) => [`${x},${y},${z}`, `${blockAt(x, y, z)}/0`];

for (const [kind, file, make, depths] of [
  ["a .vox model", "a.vox", foldedModel, [256, 2048]],
  ["a map of voxels", "a.json", voxelMap, [128, 384]],
  ["chunks of runs", "a.json", runsOf(16), [16, 96]],
  ["small chunks of runs", "a.json", runsOf(4), [16, 96]],
]) {
  test(`${kind}: a far larger file takes hardly more memory`, async (t) => {
    const desk = await startDesk(t);
    const runs = [];
    for (const depth of depths) {
      const content = make(depth);
      desk.write(file, content);
      const { bytes, voxels } = await peakOfImport(t, desk, `d${depth}`, file);
      assert.equal(voxels, 64 * 64 * depth);
      runs.push({ file: content.length, memory: bytes });
    }
    const [small, large] = runs;
    t.diagnostic(JSON.stringify(runs));
    assert.ok(small.memory > 0 && large.memory - small.memory < (large.file - small.file) / 4, JSON.stringify(runs));

    const doc = desk.doc(`d${depths[1]}`);
    const places = times(20 ** 3, (i) => [i % 20, ((i / 20) | 0) % 20, (i / 400) | 0]);
    if (file === "a.json")
      return assertCells(await doc.cells(box([0, 0, 0], [20, 20, 20])), new Map(places.map((at) => sameId(...at))));
    const cells = await doc.cells(box([0, 0, -20], [20, 20, 0]));
    const pairs = new Set(places.map(([x, y, z]) => `${blockAt(x, y, z)} is ${cells.get(`${x},${y},${-z - 1}`)}`));
    assert.deepEqual([cells.size, pairs.size, new Set(cells.values()).size], [places.length, BLOCKS, BLOCKS]);
  });
}

test("strings, escapes and keys may lie across the end of a read", async (t) => {
  const desk = await startDesk(t);
  const note = '\\"]}'.repeat(100_000);
  const layers = times(5, (i) => ({
    palette: [{ block: 1, note: " ".repeat(i) + note }],
    chunks: [{ at: [i, 0, 0], cells: [0], runs: [1, 1], note: " ".repeat(i) + note }],
  }));
  const doc = await desk.import("a", "a.json", JSON.stringify({ note, layers, version: 5, chunkSize: 16 }));
  assertCells(await doc.cells(), new Map(times(5, (i) => [`${16 * i},0,0`, "1/0"])));
});
