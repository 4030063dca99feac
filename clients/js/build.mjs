// Builds the package into dist/. Given the folder of a C build, it also puts the browser's files where
// that build's voxsyncd serves them. Further arguments go to CMake.
//
//   node build.mjs [BUILD_FOLDER [CMAKE_FLAG...]]
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { gatherLicenses } from "./licenses.mjs";
import { publisher } from "./publish.mjs";

const [buildFolder, ...cmakeFlags] = process.argv.slice(2);
const publish = buildFolder && publisher(buildFolder);
process.chdir(fileURLToPath(new URL(".", import.meta.url)));

// All output goes to standard error, as `npm pack` prints its result on the other.
const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });

run("cmake", "-S", "wasm", "-B", "build/wasm", "--log-level=WARNING", ...cmakeFlags);
run("cmake", "--build", "build/wasm", "--parallel", String(availableParallelism()));

rmSync("dist", { recursive: true, force: true });
run(process.execPath, "node_modules/typescript/bin/tsc");
const bundle = {
  absWorkingDir: process.cwd(), entryPoints: ["src/index.ts"], bundle: true, format: "esm", target: "es2022",
};
await build({ ...bundle, platform: "node", external: ["ws"], outfile: "dist/node.js" });
const banner = { js: "/*! voxsync, under the MIT licence. LICENSES.txt has it, and those of voxsync.wasm. */" };
await build({ ...bundle, platform: "browser", minify: true, banner, outfile: "dist/web/voxsync.js" });
writeFileSync("dist/web/LICENSES.txt", gatherLicenses());
copyFileSync("build/wasm/voxsync.wasm", "dist/web/voxsync.wasm");

if (publish) {
  for (const name of readdirSync("dist/web")) publish(`sdk/${name}`, readFileSync(`dist/web/${name}`));
}
