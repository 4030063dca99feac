// A method for each command of docs/commands.md. They only spell it: the replica checks and applies it.
import { expect, expectObject, isCell, isWord } from "./checks.js";
import type {
  Block, Blockset, Box, Cells, ChunkKey, Command, Group, LayerFields, Point, Protection, TemplateDefinition,
  TemplateFields, Turn,
  VoxelEntry, VoxelObject,
} from "./model.js";

export interface Applied {
  /** The document was at this revision once it had the edit. */
  revision: number;
  /** How much an undo has spared, because others have changed it since. */
  leftAlone: number;
}

/** Resolves once the edit is on the server's disk, and rejects with a VoxsyncError. */
export type Edit = Promise<Applied>;

export interface Submitter {
  submit(command: Command, group: string): Edit;
  transaction(work: () => unknown, group: string): Edit;
}

export interface NewLayer extends Partial<LayerFields> { rank?: string }

export interface Fill extends Box {
  /** 0 clears. */
  blockId: number;
  transform?: number;
  /** The block ids that may be replaced; 0 is air. */
  only?: number[];
  shape?: "box" | "ellipsoid" | "cylinder";
  hollow?: boolean;
}

export interface Copy extends Box { to: Point; targetLayerId?: string; transform?: number; move?: boolean }

export interface Capture extends Partial<Box> { templateId: string; name?: string; pivot?: Point }

export interface Placement { templateId: string; position: Point; transform?: number; overwrite?: boolean }

/** A voxel from a read has one, and the server would pass over it. */
function expectNoTransform(entry: VoxelEntry): void {
  expect(!entry?.transform, "transform", "rotation and flips instead; patchVoxels takes a transform");
}

/** Of all typed arrays, this one would travel as bytes. */
const numbers = (list: ArrayLike<number>) => (list instanceof Uint8Array ? Int32Array.from(list) : list);

export class Edits {
  readonly #submitter: Submitter;
  readonly #group: string;

  /** @internal */
  constructor(submitter: Submitter, group: string) {
    this.#submitter = submitter;
    this.#group = group;
  }

  /** Applies commands wholly or not at all, as one undo step. */
  submit(commands: Command[]): Edit {
    expect(Array.isArray(commands), "commands", "an array");
    return this.transaction(() => commands.forEach((command) => void this.#send(command)));
  }

  /** Makes one submit of all edits that `work` makes before it returns. If it throws, none is made. */
  transaction(work: (edits: this) => unknown): Edit {
    // An async one would make the edits after its first `await` all the same.
    const kind = Object.prototype.toString.call(work);
    expect(kind === "[object Function]", "transaction", "a function, which must not be async");
    return this.#submitter.transaction(() => work(this), this.#group);
  }

  /** Its name is its id unless given. */
  addLayer(layerId: string, fields: NewLayer = {}): Edit {
    const { name = layerId, rank, ...options } = expectObject(fields, "fields");
    return this.#onLayer("added", layerId, { name, rank, options });
  }

  removeLayer(layerId: string): Edit {
    return this.#onLayer("removed", layerId);
  }

  updateLayer(layerId: string, options: Partial<LayerFields>): Edit {
    return this.#onLayer("updated", layerId, { options });
  }

  /** Moves it in the stack. */
  moveLayer(layerId: string, rank: string): Edit {
    return this.#onLayer("layer-moved", layerId, { rank });
  }

  cloneLayer(layerId: string, cloneId: string, fields: NewLayer = {}): Edit {
    const { rank, ...options } = expectObject(fields, "fields");
    return this.#onLayer("cloned", layerId, { cloneId, rank, options });
  }

  mergeLayer(layerId: string, targetLayerId: string): Edit {
    return this.#onLayer("merged", layerId, { targetLayerId });
  }

  /** Moves its origin, and the content with it. */
  setLayerPosition(layerId: string, position: Point): Edit {
    return this.#onLayer("position-updated", layerId, { position });
  }

  translateLayer(layerId: string, delta: Point): Edit {
    return this.#onLayer("position-updated", layerId, { delta });
  }

  /** Moves its origin, and leaves the content where it is in the world. */
  rebaseLayer(layerId: string, position: Point): Edit {
    return this.#onLayer("position-rebased", layerId, { position });
  }

  /** Turns and mirrors its content about the centre. */
  transformLayer(layerId: string, turn: Turn): Edit {
    return this.#onLayer("layer-transformed", layerId, turn);
  }

  setVoxel(layerId: string, entry: VoxelEntry): Edit {
    const { position, blockId, rotation, flipX, flipY, flipZ, merge } = expectObject(entry, "voxel");
    expectNoTransform(entry);
    // The array is a fifth of the bytes and of the work. In it, block 0 would remove, and no error names a field.
    const isPlain = isCell(position) && isWord(blockId) && blockId > 0 && (rotation ?? 0) === 0
      && !(flipX || flipY || flipZ || merge);
    if (isPlain) return this.#send([layerId, position.x, position.y, position.z, blockId, 0]);
    return this.#onLayer("voxel-set", layerId, entry);
  }

  removeVoxel(layerId: string, entry: { position: Point }): Edit {
    return this.#onLayer("voxel-removed", layerId, entry);
  }

  setVoxels(layerId: string, entries: VoxelEntry[]): Edit {
    if (Array.isArray(entries)) entries.forEach(expectNoTransform);
    return this.#onLayer("voxels-set", layerId, { entries });
  }

  removeVoxels(layerId: string, entries: { position: Point }[]): Edit {
    return this.#onLayer("voxels-removed", layerId, { entries });
  }

  /** Takes what `read` gives. Block 0 removes. */
  patchVoxels(layerId: string, patch: Cells): Edit {
    const { cells, partners } = expectObject(patch, "patch");
    return this.#onLayer("voxels-patched", layerId, { cells: numbers(cells), partners: partners && numbers(partners) });
  }

  fill(layerId: string, fill: Fill): Edit {
    return this.#onLayer("box-filled", layerId, fill);
  }

  copy(layerId: string, copy: Copy): Edit {
    return this.#onLayer("box-copied", layerId, copy);
  }

  /** Each has its bytes as in docs/chunks.md, or null to remove it. */
  replaceChunks(layerId: string, chunks: [...key: ChunkKey, bytes: Uint8Array | null][]): Edit {
    return this.#onLayer("chunks-replaced", layerId, { chunks });
  }

  addObjectLayer(layerName: string, options: { visible?: boolean } = {}): Edit {
    return this.#onObjects("object-layer-added", layerName, options);
  }

  updateObjectLayer(layerName: string, patch: { visible?: boolean }): Edit {
    return this.#onObjects("object-layer-updated", layerName, { patch });
  }

  removeObjectLayer(layerName: string): Edit {
    return this.#onObjects("object-layer-removed", layerName);
  }

  addObject(layerName: string, object: VoxelObject): Edit {
    return this.#onObjects("object-added", layerName, { object });
  }

  updateObject(layerName: string, objectId: string, patch: Partial<Omit<VoxelObject, "id">>): Edit {
    return this.#onObjects("object-updated", layerName, { objectId, patch });
  }

  moveObject(fromLayerName: string, objectId: string, toLayerName: string): Edit {
    return this.#onObjects("object-moved", fromLayerName, { objectId, fromLayerName, toLayerName });
  }

  removeObject(layerName: string, objectId: string): Edit {
    return this.#onObjects("object-removed", layerName, { objectId });
  }

  defineTemplate(template: TemplateDefinition): Edit {
    return this.#send({ action: "template-defined", template });
  }

  updateTemplate(templateId: string, patch: Partial<TemplateFields>): Edit {
    return this.#send({ action: "template-updated", templateId, patch });
  }

  removeTemplate(templateId: string): Edit {
    return this.#send({ action: "template-removed", templateId });
  }

  /** Its name is its id unless given. */
  captureTemplate(layerId: string, capture: Capture): Edit {
    const { templateId, name } = expectObject(capture, "capture");
    return this.#onLayer("template-captured", layerId, { ...capture, name: name ?? templateId });
  }

  placeTemplate(layerId: string, placement: Placement): Edit {
    return this.#onLayer("template-placed", layerId, placement);
  }

  defineBlock(block: Block): Edit {
    return this.#send({ action: "block-defined", block });
  }

  moveBlock(blockId: number, toIndex: number): Edit {
    return this.#send({ action: "block-moved", blockId, toIndex });
  }

  removeBlock(blockId: number): Edit {
    return this.#send({ action: "block-removed", blockId });
  }

  addBlockset(blockset: Blockset): Edit {
    return this.#send({ action: "blockset-added", blockset });
  }

  removeBlockset(blocksetId: string): Edit {
    return this.#send({ action: "blockset-removed", blocksetId });
  }

  defineMaterialGroup(group: Group): Edit {
    return this.#send({ action: "material-group-defined", group });
  }

  removeMaterialGroup(groupId: string): Edit {
    return this.#send({ action: "material-group-removed", groupId });
  }

  defineBlendGroup(group: Group): Edit {
    return this.#send({ action: "blend-group-defined", group });
  }

  removeBlendGroup(groupId: string): Edit {
    return this.#send({ action: "blend-group-removed", groupId });
  }

  defineProtection(protection: Protection): Edit {
    return this.#send({ action: "protection-defined", protection });
  }

  removeProtection(protectionId: string): Edit {
    return this.#send({ action: "protection-removed", protectionId });
  }

  /** Reverts this client's latest step. The server works that out, so it shows when it resolves. */
  undo(): Edit {
    return this.#send({ action: "undo" });
  }

  redo(): Edit {
    return this.#send({ action: "redo" });
  }

  #onLayer(action: string, layerId: string, metadata?: object): Edit {
    return this.#send({ action, layerId, metadata });
  }

  #onObjects(action: string, layerName: string, metadata?: object): Edit {
    return this.#send({ action, layerName, metadata });
  }

  #send(command: Command): Edit {
    return this.#submitter.submit(command, this.#group);
  }
}
