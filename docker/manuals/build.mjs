// Writes the man pages and the shells' completion to the share/ of a C build, from its programs' --help.
//
//   node build.mjs BUILD_FOLDER
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { forBash, forFish, forZsh } from "./completion.mjs";
import { readProgram } from "./help.mjs";
import { manPage } from "./man.mjs";

const PAGES = {
  voxsync: { number: 1, purpose: "work with the documents of a voxsync server", seeAlso: "voxsyncd(8)" },
  voxsyncd: { number: 8, purpose: "serve voxel documents that people edit together", seeAlso: "voxsync(1)" },
};

const buildFolder = process.argv[2];

function write(name, lines) {
  const path = join(buildFolder, "share", name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${lines.join("\n")}\n`);
}

for (const [name, page] of Object.entries(PAGES)) {
  const program = readProgram(join(buildFolder, "bin", name));
  write(`man/man${page.number}/${name}.${page.number}`, manPage(program, page));
  write(`bash-completion/completions/${name}`, forBash(program));
  write(`zsh/site-functions/_${name}`, forZsh(program));
  write(`fish/vendor_completions.d/${name}.fish`, forFish(program));
}
