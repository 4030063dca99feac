// The peer of the row `import`: reads a file into memory, and prints the time and the blocks.
import { readFileSync } from "node:fs";
import { Schematic } from "nucleation";
import { timed } from "./checks.mjs";

const [path] = process.argv.slice(2);
const read = () => (path.endsWith(".mca") ? Schematic.fromMca : Schematic.fromSchematic)(readFileSync(path));

// The first reading compiles its WebAssembly and grows its memory.
read().clearContents();
const [ms, schematic] = await timed(read);
console.log(JSON.stringify({ ms, voxels: schematic.blockCount() }));
