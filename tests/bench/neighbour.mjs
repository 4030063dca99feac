// The row `neighbour`: the latency of edits while the server has heavy work to do beside them.
import { expectEqual, timed } from "./checks.mjs";
import { withScratchFolder } from "./processes.mjs";
import { formatCount } from "./report.mjs";
import { servers } from "./servers.mjs";
import { atMostAbove } from "./targets.mjs";
import { expectVoxels, exportTerrain, importTerrain, TERRAIN, terrainBatches } from "./terrain.mjs";
import { generateLoad } from "./trials.mjs";

const EDITS = { protocol: "voxsync", peers: 2, window: 1024, intervalUs: 1000, sharesCore: true, warmUpMs: 500 };
// A round is slower beside the edits than alone, and the measured time must still span a whole one.
const ROUNDS_MEASURED = 1.5;

async function importAndTransform({ server, batches }, round) {
  const doc = server.document(`neighbour-${round}`);
  await doc.call("create");
  const { voxels, revision } = await importTerrain(doc, batches);
  const turned = await doc.submit({ action: "layer-transformed", layerId: TERRAIN, metadata: { rotation: 1 } });
  expectEqual("the revision of the transform", turned.revision, revision + 1);
  await expectVoxels(doc, voxels);
}

async function saveAndRead({ server, terrain }) {
  const { revision: latest } = await server.call("checkpoint");
  await exportTerrain(server, terrain);
  const revision = Math.ceil((terrain.revision + latest) / 2);
  const countThen = async (layerId) => (await server.call("count", { revision, layerId })).total;
  expectEqual("the terrain in the past", await countThen(TERRAIN), terrain.voxels);
  expectEqual("the edits in the past", await countThen("ground"), revision - terrain.revision);
}

/** Repeats `chore` from before the first edit until after the last. */
async function editBeside(chore, scene, measureMs) {
  const [roundMs] = await timed(() => chore(scene, 0));
  let isEditing = true;
  let rounds = 0;
  const repeat = async () => {
    while (isEditing) await chore(scene, ++rounds);
  };
  const plan = { ...EDITS, measureMs: Math.ceil(Math.max(measureMs, ROUNDS_MEASURED * roundMs)) };
  const editing = generateLoad(scene.server, plan).finally(() => (isEditing = false));
  const [figures] = await Promise.all([editing, repeat()]);
  return { ...figures, roundMs, rounds };
}

function editsTrial(label, batches, chore) {
  const run = ({ measureMs }) =>
    withScratchFolder(async (folder) => {
      const server = await servers.voxsync(folder, {});
      try {
        const scene = { server, batches, terrain: await importTerrain(server, batches) };
        return await (chore ? editBeside(chore, scene, measureMs) : generateLoad(server, { ...EDITS, measureMs }));
      } finally {
        await server.stop();
      }
    });
  return { label, run };
}

export async function* neighbour(measure, { quick }) {
  const size = quick ? 1e7 : 1e8;
  const batches = [...terrainBatches(size)];
  const alone = editsTrial("the same edits alone", batches);
  const disturbed = [
    editsTrial(`beside an import and transform of ${formatCount(size)} voxels`, batches, importAndTransform),
    editsTrial("while checkpointed, exported and read in the past", batches, saveAndRead),
  ];
  const [peer, ...results] = await measure([alone, ...disturbed], [], { runs: 1 });
  for (const [index, ours] of results.entries()) {
    const work = disturbed[index].label;
    yield { work, against: alone.label, figure: "p99Ms", unit: "p99 ms", target: atMostAbove(10), ours, peer };
  }
}
