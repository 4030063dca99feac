// The SDK as a project outside this one meets it.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { inProject } from "./sdk/support.mjs";
import { startDocument } from "./support/document.mjs";
import { environment, startServer } from "./support/server.mjs";

const SDK = inProject("clients/js");

function assertLicenses(text) {
  assert.ok(text.includes(readFileSync(inProject("LICENSE"), "utf8")));
  const authors = ["FURUHASHI Sadayuki", "Yann Collet", "Troy D. Hanson", "Sean Barrett", "Rich Felker"];
  for (const part of [...authors, "LLVM Exceptions", "Version 2.0, January 2004"]) assert.ok(text.includes(part), part);
}

test("the served SDK comes with the licences of all that it contains", async (t) => {
  const { url } = await startServer(t);
  const [script, licenses] = await Promise.all(["voxsync.js", "LICENSES.txt"].map((at) => fetch(`${url}/sdk/${at}`)));
  assert.match(await script.text(), /^\/\*! .*LICENSES\.txt/);
  assert.equal(licenses.headers.get("content-type"), "text/plain; charset=utf-8");
  assertLicenses(await licenses.text());
});

test("all that a browser loads is under 150 KB compressed", () => {
  const folder = join(SDK, "dist/web");
  const loaded = readdirSync(folder).filter((name) => name !== "LICENSES.txt");
  const sizes = loaded.map((name) => gzipSync(readFileSync(join(folder, name))).length);
  assert.equal(sizes.length, 2);
  assert.ok(sizes[0] + sizes[1] < 150_000, String(sizes));
});

test("in an empty project the packed SDK runs the example of docs/sdk.md, and has types", async (t) => {
  const { server } = await startDocument(t);
  const cwd = join(server.folder, "project");
  const env = environment({ VOXSYNC_URL: server.url, VOXSYNC_TOKEN: server.token() });
  const execute = (program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8" });
  const page = readFileSync(inProject("docs/sdk.md"), "utf8");
  const [, source, printed] = /```js\n(.*?)```.*?```text\n(.*?)```/s.exec(page);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{"type":"module"}');
  // Its dependency is packed too, so that no registry is needed. Its script would build it again under other tests.
  const packed = execute("npm", "pack", "--silent", "--ignore-scripts", SDK, join(SDK, "node_modules/ws"));
  execute("npm", "install", "--offline", "--no-audit", ...packed.trim().split("\n").map((name) => `./${name}`));
  writeFileSync(join(cwd, "example.js"), source);
  assert.equal(execute(process.execPath, "example.js"), printed);
  assertLicenses(readFileSync(join(cwd, "node_modules/voxsync/dist/web/LICENSES.txt"), "utf8"));

  writeFileSync(join(cwd, "typed.ts"), `declare const process: { env: Record<string, string> };
    ${source}
    const blockId: number | undefined = doc.getVoxel({ x: 0, y: 0, z: 0 })?.blockId;
    const positions: Float32Array | undefined = doc.mesher().mesh({ handle: 1, key: [0, 0, 0] })?.positions;
    await connect({ url: "", document: "", token: "", wasm: "/assets/voxsync.wasm" });
    doc.on("rejected", ({ error }) => error.code === "forbidden");
    // @ts-expect-error
    doc.setVoxel("ground", { position: [0, 0, 0], blockId });
    // @ts-expect-error
    doc.on("changed", () => positions);`);
  const tsc = join(SDK, "node_modules/typescript/bin/tsc");
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "--skipDefaultLibCheck"];
  const { status, stdout } = spawnSync(process.execPath, [tsc, ...flags, "typed.ts"], { cwd, encoding: "utf8" });
  assert.deepEqual([stdout, status], ["", 0]);
});
