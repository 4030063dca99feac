// Times the heavy commands through the daemon, from the request until their chunks are in the region files.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "./processes.mjs";
import { servers } from "./servers.mjs";

const on = (layerId, action, metadata) => ({ action, layerId, metadata });
const keeps = (before, after) => after === before;

/** Each works on what the last has left. */
const STEPS = [
  { command: on("ground", "layer-transformed", { rotation: 1, flipY: true }), isRight: keeps },
  { command: on("ground", "position-rebased", { position: { x: 5, y: 3, z: 7 } }), isRight: keeps },
  {
    setup: [
      on("ground", "cloned", { cloneId: "copy" }),
      on("copy", "position-updated", { delta: { x: 2, y: 1, z: 3 } }),
    ],
    command: on("copy", "merged", { targetLayerId: "ground" }),
    isRight: (before, after) => after > before && after < 2 * before,
  },
];

async function timeStep({ call, holds }, command, send, isRight) {
  const read = async () => ({ ...(await holds()), ...(await call("digest")) });
  const before = await read();
  const start = performance.now();
  await send();
  const { revision } = await call("checkpoint");
  const ns = Math.round((performance.now() - start) * 1e6);
  const after = await read();
  if (revision !== after.revision || after.digest === before.digest || !isRight(before.cells, after.cells)) {
    throw new Error(`${command} led from ${JSON.stringify(before)} to ${JSON.stringify(after)}`);
  }
  return { command, writesVoxels: true, voxels: before.cells || after.cells, ns, durable: true };
}

async function timeSteps(server, bodies) {
  const submit = (commands) => server.call("submit", { commands });
  const load = async () => {
    for (const body of bodies) await server.post("submit", body);
  };
  const timings = [await timeStep(server, "chunks-replaced", load, (before, after) => after > before)];
  for (const { setup, command, isRight } of STEPS) {
    if (setup) await submit(setup);
    timings.push(await timeStep(server, command.action, () => submit([command]), isRight));
  }
  return timings;
}

/** `bodiesFolder` has the requests that load a scene. */
export function timeUntilDurable(bodiesFolder) {
  const names = readdirSync(bodiesFolder).sort((a, b) => parseInt(a) - parseInt(b));
  const bodies = names.map((name) => readFileSync(join(bodiesFolder, name)));
  return withScratchFolder(async (folder) => {
    const server = await servers.voxsync(folder, {});
    try {
      return await timeSteps(server, bodies);
    } finally {
      await server.stop();
    }
  });
}
