// What a document holds and what reads give. docs/commands.md and docs/requests.md explain the fields.

export interface Point { x: number; y: number; z: number }

/** `min` is inside, and `max` outside. */
export interface Box { min: Point; max: Point }

export type ChunkKey = [x: number, y: number, z: number];

/** The part of the world whose voxels a client holds: in each layer, every chunk that a box touches. */
export type Area = "all" | "none" | Box;

export type Properties = Record<string, unknown>;

export type Role = "viewer" | "editor" | "admin";

export type AlphaMode = "opaque" | "mask" | "blend";

export interface LayerFields {
  name: string;
  visible: boolean;
  compositing: "composite" | "replace";
  properties: Properties;
  /** False removes it. */
  generator?: TerrainGenerator | false;
}

/** As in docs/terrain.md. */
export interface TerrainGenerator { name: "classic" | "flat"; seed?: number; version?: number }

export interface Layer extends LayerFields {
  generator?: Required<TerrainGenerator>;
  id: string;
  /** Names the layer in meshes. That of a new layer may change when the server accepts it. */
  handle: number;
  rank: string;
  /** Its place in the stack; 0 is the bottom. */
  order: number;
  position: Point;
  voxelCount: number;
  localBounds: Box | null;
  worldBounds: Box | null;
  worldCenter: Point;
}

export interface Turn {
  /** Quarter turns about Y. */
  rotation?: number;
  flipX?: boolean;
  flipY?: boolean;
  flipZ?: boolean;
}

export interface VoxelEntry extends Turn {
  position: Point;
  blockId: number;
  /** Makes it the partner of a different voxel that is already there. */
  merge?: boolean;
  /** Only `patchVoxels` takes the packed form that reads give. */
  transform?: never;
}

export interface Voxel { blockId: number; transform: number }

export interface Cell extends Voxel {
  layerId?: string;
  templateId?: string;
  partner?: Voxel;
}

export interface Hit extends Cell { position: Point; normal: Point; distance: number }

export interface Cells {
  /** x, y, z, blockId and transform for each cell. */
  cells: ArrayLike<number>;
  /** The number of a cell, blockId and transform for each partner. */
  partners?: ArrayLike<number>;
}

export interface Count { total: number; blocks: [blockId: number, count: number][] }

export interface VoxelObject extends Point {
  id: string;
  name?: string;
  visible?: boolean;
  type?: string;
  width?: number;
  height?: number;
  rotation?: number;
  color?: string;
  locked?: boolean;
  properties?: Properties;
}

export interface ObjectLayer { name: string; visible: boolean; objects: VoxelObject[] }

export interface TemplateFields { name: string; pivot: Point; properties: Properties }

export interface Template extends TemplateFields {
  id: string;
  handle: number;
  voxelCount: number;
  localBounds: Box | null;
}

/** A template in the form of JollyPixel's world JSON. */
export interface TemplateDefinition extends Partial<TemplateFields> {
  id: string;
  chunkSize?: number;
  palette: { block: number; transform: number }[];
  chunks: { at: number[]; runs: number[]; cells?: number[]; partners?: { runs: number[]; cells?: number[] } }[];
}

export type Tile =
  | [col: number, row: number]
  | { col: number; row: number; blocksetId?: string; rotation?: number; size?: number };

export interface Block {
  id: number;
  name?: string;
  shapeId?: string;
  collidable?: boolean;
  alphaMode?: AlphaMode;
  alphaCutoff?: number;
  side?: "front" | "double";
  cullCoveredFaces?: boolean;
  blocksLight?: boolean;
  shapeTransform?: number;
  defaultTexture?: Tile;
  faceTextures?: Record<string, Tile>;
  color?: string;
  materialGroup?: string;
  blendGroup?: string;
  properties?: Record<string, string | number | boolean>;
  state?: Record<string, string>;
  [other: string]: unknown;
}

export interface Blockset {
  id: string;
  src?: string;
  /** The hash from `uploadAsset`. */
  asset?: string;
  slot?: number;
  tileSize?: number;
  cols?: number;
  rows?: number;
  [other: string]: unknown;
}

export interface Group { id: string; [other: string]: unknown }

/** Without a `layerId` it covers all layers, and without a box it locks them whole. */
export interface Protection {
  id: string;
  layerId?: string;
  min?: Point;
  max?: Point;
  /** Who may still write there, besides admins. */
  users?: string[];
  [other: string]: unknown;
}

export interface Info {
  name: string;
  revision: number;
  /** From the bottom up. */
  layers: Layer[];
  objectLayers: ObjectLayer[];
  templates: Template[];
  blocks: Block[];
  blocksets: Blockset[];
  materialGroups: Group[];
  blendGroups: Group[];
  protections: Protection[];
}

/** Any command of docs/commands.md. The array is `[layer, x, y, z, blockId, transform, x, …]`. */
export type Command = { action: string; [field: string]: unknown } | [layer: string | number, ...cells: number[]];

/** One of `layerId`, `templateId`, `layerName` and `list` says what has changed. */
export interface Change {
  layerId?: string;
  templateId?: string;
  /** Of an object layer. */
  layerName?: string;
  list?: "blocks" | "blocksets" | "materialGroups" | "blendGroups" | "protections";
  change: "added" | "removed" | "changed";
  /** Whether its fields differ: its name, its position and so on. */
  fields?: boolean;
  chunks?: ChunkKey[];
  /** The ids of the objects that were added, removed or changed. */
  objects?: string[];
}
