// Reads of the local copy, with the client's own open edits on top. Outside its area all is air.
import { type Core, LayerKind } from "./core.js";
import { Edits, type Submitter } from "./edits.js";
import { Mesher, type MesherOptions } from "./mesher.js";
import type { Box, Cell, Count, Hit, Info, Layer, ObjectLayer, Point, Template } from "./model.js";

/** Without either, a read sees the world: in each cell the highest visible layer that has a voxel. */
export interface Source { layerId?: string; templateId?: string }

export interface CellList { cells: Int32Array; partners: Int32Array }

interface Page { cells: number[]; partners?: number[]; cursor?: string }

const CELL_NUMBERS = 5;
const PARTNER_NUMBERS = 3;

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
  readonly #core: Core;

  /** @internal */
  constructor(core: Core, submitter: Submitter) {
    super(submitter, "");
    this.#core = core;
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

  localToWorld(layerId: string, { x, y, z }: Point): Point {
    const { position } = this.layer(layerId);
    return { x: x + position.x, y: y + position.y, z: z + position.z };
  }

  worldToLocal(layerId: string, { x, y, z }: Point): Point {
    const { position } = this.layer(layerId);
    return { x: x - position.x, y: y - position.y, z: z - position.z };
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
    return this.#read("get", { position, ...source }) as Cell | null;
  }

  /** The voxels in a box, flat as `patchVoxels` takes them, in no particular order. */
  read(box: Box & Source): CellList {
    return this.#readPages("read", box);
  }

  count(box?: Partial<Box> & Source): Count {
    return this.#read("count", box) as Count;
  }

  /** The first collidable cell, or null. */
  raycast(ray: { origin: Point; direction: Point; maxDistance: number } & Source): Hit | null {
    return this.#read("raycast", ray) as Hit | null;
  }

  /** The collidable cells that a box reaches into. It may be fractional. */
  collide(box: Box & Source): CellList {
    return this.#readPages("collide", box);
  }

  /** Equal for equal content, here and on the server. */
  digest(box?: Box): string {
    return (this.#read("digest", box) as { digest: string }).digest;
  }

  /** Each mesher keeps its own account of what is dirty. */
  mesher(options: MesherOptions = {}): Mesher {
    return new Mesher(this.#core, options);
  }

  #read(method: string, params?: object): unknown {
    return this.#core.call(this.#core.exports.read, method, params);
  }

  #readPages(method: string, params: object): CellList {
    const pages: Page[] = [];
    do pages.push(this.#read(method, { ...params, cursor: pages.at(-1)?.cursor }) as Page);
    while (pages.at(-1)?.cursor);
    return joinPages(pages);
  }

  #layer(kind: LayerKind, id: string): unknown {
    return this.#core.call((at) => this.#core.exports.layer(kind, at), id);
  }
}
