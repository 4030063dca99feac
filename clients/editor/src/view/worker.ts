// Runs the SDK's mesher on the jobs that the page sends.
import { type Batch, type Chunk, type Mesh, loadMesher } from "voxsync";
import { type Answer, CHUNK_CELLS, type Meshed, type Part, REGION_CHUNKS } from "./jobs.js";

const loading = loadMesher({ greedy: true, occlusion: true });

function partOf(mesh: Mesh, { material, start, count, firstVertex, vertexCount }: Batch, { key }: Chunk): Part {
  const cut = <T extends { subarray(from: number, to: number): T }>(array: T, size: number) =>
    array.subarray(size * firstVertex, size * (firstVertex + vertexCount));
  const [position, normals, occlusion] = [cut(mesh.positions, 3), cut(mesh.normals, 3), cut(mesh.occlusion, 1)];
  const offset = key.map((axis) => (axis & (REGION_CHUNKS - 1)) * CHUNK_CELLS);
  const facing = new Int8Array(4 * vertexCount);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    for (let axis = 0; axis < 3; axis++) {
      position[3 * vertex + axis] += offset[axis];
      facing[4 * vertex + axis] = normals[3 * vertex + axis];
    }
    facing[4 * vertex + 3] = occlusion[vertex] >> 1;
  }
  const indices = mesh.indices.subarray(start, start + count);
  for (let i = 0; i < count; i++) indices[i] -= firstVertex;
  const attributes = { position, uv: cut(mesh.uvs, 2), tile: cut(mesh.tiles, 2), tint: cut(mesh.colors, 4), facing };
  return { material, materialKey: JSON.stringify(material), indices, attributes };
}

async function run(job: Uint8Array): Promise<Meshed[]> {
  const mesher = await loading;
  return mesher.unpack(job).map((chunk) => {
    const mesh = mesher.mesh(chunk);
    return { chunk, parts: mesh?.batches.map((batch) => partOf(mesh, batch, chunk)) ?? [], roofs: mesh?.roofs };
  });
}

onmessage = async ({ data }: MessageEvent<Uint8Array>) => {
  try {
    const meshed = await run(data);
    const buffers = meshed.flatMap(({ parts }) => parts)
      .flatMap(({ indices, attributes }) => [indices.buffer, attributes.facing.buffer]);
    postMessage({ meshed } satisfies Answer, { transfer: [...new Set(buffers)] });
  } catch (error) {
    postMessage({ error: (error as Error).message } satisfies Answer);
  }
};
