// Reads of the local copy, with the client's own open edits on top. Outside its area all is air.
import { expectObject, expectPoint, isCell } from "./checks.js";
import { type Core, LayerKind } from "./core.js";
import { Edits, type Submitter } from "./edits.js";
import { VoxsyncError } from "./error.js";
import { type Excerpt, Mesher, type MesherOptions } from "./mesher.js";
import type { Box, Cell, Count, Hit, Info, Layer, ObjectLayer, Point, Template } from "./model.js";

/** Without either, a read sees the world: in each cell the highest visible layer that has a voxel. */
export interface Source { layerId?: string; templateId?: string }

export interface CellList { cells: Int32Array; partners: Int32Array }

interface Drafter extends Submitter { showDraft(): void }

interface Page { cells: number[]; partners?: number[]; cursor?: string }

/** The words of `struct found` in wasm/reads.c. */
const enum Found { BlockId, Transform, PartnerId, PartnerTransform, Kind, Id, IdSize }

const CELL_NUMBERS = 5;
const PARTNER_NUMBERS = 3;
/** These take 320 MiB of the module's 2 GiB, which it never gives back. */
const MAX_READ_CELLS = 2 ** 24;
const MAX_COLLIDE_CELLS = 2 ** 20;

const tooMany = (limit: number) => new VoxsyncError("too-large", `the box has more than ${limit} voxels`);

const volumeOf = ({ min, max }: Box) => (max?.x - min?.x) * (max?.y - min?.y) * (max?.z - min?.z);

function joinPages(pages: Page[]): CellList {
  const cells = new Int32Array(pages.reduce((sum, page) => sum + page.cells.length, 0));
  const partners: number[] = [];
  let at = 0;
  for (const page of pages) {
    cells.set(page.cells, at);
    page.partners?.forEach((number, i) => partners.push(i % PARTNER_NUMBERS ? number : number + at / CELL_NUMBERS));
    at += page.cells.length;
  }
  return { cells, partners: Int32Array.from(partners) };
}

/** All of them throw a VoxsyncError if an argument is wrong or names nothing. */
export class Reads extends Edits {
  readonly #bareCore: Core;
  readonly #submits: Drafter;

  /** @internal */
  constructor(core: Core, submits: Drafter) {
    super(submits, "");
    this.#bareCore = core;
    this.#submits = submits;
  }

  /** With the edits of an open transaction. */
  get #core(): Core {
    this.#submits.showDraft();
    return this.#bareCore;
  }

  /** Everything but the voxels. */
  info(): Info {
    return this.#read("info") as Info;
  }

  /** From the bottom up. */
  layers(): Layer[] {
    return this.#core.take(this.#core.exports.layers()) as Layer[];
  }

  layer(layerId: string): Layer {
    return this.#layer(LayerKind.Voxels, layerId) as Layer;
  }

  objectLayer(layerName: string): ObjectLayer {
    return this.#layer(LayerKind.Objects, layerName) as ObjectLayer;
  }

  template(templateId: string): Template {
    return this.#layer(LayerKind.Template, templateId) as Template;
  }

  localToWorld(layerId: string, point: Point): Point {
    const { x, y, z } = expectPoint(point);
    const [dx, dy, dz] = this.#positionOf(layerId);
    return { x: x + dx, y: y + dy, z: z + dz };
  }

  worldToLocal(layerId: string, point: Point): Point {
    const { x, y, z } = expectPoint(point);
    const [dx, dy, dz] = this.#positionOf(layerId);
    return { x: x - dx, y: y - dy, z: z - dz };
  }

  /** Null for an empty layer. */
  localBounds(layerId: string): Box | null {
    return this.layer(layerId).localBounds;
  }

  worldBounds(layerId: string): Box | null {
    return this.layer(layerId).worldBounds;
  }

  /** For an empty layer, its position. */
  worldCenter(layerId: string): Point {
    return this.layer(layerId).worldCenter;
  }

  /** Null for air. */
  getVoxel(position: Point, source?: Source): Cell | null {
    const { exports, values } = this.#core;
    if (source !== undefined) expectObject(source, "source");
    const found = isCell(position) && (source
      ? this.#core.tell((at) => exports.cellAt(position.x, position.y, position.z, at), source)
      : exports.cellAt(position.x, position.y, position.z, 0));
    // The long way says what is wrong.
    if (!found) return this.#read("get", { position, ...source }) as Cell | null;
    const word = (field: Found) => values.word(found, field);
    const [blockId, transform] = [word(Found.BlockId), word(Found.Transform)];
    if (blockId === 0) return null;
    const id = values.text(word(Found.Id), word(Found.IdSize));
    const kind: LayerKind = word(Found.Kind);
    const cell: Cell = kind === LayerKind.Voxels
      ? { blockId, transform, layerId: id }
      : { blockId, transform, templateId: id };
    const partnerId = word(Found.PartnerId);
    if (partnerId) cell.partner = { blockId: partnerId, transform: word(Found.PartnerTransform) };
    return cell;
  }

  /** The voxels in a box, flat as `patchVoxels` takes them, in no particular order. */
  read(box: Box & Source): CellList {
    const { exports, values } = this.#core;
    const isVast = volumeOf(expectObject(box, "box")) > MAX_READ_CELLS;
    if (isVast && this.count(box).total > MAX_READ_CELLS) throw tooMany(MAX_READ_CELLS);
    const listed = this.#core.check(this.#core.tell(exports.cellsIn, box));
    const arrayAt = (word: number) =>
      new Int32Array(values.copy(values.word(listed, word), values.word(listed, word + 1)));
    return { cells: arrayAt(0), partners: arrayAt(2) };
  }

  count(box?: Partial<Box> & Source): Count {
    return this.#read("count", box) as Count;
  }

  /** The first collidable cell, or with `any` the first that is not air; or null. */
  raycast(ray: { origin: Point; direction: Point; maxDistance: number; any?: boolean } & Source): Hit | null {
    return this.#read("raycast", ray) as Hit | null;
  }

  /** The collidable cells that a box reaches into. It may be fractional. */
  collide(box: Box & Source): CellList {
    const pages: Page[] = [];
    let cells = 0;
    do {
      const page = this.#read("collide", { ...box, cursor: pages.at(-1)?.cursor }) as Page;
      cells += page.cells.length / CELL_NUMBERS;
      if (cells > MAX_COLLIDE_CELLS) throw tooMany(MAX_COLLIDE_CELLS);
      pages.push(page);
    } while (pages.at(-1)?.cursor);
    return joinPages(pages);
  }

  /** Equal for equal content, here and on the server. */
  digest(box?: Box): string {
    return (this.#read("digest", box) as { digest: string }).digest;
  }

  /** Each mesher keeps its own account of what is dirty. */
  mesher(options: MesherOptions & { only?: Excerpt } = {}): Mesher {
    return new Mesher(this.#core, expectObject(options, "options"));
  }

  #read(method: string, params?: object): unknown {
    if (params !== undefined) expectObject(params, method);
    return this.#core.call(this.#core.exports.read, method, params);
  }

  #positionOf(layerId: string): number[] {
    const core = this.#core;
    return core.values.words(core.check(core.tell(core.exports.layerPosition, layerId)), 3);
  }

  #layer(kind: LayerKind, id: string): unknown {
    return this.#core.call((at) => this.#core.exports.layer(kind, at), id);
  }
}
