// Every command on documents of several sizes: in memory, and the heavy ones through the daemon.
import { join } from "node:path";
import { timeUntilDurable } from "./commands-durable.mjs";
import { buildFolder, runPinned, withScratchFolder } from "./processes.mjs";
import { markdownTable, NUMBER } from "./report.mjs";

const SIZES = { "1k": 1e3, "1M": 1e6, "100M": 1e8 };
const SCENES = [
  ...["terrain", "sparse"].flatMap((content) => Object.keys(SIZES).map((size) => ({ content, size }))),
  { content: "noise", size: "1M" },
  { content: "dust", size: "1M" },
];

/** Of the commands that write no voxels, those that handle a layer's have a line each. */
const SHOWN_ALONE = ["cloned", "position-updated", "removed"];

const titleOf = ({ content, size }) => `${content} ${size}`;

function runProgram({ content, size }, ...options) {
  return runPinned("server", [join(buildFolder, "bin/voxsync-commands"), content, String(SIZES[size]), ...options]);
}

async function timeInMemory(scene) {
  const lines = (await runProgram(scene)).split("\n");
  return lines.map((line) => ({ ...JSON.parse(line), durable: false }));
}

function timeInDaemon(scene) {
  return withScratchFolder(async (bodies) => {
    await runProgram(scene, "--export", bodies);
    return timeUntilDurable(bodies);
  });
}

async function measure({ quick }) {
  const results = [];
  for (const scene of SCENES.filter(({ size }) => !quick || size !== "100M")) {
    const start = performance.now();
    const timings = [...(await timeInMemory(scene)), ...(await timeInDaemon(scene))];
    results.push(...timings.map((timing) => ({ ...scene, ...timing })));
    console.error(`${titleOf(scene)}: ${NUMBER.format((performance.now() - start) / 1000)} s`);
  }
  return results;
}

function lineOf({ command, writesVoxels, durable }) {
  if (writesVoxels) return durable ? `${command}, until durable` : command;
  return `${SHOWN_ALONE.includes(command) ? command : "slowest of the rest"} (µs)`;
}

const figureOf = ({ ns, voxels, writesVoxels }) => ns / (writesVoxels ? voxels : 1000);

function format(results) {
  const columnOf = (title) => (line) => {
    const inCell = results.filter((result) => titleOf(result) === title && lineOf(result) === line);
    return NUMBER.format(Math.max(...inCell.map(figureOf)));
  };
  const columns = Object.fromEntries(results.map(titleOf).map((title) => [title, columnOf(title)]));
  const lines = new Set([...results].sort((a, b) => b.writesVoxels - a.writesVoxels).map(lineOf));
  return markdownTable({ "ns a voxel": (line) => line, ...columns }, [...lines]);
}

export const commands = { measure, format };
