// Builds the package into dist/. Given the folder of a C build, it also puts the browser's files where
// that build's voxsyncd serves them. Further arguments go to CMake.
//
//   node build.mjs [BUILD_FOLDER [CMAKE_FLAG...]]
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { gatherLicenses } from "./licenses.mjs";

const [buildFolder, ...cmakeFlags] = process.argv.slice(2);
const served = buildFolder && resolve(buildFolder, "share/voxsync/web/sdk");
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

if (served) {
  mkdirSync(served, { recursive: true });
  for (const name of readdirSync("dist/web")) {
    const bytes = readFileSync(join("dist/web", name));
    writeFileSync(join(served, name), bytes);
    writeFileSync(join(served, `${name}.gz`), gzipSync(bytes, { level: 9 }));
  }
}
