// The library as a program outside this project meets it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Program } from "./cli/program.mjs";
import { at, box, fill } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { buildFolder, environment } from "./support/server.mjs";
import { eventually, PATIENCE_MS } from "./support/wait.mjs";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const include = inProject("clients/c/include");
const lib = join(buildFolder, "lib");

const execute = (program, args, options) =>
  execFileSync(program, args, { encoding: "utf8", timeout: PATIENCE_MS, ...options });

const ARCHIVE = "-l:libvoxsync.a";
const cache = readFileSync(join(buildFolder, "CMakeCache.txt"), "utf8");
const compiler = /^CMAKE_C_COMPILER:\w+=(.*)$/m.exec(cache)[1];
const sanitizers = /^VOXSYNC_SANITIZE:\w+=ON$/m.test(cache) ? ["-fsanitize=address,undefined"] : [];
const flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", ...sanitizers];

const page = readFileSync(inProject("docs/library.md"), "utf8");
const [, example, printed] = /```c\n(.*?)```.*?```text\n(.*?)```/s.exec(page);

/** A document, and the library installed beside it with the example's source. */
async function startInstalled(t) {
  const doc = await startDocument(t);
  const { folder, url } = doc.server;
  const prefix = join(folder, "prefix");
  execute("cmake", ["--install", join(buildFolder, "clients/c"), "--prefix", prefix]);
  writeFileSync(join(folder, "tower.c"), example);
  const libdir = join(prefix, /^CMAKE_INSTALL_LIBDIR:\w+=(.*)$/m.exec(cache)[1]);
  const env = environment({ VOXSYNC_URL: url, VOXSYNC_TOKEN: doc.server.token() });
  const run = (program, args, more) => execute(program, args, { cwd: folder, env: { ...env, ...more } });
  const pkgConfig = (...args) =>
    run("pkg-config", [...args, "voxsync"], { PKG_CONFIG_PATH: join(libdir, "pkgconfig") }).trim().split(" ");
  return { doc, folder, prefix, libdir, run, pkgConfig };
}

test("the example of docs/library.md builds with pkg-config, and prints what the page says", async (t) => {
  const { libdir, run, pkgConfig } = await startInstalled(t);
  run(compiler, [...flags, "tower.c", "-o", "tower", ...pkgConfig("--cflags", "--libs")]);
  assert.equal(run("./tower", [], { LD_LIBRARY_PATH: libdir }), printed);
});

test("pkg-config names all that the static library needs", async (t) => {
  const { run, pkgConfig } = await startInstalled(t);
  const linking = pkgConfig("--cflags", "--libs", "--static").map((word) => word.replace("-lvoxsync", ARCHIVE));
  run(compiler, [...flags, "tower.c", "-o", "tower", ...linking]);
  assert.equal(run("./tower", []), printed);
});

for (const target of ["voxsync::voxsync", "voxsync::voxsync_static"]) {
  test(`a CMake project finds ${target}`, async (t) => {
    const { folder, prefix, run } = await startInstalled(t);
    const lines = ["cmake_minimum_required(VERSION 3.18)", "project(tower C)", "find_package(voxsync 0.1 REQUIRED)"];
    lines.push("add_executable(tower tower.c)", `target_link_libraries(tower ${target})`);
    writeFileSync(join(folder, "CMakeLists.txt"), lines.join("\n"));
    run("cmake", ["-B", "out", `-DCMAKE_PREFIX_PATH=${prefix}`], { CC: compiler, CFLAGS: flags.join(" ") });
    run("cmake", ["--build", "out"]);
    assert.equal(run("out/tower", []), printed);
  });
}

test("the example bot caps each pole that appears", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", box([0, 0, 0], [8, 3, 8]), 1));
  const env = { VOXSYNC_URL: doc.server.url, VOXSYNC_TOKEN: doc.server.token({ user: "bot", role: "editor" }) };
  const bot = new Program(t, "voxsync-bot", ["world"], { env });
  await eventually(() => bot.stdout.includes("watching"), "the bot to join");
  await doc.submit(["ground", 4, 3, 4, 2, 0]);
  await eventually(async () => (await doc.call("get", { position: at(4, 4, 4) }))?.blockId === 3, "the cap");
  assert.equal((await doc.call("count")).total, 8 * 3 * 8 + 2);
});

test("the library exports the functions of its header, and nothing else", () => {
  const header = readFileSync(join(include, "voxsync.h"), "utf8");
  const declared = [...header.matchAll(/^VOXSYNC_API [^(]*\b(voxsync_\w+)\(/gm)].map(([, name]) => name);
  const symbols = execute("nm", ["--dynamic", "--defined-only", join(lib, "libvoxsync.so")]);
  assert.deepEqual(symbols.match(/\S+$/gm).sort(), declared.sort());
});
