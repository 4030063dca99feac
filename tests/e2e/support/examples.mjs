// What docs/commands.md shows and lists.
import { readFileSync } from "node:fs";

const page = readFileSync(new URL("../../../docs/commands.md", import.meta.url), "utf8");

/** The commands of its JSON blocks, in order. */
export const EXAMPLES = [...page.matchAll(/^```json\n(.*?)\n```$/gms)]
  .flatMap(([, block]) => block.split("\n"))
  .map((line) => JSON.parse(line));

/** The names in the first column of its tables of actions. */
export const ACTIONS = [...page.matchAll(/^\| `action` \|.*\n\|[-|]+\n((?:\|.*\n)+)/gm)]
  .flatMap(([, rows]) => rows.trimEnd().split("\n"))
  .flatMap((row) => row.split("|")[1].match(/[a-z-]+/g));
