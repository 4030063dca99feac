import type { Box, Point } from "voxsync";

export const pointOf = (each: (axis: keyof Point) => number): Point => ({ x: each("x"), y: each("y"), z: each("z") });

export const centerOf = ({ min, max }: Box) => pointOf((axis) => Math.floor((min[axis] + max[axis]) / 2));

export const boxAround = (boxes: Box[]): Box => ({
  min: pointOf((axis) => Math.min(...boxes.map(({ min }) => min[axis]))),
  max: pointOf((axis) => Math.max(...boxes.map(({ max }) => max[axis]))),
});
