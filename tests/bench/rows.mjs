// What the benchmark measures. A row is a function that gets `measure` (measure.mjs) and `{quick}`,
// and yields comparisons (report.mjs).
import { bigWorld } from "./big-world.mjs";
import { history } from "./history.mjs";
import { importRow } from "./import.mjs";
import { neighbour } from "./neighbour.mjs";
import { fill, join, joinStorm } from "./replica-rows.mjs";
import { NUMBER } from "./report.mjs";
import { atLeastTimes, atMost, atMostOneIn, atMostTimes } from "./targets.mjs";
import { diskSyncTrial, loadTrial } from "./trials.mjs";

// Each peer has the settings under which it did best on that kind of work.
const VOXSYNC = { name: "voxsync", protocol: "voxsync" };
const VOXSYNC_SLOW_DISK = { ...VOXSYNC, name: "voxsync on a slow disk", settings: { syncDelayUs: 2000 } };
const NATS = { name: "NATS core", protocol: "nats", settings: { GOGC: "400" } };
const HOCUSPOCUS = { name: "Hocuspocus", protocol: "hocuspocus", settings: { flushMaxBytes: 2048 } };
const HOCUSPOCUS_UNBATCHED = { ...HOCUSPOCUS, settings: { flushDelay: false } };

const FLOODS = [
  { name: "distinct cells", plan: { peers: 16, window: 64 } },
  { name: "contended cells", plan: { peers: 16, window: 64, contended: true } },
];

/** Compares one figure of each flood with that of each `[peer, target]` in `rivals`. */
async function* compareFloods(measure, { server, rivals, figure, unit }) {
  for (const work of FLOODS) {
    const peerTrials = rivals.map(([peer]) => loadTrial(peer, work));
    const [ours, ...peers] = await measure([loadTrial(server, work)], peerTrials);
    for (const [index, [peer, target]] of rivals.entries()) {
      yield { work: work.name, against: peer.name, figure, unit, target, ours, peer: peers[index] };
    }
  }
}

function edits(measure) {
  const rivals = [
    [NATS, atLeastTimes(2)],
    [HOCUSPOCUS, atLeastTimes(30)],
  ];
  return compareFloods(measure, { server: VOXSYNC, rivals, figure: "editsPerSecond", unit: "edits/s" });
}

function editsOnSlowDisk(measure) {
  const rivals = [[HOCUSPOCUS, atLeastTimes(8)]];
  return compareFloods(measure, { server: VOXSYNC_SLOW_DISK, rivals, figure: "editsPerSecond", unit: "edits/s" });
}

function wire(measure) {
  const rivals = [[HOCUSPOCUS, atMost(20)]];
  return compareFloods(measure, { server: VOXSYNC, rivals, figure: "bytesPerDelivery", unit: "bytes" });
}

async function* latency(measure) {
  // Far enough apart that an edit is normally through before the next is due, whatever the disk.
  const probe = await diskSyncTrial(0, 50).run();
  const intervalUs = Math.max(1000, Math.ceil(4 * probe.syncMs * 1000));
  const work = { name: "one edit at a time", plan: { peers: 2, window: 1, intervalUs } };
  const [ours, { syncMs }, peer] = await measure(
    [loadTrial(VOXSYNC, work), diskSyncTrial(intervalUs, 300)],
    [loadTrial(HOCUSPOCUS_UNBATCHED, work)],
  );
  yield {
    work: work.name,
    against: HOCUSPOCUS.name,
    figure: "p50LessSyncMs",
    unit: "ms",
    target: atMostTimes(1),
    ours: { ...ours, syncMs, p50LessSyncMs: ours.p50Ms - syncMs },
    peer: peer && { ...peer, p50LessSyncMs: peer.p50Ms },
  };
}

async function* fanOut(measure) {
  const crowd = (rate) => ({
    name: `500 peers, ${NUMBER.format(rate)} edits a second`,
    plan: { peers: 500, window: 64, intervalUs: 1e6 / rate },
  });
  const [usual, tenfold] = [crowd(1000), crowd(10_000)];
  // Which of these is better for a crowd depends on the machine.
  const peerTrials = [0, 3].map((flushDelay) =>
    loadTrial({ ...HOCUSPOCUS, name: `Hocuspocus with flushDelay ${flushDelay}`, settings: { flushDelay } }, usual),
  );
  const [ours, oursTenfold, ...peers] = await measure(
    [loadTrial(VOXSYNC, usual), loadTrial(VOXSYNC, tenfold)],
    peerTrials,
  );
  const [peer] = peers.sort((a, b) => a.p99Ms - b.p99Ms);
  const line = { against: HOCUSPOCUS.name, figure: "p99Ms", unit: "ms", peer };
  yield { ...line, work: usual.name, target: atMostOneIn(2), ours };
  yield { ...line, work: "voxsync at ten times the rate", target: atMostTimes(1), ours: oursTenfold };
}

export const rows = {
  edits,
  "edits-slow-disk": editsOnSlowDisk,
  wire,
  latency,
  "fan-out": fanOut,
  join,
  "join-storm": joinStorm,
  fill,
  "big-world": bigWorld,
  neighbour,
  history,
  import: importRow,
};
