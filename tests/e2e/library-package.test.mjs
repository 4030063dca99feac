// The library as a program outside this project meets it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { startDocument } from "./support/document.mjs";
import { buildFolder, environment } from "./support/server.mjs";
import { PATIENCE_MS } from "./support/wait.mjs";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const include = inProject("clients/c/include");
const lib = join(buildFolder, "lib");

const execute = (program, args, options) =>
  execFileSync(program, args, { encoding: "utf8", timeout: PATIENCE_MS, ...options });

test("the example of docs/library.md prints what the page says", async (t) => {
  const { server } = await startDocument(t);
  const page = readFileSync(inProject("docs/library.md"), "utf8");
  const [, source, printed] = /```c\n(.*?)```.*?```text\n(.*?)```/s.exec(page);
  const cache = readFileSync(join(buildFolder, "CMakeCache.txt"), "utf8");
  const compiler = /^CMAKE_C_COMPILER:\w+=(.*)$/m.exec(cache)[1];
  const sanitizers = /^VOXSYNC_SANITIZE:\w+=ON$/m.test(cache) ? ["-fsanitize=address,undefined"] : [];
  const example = join(server.folder, "example");
  const flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", ...sanitizers, `-I${include}`];
  const linking = [`-L${lib}`, `-Wl,-rpath,${lib}`, "-lvoxsync"];
  execute(compiler, [...flags, "-x", "c", "-", "-o", example, ...linking], { input: source });
  const env = environment({ VOXSYNC_URL: server.url, VOXSYNC_TOKEN: server.token() });
  assert.equal(execute(example, [], { env }), printed);
});

test("the library exports the functions of its header, and nothing else", () => {
  const header = readFileSync(join(include, "voxsync.h"), "utf8");
  const declared = [...header.matchAll(/^VOXSYNC_API [^(]*\b(voxsync_\w+)\(/gm)].map(([, name]) => name);
  const symbols = execute("nm", ["--dynamic", "--defined-only", join(lib, "libvoxsync.so")]);
  assert.deepEqual(symbols.match(/\S+$/gm).sort(), declared.sort());
});
