// The row `big-world`: what should not depend on a world's size, in a large one and in a hundredth of it.
import { expectEqual, timed } from "./checks.mjs";
import { withDaemon } from "./daemon.mjs";
import { medianOfEachFigure } from "./median.mjs";
import { withScratchFolder } from "./processes.mjs";
import { formatCount } from "./report.mjs";
import { atMost, atMostTimes } from "./targets.mjs";
import { exportTerrain, importTerrain, TERRAIN, terrainBatches } from "./terrain.mjs";

const RESTARTS = 9;
const NEW_BLOCK = 100;

async function build(daemon, size) {
  const doc = daemon.document("world");
  await doc.call("create");
  const [ms, terrain] = await timed(() => importTerrain(doc, terrainBatches(size)));
  return { terrain, importing: { importMs: ms, importPeakMiB: daemon.peakMiB() } };
}

/** The edits replace rock, each in a chunk of its own, so the number of voxels stays. */
async function timeFirstCalls(daemon, terrain, round) {
  const doc = daemon.document("world");
  const edit = (y) => doc.submit([TERRAIN, 16 * round, y, 16 * round, NEW_BLOCK, 0]);
  const [openMs, { revision, layers }] = await timed(() => doc.call("info"));
  const [editMs, edited] = await timed(() => edit(0));
  const writtenBefore = daemon.writtenKiB();
  const [checkpointMs, saved] = await timed(() => doc.call("checkpoint"));
  const checkpointKiB = daemon.writtenKiB() - writtenBefore;
  await edit(16);
  const [snapshotMs, snapshot] = await timed(() => doc.call("snapshot.create", { name: `round-${round}` }));
  expectEqual("voxels after a restart", layers[0].voxelCount, terrain.voxels);
  expectEqual(
    "the revisions of the opening, edit, checkpoint and snapshot",
    [revision, edited.revision, saved.revision, snapshot.revision],
    [0, 1, 1, 2].map((edits) => terrain.revision + 2 * round + edits),
  );
  return { openMs, editMs, checkpointMs, checkpointKiB, snapshotMs };
}

async function readAll(daemon, terrain) {
  const doc = daemon.document("world");
  const [countMs, { total }] = await timed(() => doc.call("count"));
  expectEqual("counted voxels", total, terrain.voxels);
  const [exportMs] = await timed(() => exportTerrain(doc, terrain));
  let received = 0;
  const [joinMs, peer] = await timed(() => doc.join({}, ({ chunks }) => (received += chunks?.length ?? 0)));
  peer.close();
  expectEqual("chunks of a join", received, terrain.chunks);
  return { countMs, exportMs, joinMs, peakMiB: daemon.peakMiB() };
}

function worldTrial(size) {
  const run = () =>
    withScratchFolder(async (folder) => {
      const { terrain, importing } = await withDaemon(folder, (daemon) => build(daemon, size));
      const rounds = [];
      for (let round = 0; round < RESTARTS; round++) {
        rounds.push(await withDaemon(folder, (daemon) => timeFirstCalls(daemon, terrain, round)));
      }
      const reading = await withDaemon(folder, (daemon) => readAll(daemon, terrain));
      return { ...medianOfEachFigure(rounds), ...importing, ...reading };
    });
  return { label: `${formatCount(size)} voxels`, run };
}

const LINES = [
  ["opening", "openMs", "ms", atMostTimes(2)],
  ["a first edit", "editMs", "ms", atMostTimes(2)],
  ["a snapshot", "snapshotMs", "ms", atMostTimes(2)],
  ["a one-edit checkpoint", "checkpointMs", "ms", atMostTimes(2)],
  ["written by that checkpoint", "checkpointKiB", "KiB", atMost(256)],
  ["memory to read and join", "peakMiB", "MiB", atMost(256)],
];

export async function* bigWorld(measure, { quick }) {
  const size = quick ? 2e8 : 1e9;
  const [large, small] = [worldTrial(size), worldTrial(size / 100)];
  const [ours, peer] = await measure([large, small], [], { runs: 1 });
  for (const [what, figure, unit, target] of LINES) {
    yield { work: `${large.label}: ${what}`, against: small.label, figure, unit, target, ours, peer };
  }
}
