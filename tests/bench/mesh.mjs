// The mesher's benchmark, which is mesh.c.
import { join } from "node:path";
import { buildFolder, runPinned } from "./processes.mjs";
import { markdownTable, NUMBER } from "./report.mjs";

const LINE = /^(\S+) +(.+?) +([\d.]+) +(\d+)$/gm;

async function measure() {
  const output = await runPinned("server", [join(buildFolder, "bin/voxsync-mesh-bench")]);
  return [...output.matchAll(LINE)].map(([, world, way, us, triangles]) => ({
    world,
    mesh: way,
    usPerChunk: Number(us),
    trianglesPerChunk: Number(triangles),
  }));
}

const COLUMNS = {
  World: (result) => result.world,
  Mesh: (result) => result.mesh,
  "µs a chunk": (result) => NUMBER.format(result.usPerChunk),
  Triangles: (result) => NUMBER.format(result.trianglesPerChunk),
};

export const mesh = { measure, format: (results) => markdownTable(COLUMNS, results) };
