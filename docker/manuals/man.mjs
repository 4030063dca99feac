// A program's man page.

const escape = (text) => text.replaceAll("\\", "\\e").replaceAll("-", "\\-").replace(/^[.']/, "\\&$&");

const paragraph = ({ term, text }) => (term ? [".TP", `\\fB${escape(term)}\\fR`, escape(text)] : [".PP", escape(text)]);

/** A heading needs no break after it. */
const section = (heading, parts) => [heading, ...parts.flatMap(paragraph).slice(parts[0].term ? 0 : 1)];

export function manPage({ name, version, main, commands }, { number, purpose, seeAlso }) {
  // Each command's help repeats what holds for all, which the page says once.
  const general = new Set(main.parts.map((part) => JSON.stringify(part)));
  const own = (command) => command.parts.filter((part) => !general.has(JSON.stringify(part)));
  const isShared = (part) => commands.every((command) => command.options.some(({ flag }) => flag === part.flag));
  const described = (command) =>
    command.parts.filter((part) => own(command).includes(part) || (part.flag && !isShared(part)));
  const day = new Date(1000 * (process.env.SOURCE_DATE_EPOCH ?? Date.now() / 1000)).toISOString().slice(0, 10);
  return [
    `.TH ${name.toUpperCase()} ${number} ${day} "${version}"`,
    ".nh",
    ".ad l",
    ".SH NAME",
    `${name} \\- ${purpose}`,
    ...section(".SH SYNOPSIS", [{ text: main.usage }]),
    ...section(".SH DESCRIPTION", main.parts),
    ".SH COMMANDS",
    ...commands.flatMap((command) => section(`.SS "${escape(command.usage)}"`, described(command))),
    ...section(".SH SEE ALSO", [{ text: seeAlso }, { text: "The manual starts at share/doc/voxsync/README.md." }]),
  ];
}
