// The row `import`, and the cases that are too large to run with the rows.
import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, copyFileSync, createReadStream, linkSync, mkdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { NO_CORPUS, corpusFiles, corpusPath } from "../e2e/support/corpus.mjs";
import { expectEqual, timed } from "./checks.mjs";
import { withDaemon } from "./daemon.mjs";
import { benchFolder, buildFolder, runGauged, runPinned, withScratchFolder } from "./processes.mjs";
import { markdownTable, NUMBER } from "./report.mjs";
import { atLeastTimes } from "./targets.mjs";

const REGION = "anvil/1.21.11/r.1.1.mca";
const PEER = ["node", join(benchFolder, "nucleation.mjs")];

function voxelsIn(name) {
  const [, expected] = corpusFiles(name.split("/")[0]).find(([file]) => file === name);
  return (expected.all_chunks ?? expected.blocks).count;
}

/** Lends `use` a folder, a daemon, and `voxsync(...args)`, which gives a summary with `ms` and `peakMiB`. */
const withCommandLine = (use) =>
  withScratchFolder((folder) => withDaemon(join(folder, "data"), (daemon) => {
    const command = [join(buildFolder, "bin/voxsync"), "--data", join(folder, "data"), "--json"];
    return use({
      folder,
      daemon,
      async voxsync(...args) {
        const [ms, { stdout, peakMiB }] = await timed(() => runGauged("generator", [...command, ...args]));
        return { ...JSON.parse(stdout), ms, peakMiB };
      },
    });
  }));

const rateOf = (name, { ms, voxels }) => {
  expectEqual(`the voxels of ${name}`, voxels, voxelsIn(name));
  return { ms, millionsPerSecond: voxels / ms / 1000 };
};

const ourTrial = (name) => ({
  label: `voxsync, ${basename(name)}`,
  run: () => withCommandLine(async ({ voxsync }) => {
    await voxsync("import", "warm-up", corpusPath(name));
    return rateOf(name, await voxsync("import", "world", corpusPath(name)));
  }),
});

const peerTrial = (name) => ({
  label: `nucleation, ${basename(name)}`,
  run: async () => rateOf(name, JSON.parse(await runPinned("generator", [...PEER, corpusPath(name)]))),
});

export async function* importRow(measure) {
  if (NO_CORPUS) return console.error(`import: skipped: ${NO_CORPUS}`);
  for (const name of [REGION, "schem/large.schem"]) {
    const [ours, peer] = await measure([ourTrial(name)], [peerTrial(name)]);
    const line = { against: "nucleation", figure: "millionsPerSecond", unit: "million voxels/s" };
    yield { ...line, work: basename(name), target: atLeastTimes(2), ours, peer };
  }
}

const COLUMNS = {
  Step: ({ step }) => step,
  Seconds: ({ seconds }) => NUMBER.format(seconds),
  "Command's peak MiB": ({ commandMiB }) => NUMBER.format(commandMiB),
  "Server's peak so far": ({ serverMiB }) => NUMBER.format(serverMiB),
};

/** A suite of the steps that `run({folder, daemon, step}, options)` takes. `step(name, ...args)` runs a command. */
const suiteOf = (run) => ({
  format: (results) => markdownTable(COLUMNS, results),
  measure: (options) => withCommandLine(async ({ folder, daemon, voxsync }) => {
    const results = [];
    async function step(name, ...args) {
      const summary = await voxsync(...args);
      const { ms, peakMiB: commandMiB } = summary;
      results.push({ step: name, seconds: ms / 1000, commandMiB, serverMiB: daemon.peakMiB() });
      return summary;
    }
    await run({ folder, daemon, step }, options);
    return results;
  }),
});

function repeatRegion(world, count) {
  const pathOf = (n) => join(world, "region", `r.${n % 24}.${Math.floor(n / 24)}.mca`);
  mkdirSync(join(world, "region"), { recursive: true });
  copyFileSync(corpusPath(REGION), pathOf(0));
  for (let n = 1; n < count; n++) linkSync(pathOf(0), pathOf(n));
  return world;
}

export const hugeWorld = suiteOf(async ({ folder, daemon, step }, { quick }) => {
  if (NO_CORPUS) throw new Error(NO_CORPUS);
  const most = Math.ceil((quick ? 1e8 : 2 ** 31) / statSync(corpusPath(REGION)).size);
  for (const count of quick ? [2, most] : [2, 100, most]) {
    const world = repeatRegion(join(folder, `${count}`), count);
    const { voxels } = await step(`import ${count} regions`, "import", `w${count}`, world);
    const { layers } = await daemon.document(`w${count}`).call("info");
    const stored = layers.reduce((sum, { voxelCount }) => sum + voxelCount, 0);
    expectEqual("the voxels", [voxels, stored], Array(2).fill(count * voxelsIn(REGION)));
  }
  await step("revert", "revert", `w${most}`, "1");
  const { layers, blocks } = await daemon.document(`w${most}`).call("info");
  expectEqual("the layers and blocks after the revert", [layers, blocks], [[], []]);
});

async function hashOf(path) {
  const hash = createHash("sha256");
  for await (const part of createReadStream(path)) hash.update(part);
  return hash.digest("hex");
}

export const hugeFile = suiteOf(async ({ folder, step }, { quick }) => {
  const [file, world, copy] = ["file", "world", "copy"].map((name) => join(folder, name));
  const megabytes = quick ? 20 : 200;
  for (let n = 0; n < megabytes; n++) appendFileSync(file, randomBytes(1e6));
  await step(`pack ${megabytes} MB`, "pack", "packed", file);
  await step("export a world", "export", "packed", world);
  await step("import it", "import", "back", world);
  await step("unpack", "unpack", "back", copy);
  expectEqual("the file's hash", await hashOf(copy), await hashOf(file));
});
