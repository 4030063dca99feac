// Times `voxsync export` and `import` in each format, on a small and a large terrain.
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expectEqual, timed } from "./checks.mjs";
import { withDaemon } from "./daemon.mjs";
import { medianOfEachFigure } from "./median.mjs";
import { buildFolder, runPinned, withScratchFolder } from "./processes.mjs";
import { formatCount, markdownTable, NUMBER } from "./report.mjs";
import { importTerrain, terrainBatches } from "./terrain.mjs";

/** To add a format, add its line. */
const FORMATS = [
  { file: "world.vox", isRead: true },
  { file: "world.json", isRead: true },
  { file: "anvil-world", isRead: true },
  { file: "world.schem", isRead: true },
  { file: "world.glb" },
  { file: "world.png" },
];

const COLORS = ["#7f7f82", "#86603f", "#6aa843", "#5e5e60", "#96877c", "#a39a6a"];
const MS_PER_TICK = 10;

/** Of the children that have ended. */
function childrenCpuMs() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ");
  return MS_PER_TICK * (Number(fields[13]) + Number(fields[14]));
}

const bytesOf = (path) =>
  statSync(path).isFile()
    ? statSync(path).size
    : readdirSync(path).reduce((sum, name) => sum + bytesOf(join(path, name)), 0);

async function timeJob(daemon, folder, voxels, args) {
  const [clientMs, serverMs] = [childrenCpuMs(), daemon.cpuMs()];
  const [ms, printed] = await timed(() =>
    runPinned("generator", [join(buildFolder, "bin/voxsync"), "--data", folder, "--json", ...args]),
  );
  expectEqual(`the voxels of ${args.join(" ")}`, JSON.parse(printed).voxels, voxels);
  return { ms, clientCpuMs: childrenCpuMs() - clientMs, serverCpuMs: daemon.cpuMs() - serverMs };
}

async function measureSize(daemon, folder, size, runs) {
  const name = `terrain-${size}`;
  const doc = daemon.document(name);
  await doc.call("create");
  await doc.submit(...COLORS.map((color, i) => ({ action: "block-defined", block: { id: i + 1, color } })));
  const { voxels } = await importTerrain(doc, terrainBatches(size));
  const results = [];
  for (const { file, isRead } of FORMATS) {
    const path = join(folder, file);
    for (const job of isRead ? ["export", "import"] : ["export"]) {
      const figures = [];
      for (let run = 0; run < runs; run++) {
        if (job === "export") rmSync(path, { recursive: true, force: true });
        figures.push(
          await timeJob(daemon, folder, voxels, [job, job === "export" ? name : `${name}-${file}-${run}`, path]),
        );
      }
      results.push({ job, file, voxels, bytes: bytesOf(path), ...medianOfEachFigure(figures) });
    }
  }
  return results;
}

const measure = ({ quick }) =>
  withScratchFolder((folder) =>
    withDaemon(folder, async (daemon) => [
      ...(await measureSize(daemon, folder, 1e5, quick ? 1 : 3)),
      ...(await measureSize(daemon, folder, 3e7, quick ? 1 : 3)),
    ]),
  );

const COLUMNS = {
  Job: ({ job, file }) => `${job} ${file}`,
  Voxels: ({ voxels }) => formatCount(voxels),
  "File MB": ({ bytes }) => NUMBER.format(bytes / 1e6),
  ms: ({ ms }) => NUMBER.format(ms),
  "Client CPU ms": ({ clientCpuMs }) => NUMBER.format(clientCpuMs),
  "Server CPU ms": ({ serverCpuMs }) => NUMBER.format(serverCpuMs),
};

export const formats = { measure, format: (results) => markdownTable(COLUMNS, results) };
