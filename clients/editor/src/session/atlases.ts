// The images of a document's blocksets.
import { type ReadonlySignal, signal } from "@preact/signals";
import { type Blockset, type VoxelDocument, VoxsyncError } from "voxsync";
import { messageOf, toast } from "../ui/index.js";

export const DEFAULT_TILE_SIZE = 16;
const LONGEST_SIDE = 8192;

/** A tile is in the blockset that it names, or else in that of its block's slot. */
export const findBlockset = (blocksets: Blockset[], id: string | null | undefined, slot: number) =>
  blocksets.find((blockset) => (id ? blockset.id === id : blockset.slot === slot));

/** A small file can hold a vast image, so its size is checked before its pixels are decoded. */
export async function decodeImage(source: Blob | string): Promise<ImageBitmap> {
  const image = new Image();
  try {
    await new Promise((resolve, reject) => {
      image.onload = resolve;
      image.onerror = () => reject(new Error("it is no image that this browser can read"));
      image.src = typeof source === "string" ? source : URL.createObjectURL(source);
    });
    if (Math.max(image.width, image.height) > LONGEST_SIDE) {
      throw new Error(`it has ${image.width} × ${image.height} pixels, and a side may have ${LONGEST_SIDE}`);
    }
    return await createImageBitmap(image, { premultiplyAlpha: "none" });
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/** Nothing is loaded from other hosts, so a `src` counts only if it holds the image itself. */
const sourceOf = ({ asset, src }: Blockset) => asset ?? (src?.startsWith("data:image/") ? src : undefined);

/** Gives a signal of the images by blockset id. Each is missing until it has loaded. */
export function watchAtlases(
  doc: VoxelDocument, blocksets: ReadonlySignal<Blockset[]>, online: ReadonlySignal<boolean>,
) {
  const atlases = signal<ReadonlyMap<string, ImageBitmap>>(new Map());
  const bySource = new Map<string, ImageBitmap | undefined>();

  function publish(): void {
    atlases.value = new Map(blocksets.peek().flatMap((blockset) => {
      const image = bySource.get(sourceOf(blockset) ?? "");
      return image ? [[blockset.id, image]] : [];
    }));
  }

  async function load(blockset: Blockset): Promise<void> {
    const source = sourceOf(blockset);
    if (!source || bySource.has(source)) return;
    bySource.set(source, undefined);
    try {
      bySource.set(source, await decodeImage(blockset.asset ? await doc.fetchAsset(source) : source));
      publish();
    } catch (error) {
      if (error instanceof VoxsyncError && error.code === "network") bySource.delete(source);
      else toast(`The atlas “${blockset.id}” cannot be shown: ${messageOf(error)}`, "error");
    }
  }

  const loadAll = () => online.peek() && blocksets.peek().forEach((blockset) => void load(blockset));
  blocksets.subscribe(publish);
  blocksets.subscribe(loadAll);
  online.subscribe(loadAll);
  return atlases;
}
