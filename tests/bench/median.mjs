export function median(values) {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

export function medianOfEachFigure(runs) {
  const names = Object.keys(runs[0]);
  return Object.fromEntries(names.map((name) => [name, median(runs.map((run) => run[name]))]));
}
