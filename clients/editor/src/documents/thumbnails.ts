// Small pictures of documents. The server draws them, one at a time, and IndexedDB keeps them.
import { type UseStore, createStore, del, get, keys, set } from "idb-keyval";
import type { Box, ChunkKey, Count, Info, Point } from "voxsync";
import { call } from "../account/api.js";
import { AXES, boxAround, centreOf, pointOf, sizeOf } from "../view/space.js";
import { exportFile } from "./files.js";

const SIZE = { width: 560, height: 360 };
/** A world with more is shown by a part, of this size. So no picture costs more than four million cells. */
const WHOLE = { voxels: 4e6, edge: 512 };
const PART: Point = { x: 112, y: 256, z: 112 };
/** Below this, a classic landscape is mostly stone. */
const LANDSCAPE_FLOOR = 16;

/** Without an image, the document had nothing to show. */
export interface Thumbnail { revision: number; time: number; image?: Blob }

let store: UseStore | undefined;

/** Pictures are only slower where a browser keeps nothing. */
async function withStore<Result>(use: (opened: UseStore) => Promise<Result>): Promise<Result | undefined> {
  try {
    return await use(store ??= createStore("voxsync-thumbnails", "thumbnails"));
  } catch {
    return undefined;
  }
}

export const keptThumbnail = (name: string) => withStore((opened) => get<Thumbnail>(name, opened));

/** All but those that `stay`, as a new document may take a name again. */
export const forgetThumbnails = (stay: string[] = []) => withStore(async (opened) =>
  Promise.all((await keys<string>(opened)).filter((name) => !stay.includes(name)).map((name) => del(name, opened))));

const partAround = (center: Point, { min, max }: Box): Box => ({
  min: pointOf((axis) => Math.max(min[axis], center[axis] - PART[axis] / 2)),
  max: pointOf((axis) => Math.min(max[axis], center[axis] + PART[axis] / 2)),
});

async function chooseBox(name: string, signal: AbortSignal): Promise<Box | undefined> {
  const layers = (await call<Info>(name, "info", {}, signal)).layers.filter((one) => one.visible && one.worldBounds);
  if (layers.length === 0) return undefined;
  const bounds = boxAround(layers.map(({ worldBounds }) => worldBounds!));
  const land = layers.find(({ generator }) => generator);
  const voxels = layers.reduce((sum, { voxelCount }) => sum + voxelCount, 0);
  const edge = Math.max(...sizeOf(bounds));
  if (!land && voxels <= WHOLE.voxels && edge <= WHOLE.edge) return bounds;
  if (land?.generator?.name === "classic") bounds.min.y = land.position.y + LANDSCAPE_FLOOR;

  const middle = partAround(land?.position ?? centreOf(bounds).floor(), bounds);
  const isBox = AXES.every((axis) => middle.min[axis] < middle.max[axis]);
  if (isBox && (await call<Count>(name, "count", middle, signal)).total > 0) return middle;
  const { id, position, worldBounds } = layers.reduce((most, one) => (one.voxelCount > most.voxelCount ? one : most));
  const [[x, y, z]] = (await call<{ chunks: ChunkKey[] }>(name, "chunks", { layerId: id }, signal)).chunks;
  return partAround(pointOf((axis) => position[axis] + 16 * { x, y, z }[axis] + 8), worldBounds!);
}

async function shrink(picture: Blob): Promise<Blob | undefined> {
  const bitmap = await createImageBitmap(picture);
  const scale = Math.min(SIZE.width / bitmap.width, SIZE.height / bitmap.height, 1);
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = Object.assign(canvas.getContext("2d")!, { imageSmoothingQuality: "high" });
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas.convertToBlob({ type: "image/webp" });
}

let lastInLine: Promise<unknown> = Promise.resolve();

export function drawThumbnail(name: string, revision: number, signal: AbortSignal): Promise<Thumbnail> {
  const drawing = lastInLine.then(async () => {
    const box = await chooseBox(name, signal);
    const image = box && await shrink(await exportFile(name, { format: "png", box }, { signal }));
    const thumbnail = { revision, time: Date.now(), image };
    signal.throwIfAborted();
    await withStore((opened) => set(name, thumbnail, opened));
    return thumbnail;
  });
  lastInLine = drawing.catch(() => undefined);
  return drawing;
}
