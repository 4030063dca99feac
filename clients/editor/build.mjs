// Bundles the editor into the folder that a C build's voxsyncd serves. It loads the SDK from there too.
//
//   node build.mjs BUILD_FOLDER
import { readFileSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { ownLicense, section } from "../js/licenses.mjs";
import { publisher } from "../js/publish.mjs";

if (process.argv.length !== 3) {
  console.error("usage: node build.mjs BUILD_FOLDER");
  process.exit(2);
}
const publish = publisher(process.argv[2]);
process.chdir(fileURLToPath(new URL(".", import.meta.url)));

const servedSdk = {
  name: "served-sdk",
  setup: (bundler) => bundler.onResolve({ filter: /^voxsync$/ }, () => ({ path: "./sdk/voxsync.js", external: true })),
};

const { outputFiles, metafile } = await build({
  absWorkingDir: process.cwd(),
  entryPoints: { editor: "src/main.tsx", worker: "src/view/worker.ts" },
  outdir: "web",
  write: false,
  metafile: true,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "chrome116", "firefox125", "safari17"],
  plugins: [servedSdk],
  legalComments: "none",
  banner: { js: "/*! The voxsync editor, under the MIT licence. LICENSES.txt has it, and those of its libraries. */" },
});

function licenseOf(name) {
  const folder = `node_modules/${name}`;
  return section(name, `${folder}/${readdirSync(folder).find((file) => /^licen[cs]e/i.test(file))}`);
}

const libraries = Object.keys(metafile.inputs).map((path) => /^node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1]);
publish("LICENSES.txt", [ownLicense(), ...[...new Set(libraries)].filter(Boolean).sort().map(licenseOf)].join("\n"));
for (const { path, contents } of outputFiles) publish(basename(path), contents);
for (const name of readdirSync("public")) publish(name, readFileSync(`public/${name}`));
