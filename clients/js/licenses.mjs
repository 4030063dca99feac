// The licences of all that is in voxsync.wasm, from the files of the Debian packages that it is built with.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

export const section = (title, path) =>
  `${"=".repeat(78)}\n${title}\n${"=".repeat(78)}\n\n${readFileSync(path, "utf8")}`;

export const ownLicense = () => section("voxsync", new URL("../../LICENSE", import.meta.url));

export function gatherLicenses() {
  const clang = parseInt(execFileSync("clang", ["-dumpversion"], { encoding: "utf8" }));
  const packages = {
    "msgpack-c": "libmsgpack-dev",
    xxHash: "libxxhash-dev",
    uthash: "uthash-dev",
    stb: "libstb-dev",
    "wasi-libc": "wasi-libc",
    "compiler-rt": `libclang-rt-${clang}-dev-wasm32`,
  };
  return [
    ownLicense(),
    "voxsync.wasm contains parts of the libraries below. Each notice is that of a whole Debian package, so it\n" +
      "also names files that are not in voxsync.wasm, such as tools, tests and debian/*.\n",
    ...Object.entries(packages).map(([name, debian]) => section(name, `/usr/share/doc/${debian}/copyright`)),
    // The notices only point to these.
    ...["Apache-2.0", "CC0-1.0"].map((name) => section(name, `/usr/share/common-licenses/${name}`)),
  ].join("\n");
}
