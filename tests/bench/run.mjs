// The benchmark's entry point. docs/performance.md describes the method.
import { parseArgs } from "node:util";
import { commands } from "./commands.mjs";
import { editor } from "./editor.mjs";
import { formats } from "./formats.mjs";
import { hugeFile, hugeWorld } from "./import.mjs";
import { createMeasure } from "./measure.mjs";
import { mesh } from "./mesh.mjs";
import { pinToGeneratorCore } from "./processes.mjs";
import { formatTable, judge } from "./report.mjs";
import { rows } from "./rows.mjs";
import { sdk } from "./sdk.mjs";

/** Benchmarks of voxsync alone, each with a table of its own: {measure(options), format(results)}. */
const suites = { commands, editor, formats, mesh, sdk, "huge-world": hugeWorld, "huge-file": hugeFile };

const USAGE = `usage: ./dev bench [ROW...] [--json] [--quick] [--alone]
       ./dev bench ${Object.keys(suites).join("|")} [--json] [--quick]
  ROW      ${Object.keys(rows).join(", ")}; all by default
  --json   print JSON instead of a table
  --quick  one short run of each, for tuning
  --alone  measure voxsync only`;

const FULL = { runs: 3, timing: { warmUpMs: 4000, measureMs: 3000 } };
const QUICK = { runs: 1, timing: { warmUpMs: 1000, measureMs: 1500 } };

function parseCall() {
  const flag = { type: "boolean" };
  try {
    const { values, positionals } = parseArgs({
      options: { json: flag, quick: flag, alone: flag, help: flag },
      allowPositionals: true,
    });
    const suite = positionals.find((name) => Object.hasOwn(suites, name));
    if (suite && positionals.length > 1) throw new Error(`'${suite}' runs by itself`);
    if (suite) return { ...values, suite: suites[suite] };
    const unknown = positionals.find((name) => !Object.hasOwn(rows, name));
    if (unknown !== undefined) throw new Error(`Unknown row '${unknown}'`);
    return { ...values, names: positionals.length > 0 ? positionals : Object.keys(rows) };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    return process.exit(2);
  }
}

async function measureRows({ names, quick, alone }) {
  pinToGeneratorCore();
  const measure = createMeasure({ ...(quick ? QUICK : FULL), alone });
  const results = [];
  for (const name of names) {
    for await (const comparison of rows[name](measure, { quick })) results.push(judge(name, comparison));
  }
  return results;
}

async function run(call) {
  const { measure, format } = call.suite ?? { measure: measureRows, format: formatTable };
  const results = await measure(call);
  return call.json ? JSON.stringify(results, null, 2) : format(results);
}

const call = parseCall();
try {
  console.log(call.help ? USAGE : await run(call));
} catch (error) {
  console.error(error.message.trimEnd());
  process.exit(1);
}
