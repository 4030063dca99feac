// Points and boxes of cells.
import { Vector3 } from "three";
import type { Box, Point } from "voxsync";

/** Coordinates lie in [-WORLD_LIMIT, WORLD_LIMIT). */
export const WORLD_LIMIT = 2 ** 26;

export const AXES = ["x", "y", "z"] as const;

export type Axis = (typeof AXES)[number];

export const vectorOf = (point: Point) => new Vector3().copy(point);

export const plain = ({ x, y, z }: Point): Point => ({ x, y, z });

export const pointOf = (each: (axis: Axis) => number): Point => ({ x: each("x"), y: each("y"), z: each("z") });

export const boxOf = (min: Point, max: Point): Box => ({ min: plain(min), max: plain(max) });

/** The smallest box that holds both cells. */
export const around = (a: Point, b = a) => boxOf(vectorOf(a).min(b), vectorOf(a).max(b).addScalar(1));

export const boxAround = (boxes: Box[]): Box => ({
  min: pointOf((axis) => Math.min(...boxes.map(({ min }) => min[axis]))),
  max: pointOf((axis) => Math.max(...boxes.map(({ max }) => max[axis]))),
});

export const sizeOf = ({ min, max }: Box) => vectorOf(max).sub(min);

export const centreOf = ({ min, max }: Box) => vectorOf(min).add(max).divideScalar(2);

export const isInWorld = (cell: Vector3) => intoWorld(cell.clone()).equals(cell);

export const intoWorld = (point: Vector3) => point.clampScalar(-WORLD_LIMIT, WORLD_LIMIT - 1);
