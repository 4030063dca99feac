// Turns comparisons into results, and those into text.

export const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
export const formatCount = new Intl.NumberFormat("en", { notation: "compact", compactDisplay: "long" }).format;
const PERCENT = new Intl.NumberFormat("en", { style: "percent" });

const format = (style, value) => (typeof value === "number" ? style.format(value) : "-");

/** In a comparison `ours` and `peer` hold all the figures of a trial; `figure` names the one judged. */
export function judge(row, { work, against, figure, unit, target, ours, peer = null }) {
  const values = {
    ours: ours[figure],
    peer: peer && peer[figure],
    ratio: peer && ours[figure] / peer[figure],
  };
  const verdict = { target: target.text, met: target.isMet(values) };
  return { row, ...values, ...verdict, work, against, unit, figures: { ours, peer } };
}

export function formatFigures(figures) {
  return Object.entries(figures)
    .map(([name, value]) => `${name} ${format(name.endsWith("Cpu") ? PERCENT : NUMBER, value)}`)
    .join(", ");
}

const COLUMNS = {
  Row: ({ row }) => row,
  Work: ({ work }) => work,
  Against: ({ against }) => against,
  Unit: ({ unit }) => unit,
  Ours: ({ ours }) => format(NUMBER, ours),
  Peer: ({ peer }) => format(NUMBER, peer),
  Ratio: ({ ratio }) => format(NUMBER, ratio),
  Target: ({ target }) => target,
  Met: ({ met }) => ({ true: "yes", false: "no", null: "-" })[met],
  "Generator CPU": ({ figures }) =>
    [figures.ours, figures.peer].map((side) => format(PERCENT, side?.generatorCpu)).join(" / "),
};

export function formatTable(results) {
  return markdownTable(COLUMNS, results);
}

/** A Markdown table that also reads well in a terminal. `cellsByTitle` has a function of a row for each column. */
export function markdownTable(cellsByTitle, rows) {
  const columns = Object.entries(cellsByTitle).map(([title, cellOf]) => {
    const cells = rows.map(cellOf);
    const width = Math.max(title.length, ...cells.map((cell) => cell.length));
    return [title, "-".repeat(width), ...cells].map((cell) => cell.padEnd(width));
  });
  const lines = columns[0].map((_, line) => columns.map((column) => column[line]).join(" | "));
  return lines.map((line) => `| ${line} |`).join("\n");
}
