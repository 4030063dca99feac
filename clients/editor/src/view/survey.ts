// Finds out from the server what kind of world a document is, and where to look first.
import { Vector3 } from "three";
import type { Box, ChunkKey, Hit, Info, Layer, VoxelDocument } from "voxsync";
import { CHUNK_CELLS } from "./jobs.js";
import { boxAround, centreOf, intoWorld, sizeOf, vectorOf } from "./space.js";

export interface Survey {
  /** The height of the grid. */
  floor: number;
  /** All voxels, if they are few and close enough to be shown at once. */
  model?: Box;
  /** Else a place on the ground, unless the document is empty. */
  spot?: Vector3;
}

const MAX_MODEL_WIDTH = 560;
const MAX_MODEL_VOXELS = 3e6;
/** What was built on the grid, or sunk a little into it, leaves it at 0. */
const NEAR_FLOOR = 8;
/** Of each generator, at its origin. */
const GROUND_LEVELS = { classic: 38, flat: 4 };

export const terrainOf = (layers: Layer[]) => layers.find(({ visible, generator }) => visible && generator);

async function groundAt(doc: VoxelDocument, { x, z }: Vector3, { min, max }: Box): Promise<Vector3 | undefined> {
  const ray = { origin: intoWorld(new Vector3(x, max.y, z)), direction: { x: 0, y: -1, z: 0 }, any: true };
  const hit = await doc.request<Hit | null>("raycast", { ...ray, maxDistance: max.y - min.y });
  return hit ? vectorOf(hit.position).addScalar(0.5) : undefined;
}

/** The middle of a world's bounds may be empty, but that of one of its chunks is near something. */
async function findSpot(doc: VoxelDocument, bounds: Box): Promise<Vector3> {
  const middle = await groundAt(doc, centreOf(bounds), bounds);
  if (middle) return middle;
  const { chunks } = await doc.request<{ chunks: [...ChunkKey, unknown][] }>("chunks");
  const centres = chunks.map(([x, y, z]) => new Vector3(x, y, z).addScalar(0.5).multiplyScalar(CHUNK_CELLS));
  const mean = centres.reduce((sum, centre) => sum.addScaledVector(centre, 1 / centres.length), new Vector3());
  const [nearest = mean] = centres.sort((a, b) => a.distanceToSquared(mean) - b.distanceToSquared(mean));
  return (await groundAt(doc, nearest, bounds)) ?? nearest;
}

export async function survey(doc: VoxelDocument): Promise<Survey> {
  const terrain = terrainOf(doc.layers());
  if (terrain?.generator) {
    const spot = new Vector3(0, GROUND_LEVELS[terrain.generator.name], 0).add(terrain.position);
    return { floor: terrain.position.y, spot };
  }
  const layers = (await doc.request<Info>("info")).layers.filter(({ visible }) => visible);
  const boxes = layers.flatMap(({ worldBounds }) => worldBounds ?? []);
  if (boxes.length === 0) return { floor: 0 };
  const bounds = boxAround(boxes);
  const floor = Math.abs(bounds.min.y) <= NEAR_FLOOR ? 0 : bounds.min.y;
  const voxels = layers.reduce((sum, { voxelCount }) => sum + voxelCount, 0);
  const isModel = sizeOf(bounds).length() <= MAX_MODEL_WIDTH && voxels <= MAX_MODEL_VOXELS;
  return isModel ? { floor, model: bounds } : { floor, spot: await findSpot(doc, bounds) };
}
