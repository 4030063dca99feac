// Repeats trials and takes their medians.
import { medianOfEachFigure } from "./median.mjs";
import { formatFigures } from "./report.mjs";

/**
 * Returns `measure(ours, peers)`, which takes two lists of trials and gives the median figures of
 * each, ours first. With `alone` it leaves the peers out. Rows that ask for the same trial share its runs.
 * A row whose trials are long may ask for fewer `runs`.
 */
export function createMeasure({ runs: usualRuns, timing, alone }) {
  const done = new Map();
  return async (ours, peers, { runs = usualRuns } = {}) => {
    const trials = alone ? ours : [...ours, ...peers];
    const fresh = new Map(trials.filter(({ label }) => !done.has(label)).map((trial) => [trial, []]));
    // The trials take turns, so that a busy spell of the machine does not fall on just one of them.
    for (let round = 1; round <= runs; round++) {
      for (const [trial, results] of fresh) {
        results.push(await trial.run(timing));
        console.error(`${trial.label}, run ${round} of ${runs}: ${formatFigures(results.at(-1))}`);
      }
    }
    fresh.forEach((results, { label }) => done.set(label, medianOfEachFigure(results)));
    return trials.map(({ label }) => done.get(label));
  };
}
