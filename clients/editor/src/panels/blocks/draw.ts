// Small isometric pictures of blocks, in the plane of a 2D canvas.
import type { Block, Blockset, Tile } from "voxsync";
import { DEFAULT_TILE_SIZE, findBlockset } from "../../session/atlases.js";
import { IDS_PER_SLOT } from "../../session/colors.js";

export interface Textures { blocksets: Blockset[]; atlases: ReadonlyMap<string, ImageBitmap> }

type Corner = [x: number, y: number, z: number];
type Side = keyof typeof SIDES;
type Face = [Side, ...Corner[]];

/** The sides in sight: their number in `faceTextures`, their shade, and where a corner lies in their tile. */
const SIDES = {
  top: { number: "2", shade: 0, inTile: ([x, , z]: Corner) => [1 - x, 1 - z] },
  front: { number: "4", shade: 0.2, inTile: ([x, y]: Corner) => [x, 1 - y] },
  right: { number: "0", shade: 0.38, inTile: ([, y, z]: Corner) => [1 - z, 1 - y] },
};

const box = ([x0, y0, z0]: Corner, [x1, y1, z1]: Corner): Face[] => [
  ["top", [x0, y1, z0], [x1, y1, z0], [x1, y1, z1], [x0, y1, z1]],
  ["front", [x0, y0, z1], [x1, y0, z1], [x1, y1, z1], [x0, y1, z1]],
  ["right", [x1, y0, z0], [x1, y0, z1], [x1, y1, z1], [x1, y1, z0]],
];

const SLAB = box([0, 0, 0], [1, 0.5, 1]);
const STAIR = [...SLAB, ...box([0, 0.5, 0], [1, 1, 0.5])];
const SLOPE_SIDE: Face = ["right", [1, 0, 0], [1, 0, 1], [1, 1, 0]];

/** Each is turned so that its steps face the eye, with the faces from back to front. */
export const SHAPES: Record<string, { label: string; faces: Face[] }> = {
  cube: { label: "Cube", faces: box([0, 0, 0], [1, 1, 1]) },
  slabBottom: { label: "Slab", faces: SLAB },
  slabTop: { label: "Upper slab", faces: box([0, 0.5, 0], [1, 1, 1]) },
  stair: { label: "Stair", faces: STAIR },
  stairCornerInner: { label: "Stair, inner corner", faces: [...STAIR, ...box([0, 0.5, 0.5], [0.5, 1, 1])] },
  stairCornerOuter: { label: "Stair, outer corner", faces: [...SLAB, ...box([0, 0.5, 0], [0.5, 1, 0.5])] },
  ramp: { label: "Ramp", faces: [["top", [0, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 1]], SLOPE_SIDE] },
  rampCornerInner: {
    label: "Ramp, inner corner",
    faces: [
      ["top", [0, 1, 0], [1, 1, 0], [0, 1, 1]], ["top", [1, 1, 0], [1, 0, 1], [0, 1, 1]],
      ["front", [0, 0, 1], [1, 0, 1], [0, 1, 1]], SLOPE_SIDE,
    ],
  },
  rampCornerOuter: {
    label: "Ramp, outer corner",
    faces: [["front", [0, 1, 0], [1, 0, 1], [0, 0, 1]], ["right", [0, 1, 0], [1, 0, 0], [1, 0, 1]]],
  },
  pole: { label: "Beam", faces: box([0.375, 0.375, 0], [0.625, 0.625, 1]) },
  poleY: { label: "Pole", faces: box([0.375, 0, 0.375], [0.625, 1, 0.625]) },
};

/** The cell from 0 to 1 lands in the square from 0 to 1. */
export const project = ([x, y, z]: Corner) => [0.5 + (x - z) * 0.44, 0.54 + (x + z) * 0.23 - y * 0.54];

function findTile(block: Block, side: Side, { blocksets, atlases }: Textures) {
  const tile: Tile | undefined =
    block.faceTextures?.[side] ?? block.faceTextures?.[SIDES[side].number] ?? block.defaultTexture;
  if (!tile) return undefined;
  const { col, row, blocksetId, rotation = 0, size } = Array.isArray(tile) ? { col: tile[0], row: tile[1] } : tile;
  const blockset = findBlockset(blocksets, blocksetId, Math.floor(block.id / IDS_PER_SLOT));
  const image = blockset && atlases.get(blockset.id);
  const step = blockset?.tileSize ?? DEFAULT_TILE_SIZE;
  return image && { image, x: col * step, y: row * step, size: size ?? step, rotation };
}

/** Takes the unit square to the parallelogram of the first three points. */
const spanning = ([[x0, y0], [x1, y1], [x2, y2]]: number[][]) =>
  new DOMMatrix([x1 - x0, y1 - y0, x2 - x0, y2 - y0, x0, y0]);

/** Fills the square from 0 to 1 of the pen's space. */
export function drawBlock(pen: CanvasRenderingContext2D, block: Block, textures: Textures): void {
  const shape = Object.hasOwn(SHAPES, block.shapeId ?? "") ? SHAPES[block.shapeId!] : SHAPES.cube;
  for (const [side, ...corners] of shape.faces) {
    const points = corners.map(project);
    const tile = findTile(block, side, textures);
    pen.save();
    pen.beginPath();
    points.forEach(([x, y]) => pen.lineTo(x, y));
    if (tile) {
      const fromTile = spanning(points).multiply(spanning(corners.map(SIDES[side].inTile)).inverse());
      pen.setTransform(pen.getTransform().multiply(fromTile).translate(0.5, 0.5).rotate(90 * tile.rotation));
      pen.clip();
      pen.drawImage(tile.image, tile.x, tile.y, tile.size, tile.size, -0.5, -0.5, 1, 1);
    } else {
      pen.fillStyle = block.color ?? "white";
      pen.fill();
    }
    pen.globalCompositeOperation = "source-atop";
    pen.fillStyle = `rgb(0 0 0 / ${SIDES[side].shade})`;
    pen.fill();
    pen.restore();
  }
}

/** Clears the canvas to a square of that many pixels, which its pen sees as 0 to 1. */
export function penFor(canvas: HTMLCanvasElement, pixels: number): CanvasRenderingContext2D {
  canvas.width = canvas.height = pixels;
  // This keeps it off the GPU, where each of many small canvases is costly.
  const pen = canvas.getContext("2d", { willReadFrequently: true })!;
  pen.scale(pixels, pixels);
  pen.imageSmoothingEnabled = false;
  return pen;
}
