// What the parts of the editor share about one open document.
import { batch, computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type {
  Block, Blockset, Box, Change, Edits, Layer, ObjectLayer, Peer, Point, Protection, Role, Template, VoxelDocument,
} from "voxsync";
import { watchAtlases } from "./atlases.js";
import { colorBlock, colorId, isColorBlock } from "./colors.js";
import { newId } from "./ids.js";
import { reportRejections } from "./rejections.js";

/** A state of the document that is shown in place of the live one. */
export interface Past { revision: number; snapshot?: string }

export interface ObjectKey { layerName: string; id: string }

const FIRST_COLOR = colorId("#5a9dff");

export class Session {
  readonly status;
  /** Unknown until the first connection. */
  readonly role = signal<Role | undefined>(undefined);
  /** Whether the lists below have come from the server yet. */
  readonly loaded = signal(false);
  /** This client included. A new array at each join or leave; `doc.on("presence")` tells of cursors. */
  readonly peers = signal<Peer[]>([]);

  /** From the bottom up. Their counts and bounds go stale: `doc.layer(id)` has the present ones. */
  readonly layers = signal<Layer[]>([]);
  readonly objectLayers = signal<ObjectLayer[]>([]);
  readonly templates = signal<Template[]>([]);
  readonly blocks = signal<Block[]>([]);
  readonly blocksets = signal<Blockset[]>([]);
  readonly protections = signal<Protection[]>([]);
  /** The images of the blocksets that have loaded, by id. Their alpha is not premultiplied. */
  readonly atlases;
  readonly blocksById = computed(() => new Map(this.blocks.value.map((block) => [block.id, block])));

  readonly chosenLayerId = signal<string | undefined>(undefined);
  /** The chosen one while it exists, else the top one that is visible. */
  readonly activeLayer = computed(() => {
    const layers = this.layers.value;
    return layers.find(({ id }) => id === this.chosenLayerId.value)
      ?? layers.findLast(({ visible }) => visible) ?? layers.at(-1);
  });

  readonly #chosenBlockId = signal(FIRST_COLOR);
  /** It need not be in the document: a colour is defined when it is first used. */
  readonly activeBlock = computed((): Block => {
    const id = this.#chosenBlockId.value;
    return this.blocksById.value.get(id) ?? colorBlock(id) ?? { id };
  });
  /** The ids of the colours that this client has built with. */
  readonly #usedColors = new Set<number>();

  readonly tool = signal("place");
  readonly selection = signal<Box | null>(null);
  /** The id of the template whose ghost follows the cursor. */
  readonly placing = signal<string | null>(null);
  readonly activeObject = signal<ObjectKey | null>(null);
  readonly past = signal<Past | null>(null);
  /** What the camera looks at. The view writes it. */
  readonly focus = signal<Point>({ x: 0, y: 0, z: 0 });
  /** Each new value asks the view to bring that point into sight. */
  readonly goTo = signal<Point | null>(null);
  /** Each new value asks the view to go to that peer. */
  readonly visit = signal<{ peer: number } | null>(null);
  /** The voxel that the user last picked. The view writes it, and the history says who placed it. */
  readonly picked = signal<Point | null>(null);
  /** Boxes that the view outlines, such as what a rollback would change. */
  readonly highlights = signal<Box[]>([]);

  readonly readOnly = computed(() => !this.loaded.value || this.role.value === "viewer" || this.past.value !== null
    || this.status.value.state === "stopped");

  /** Why the server would not give the document at all. */
  readonly refusal = computed(() =>
    (!this.loaded.value && this.status.value.state === "stopped" ? this.status.value.cause : undefined));

  /** `keepsEdits` says whether the browser has a store for open edits. */
  constructor(readonly doc: VoxelDocument, readonly keepsEdits: boolean) {
    this.status = signal(doc.status);
    doc.on("status", () => this.#takeStatus());
    doc.on("changes", (changes) => this.#takeChanges(changes));
    doc.on("peers", () => (this.peers.value = [...doc.peers.values()]));
    // `targetLayer` may have listed a layer of a transaction that was refused before it showed.
    doc.on("rejected", () => this.#takeLayers());
    reportRejections(doc);
    this.atlases = watchAtlases(doc, this.blocksets, computed(() => this.status.value.state === "online"));
    this.#takeStatus();
  }

  /** Without an id, the document's first. */
  chooseBlock(id = this.blocks.value[0]?.id ?? FIRST_COLOR): void {
    this.#chosenBlockId.value = id;
  }

  /** What a tool builds with. Through `edits`, a stroke, it first adds the layer or the colour if that is missing. */
  brush(edits: Edits): { layerId: string; blockId: number } {
    const block = this.activeBlock.value;
    // Another's definition is repeated once, as they may undo it before these voxels reach the server.
    if (isColorBlock(block) && !(this.#usedColors.has(block.id) && this.blocksById.value.has(block.id))) {
      this.#usedColors.add(block.id);
      void edits.defineBlock(block);
    }
    return { layerId: this.targetLayer(edits), blockId: block.id };
  }

  /** The id of the active layer, which is added through `edits` if the document has none. */
  targetLayer(edits: Edits): string {
    if (this.activeLayer.value) return this.activeLayer.value.id;
    const id = newId();
    void edits.addLayer(id, { name: "Layer" });
    this.#takeLayers();
    return id;
  }

  /** Whether a protection keeps this user from the whole layer. */
  isLocked(id: string): boolean {
    const user = this.doc.identity?.user ?? "";
    return this.role.value !== "admin" && this.protections.value
      .some(({ layerId = id, min, users = [] }) => layerId === id && !min && !users.includes(user));
  }

  /** Edits that the browser cannot keep hold the client open until the server has them, or the tab is closed. */
  async close(): Promise<void> {
    const { doc } = this;
    const warn = (event: Event) => event.preventDefault();
    if (!this.keepsEdits || doc.status.storageError) {
      addEventListener("beforeunload", warn);
      await doc.settled().catch(() => undefined);
      removeEventListener("beforeunload", warn);
    }
    await doc.close();
  }

  #takeLayers(): void {
    this.layers.value = this.doc.layers();
    // Or else a layer that another user adds would take its place.
    this.chosenLayerId.value = this.activeLayer.value?.id;
  }

  #takeStatus(): void {
    const { status, identity } = this.doc;
    batch(() => {
      this.status.value = status;
      this.role.value = identity?.role;
      if (this.loaded.value || status.state !== "online") return;
      this.loaded.value = true;
      this.chooseBlock();
    });
  }

  /** Most changes are of voxels alone, and must cost nothing here. */
  #takeChanges(changes: Change[]): void {
    const lists = new Set(changes.map(({ list }) => list));
    const hasLayers = changes.some(({ layerId, change, fields }) => layerId && (fields || change !== "changed"));
    const hasObjects = changes.some(({ layerName }) => layerName);
    const hasTemplates = changes.some(({ templateId }) => templateId);
    batch(() => {
      if (hasLayers) this.#takeLayers();
      if (!(hasObjects || hasTemplates || changes.some(({ list }) => list))) return;
      const info = this.doc.info();
      if (hasObjects) this.objectLayers.value = info.objectLayers;
      if (hasTemplates) this.templates.value = info.templates;
      if (lists.has("blocks")) this.blocks.value = info.blocks;
      if (lists.has("blocksets")) this.blocksets.value = info.blocksets;
      if (lists.has("protections")) this.protections.value = info.protections;
      if (!this.templates.value.some(({ id }) => id === this.placing.value)) this.placing.value = null;
    });
  }
}

export const SessionContext = createContext<Session | null>(null);

/** For components inside the editor. */
export const useSession = () => useContext(SessionContext)!;
