// Reads what a program's --help says. Its tables make that text, so nothing is written twice.
//
// A command is {name, usage, summary, parts, options}. Its parts are paragraphs ({text}) and rows
// ({term, text}); an option is a row that also has {flag, value}. The program itself has the name "".
import { execFileSync } from "node:child_process";
import { basename } from "node:path";

const OPTION = /^ {2}(--([a-z0-9-]+)(?: (\S+))?) {2,}(.*)$/;
const ROW = /^ {2}(\S.*?) {2,}(.*)$/;

function readRow(line) {
  const option = OPTION.exec(line);
  if (option) return { term: option[1], flag: option[2], value: option[3], text: option[4] };
  const row = ROW.exec(line);
  if (!row) throw new Error(`cannot read this line of --help: ${line}`);
  return { term: row[1], text: row[2] };
}

function readParts(lines) {
  const parts = [];
  let open;
  for (const line of lines) {
    if (!line) open = undefined;
    else if (line.startsWith(" ")) parts.push((open = readRow(line)));
    else if (open && !open.term) open.text += ` ${line}`;
    else parts.push((open = { text: line }));
  }
  return parts;
}

/** Each command's block starts with "Usage:". */
function readBlocks(help) {
  return help.split(/^Usage: /m).slice(1).map((block) => {
    const [usage, ...lines] = block.split("\n");
    const parts = readParts(lines);
    const name = /^\S+ (?:\[OPTION\.\.\.\] )?([a-z][a-z-]*)/.exec(usage)?.[1] ?? "";
    const summary = parts[0].text.split(/\.(?: |$)/)[0];
    return { name, usage, summary, parts, options: parts.filter((part) => part.flag) };
  });
}

/** Gives {name, version, main, commands}. A row that is no option names a command with a help of its own. */
export function readProgram(path) {
  const ask = (...args) => execFileSync(path, args, { encoding: "utf8" });
  const [main, ...commands] = readBlocks(ask("--help"));
  for (const { term } of main.parts.filter((part) => /^[a-z]/.test(part.term ?? ""))) {
    commands.push(...readBlocks(ask(term.split(" ")[0], "--help")));
  }
  return { name: basename(path), version: ask("--version").trim(), main, commands };
}

/** The words of a value such as "logfmt|json", with spaces between them. */
export const choicesOf = (value) => (value.includes("|") ? value.replaceAll("|", " ") : undefined);

/** What a shell should offer for a value or an operand with this name: "folder", "file" or nothing. */
export function kindOf(words) {
  if (/\b(FILE|PATH|WORLD|ARG)\b/.test(words)) return "file";
  return /\bDIR\b/.test(words) ? "folder" : undefined;
}
