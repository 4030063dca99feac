// For arguments that the SDK takes apart itself, so that the replica never sees what is wrong with them.
import { VoxsyncError } from "./error.js";
import type { Point } from "./model.js";

export function expect(holds: boolean, name: string, expected: string): void {
  if (!holds) throw new VoxsyncError("invalid", `${name}: expected ${expected}`);
}

export function expectObject<T>(value: T, name: string): T {
  expect(typeof value === "object" && value !== null && !Array.isArray(value), name, "an object");
  return value;
}

/** It may be fractional. */
export function expectPoint(point: Point): Point {
  const { x, y, z } = expectObject(point, "point");
  expect(Number.isFinite(x) && Number.isFinite(y) && Number.isFinite(z), "point", "numbers for x, y and z");
  return point;
}

export const isWord = (value: unknown) => typeof value === "number" && (value | 0) === value;

export const isCell = (point: Point | undefined) => isWord(point?.x) && isWord(point?.y) && isWord(point?.z);
