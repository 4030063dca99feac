// The rows `join`, `join-storm` and `fill`, which end in a replica that can be read.
import { expectEqual } from "./checks.mjs";
import { medianOfEachFigure } from "./median.mjs";
import { withScratchFolder } from "./processes.mjs";
import { hocuspocus, voxsync } from "./replicated.mjs";
import { atMost, atMostOneIn } from "./targets.mjs";
import { terrainBatches } from "./terrain.mjs";

const TERRAIN_VOXELS = 4e6;
const WARM_UP_JOINS = 30;
const WARM_JOINS = 15;
const STORM_JOINS = 150;
const FILL_SIDE = 128;
const [WARM_UP_FILLS, FILLS] = [10, 21];

function trial(side, work, terrains, use) {
  const run = () =>
    withScratchFolder(async (folder) => {
      await side.store(folder, terrains);
      const server = await side.start(folder);
      try {
        return await use(server);
      } catch (error) {
        throw new Error(`${side.name}: ${error.message}\n${await server.stop()}`, { cause: error });
      } finally {
        await server.stop();
      }
    });
  return { label: `${side.name}, ${work}`, run };
}

function checked({ voxels, ...figures }, replicas, expected) {
  expectEqual("the voxels of each replica", voxels, Array(replicas).fill(expected));
  return figures;
}

/** `use(server, joinTerrain)` gets a server whose code is warm, but which has not opened the terrain. */
function terrainTrial(side, work, use) {
  const terrain = [...terrainBatches(TERRAIN_VOXELS)];
  const voxels = terrain.reduce((sum, batch) => sum + batch.voxels, 0);
  return trial(side, work, { terrain, small: [...terrainBatches(TERRAIN_VOXELS / 100)] }, async (server) => {
    for (let round = 0; round < WARM_UP_JOINS; round++) await server.join("small", 1);
    return use(server, async (count) => {
      const cpuBefore = server.cpuMs();
      const figures = checked(await server.join("terrain", count), count, voxels);
      return { ...figures, serverCpuMs: server.cpuMs() - cpuBefore };
    });
  });
}

const joinTrial = (side) =>
  terrainTrial(side, "join", async (server, joinTerrain) => {
    const cold = await joinTerrain(1);
    const peakMiB = server.peakMiB();
    const warm = [];
    for (let round = 0; round < WARM_JOINS; round++) warm.push(await joinTerrain(1));
    return { coldMs: cold.ms, ...medianOfEachFigure(warm), peakMiB };
  });

const stormTrial = (side) =>
  terrainTrial(side, "join storm", async (server, joinTerrain) => {
    await joinTerrain(1);
    const beforeMiB = server.residentMiB();
    return { ...(await joinTerrain(STORM_JOINS)), growthMiB: server.peakMiB() - beforeMiB };
  });

const fillTrial = (side) =>
  trial(side, "fill", {}, async (server) => {
    const fills = await server.fill(FILL_SIDE, WARM_UP_FILLS + FILLS);
    const { ms, bytes } = medianOfEachFigure(fills.slice(WARM_UP_FILLS).map((one) => checked(one, 1, FILL_SIDE ** 3)));
    return { ms, bytes: bytes / 2 };
  });

const rowOf = (makeTrial, lines) =>
  async function* (measure) {
    const [ours, peer] = await measure([makeTrial(voxsync)], [makeTrial(hocuspocus)]);
    for (const [work, figure, unit, target] of lines) {
      yield { work, against: hocuspocus.name, figure, unit, target, ours, peer };
    }
  };

export const join = rowOf(joinTrial, [
  ["cold", "coldMs", "ms", atMostOneIn(2)],
  ["warm", "ms", "ms", atMostOneIn(2)],
  ["received", "bytes", "bytes", atMostOneIn(15)],
  ["the server's memory", "peakMiB", "MiB", atMostOneIn(5)],
]);

export const joinStorm = rowOf(stormTrial, [
  ["until the last is in", "ms", "ms", atMostOneIn(5)],
  ["growth of the server's memory", "growthMiB", "MiB", atMost(64)],
]);

export const fill = rowOf(fillTrial, [
  ["until the reader has it", "ms", "ms", atMostOneIn(20)],
  ["received by each of the two", "bytes", "bytes", atMost(256)],
]);
