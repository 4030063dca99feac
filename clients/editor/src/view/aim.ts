// What a ray points at.
import { Plane, type Ray, Vector3 } from "three";
import type { Cell, Reads } from "voxsync";
import { intoWorld, vectorOf } from "./space.js";

export interface Aim {
  cell: Vector3;
  /** Out of the side that the ray meets. */
  normal: Vector3;
  point: Vector3;
  /** Null for the grid, whose cells lie behind it. */
  voxel: Cell | null;
}

export function aimAtVoxels(reads: Reads, ray: Ray, maxDistance: number): Aim | null {
  const params = { origin: intoWorld(ray.origin.clone()), direction: ray.direction, maxDistance };
  let hit = reads.raycast({ ...params, any: true });
  // From under water, it looks through the water.
  if (hit?.distance === 0) hit = reads.raycast(params);
  if (!hit?.distance) return null;
  const point = ray.at(hit.distance, new Vector3());
  return { cell: vectorOf(hit.position), normal: vectorOf(hit.normal), point, voxel: hit };
}

export function aimAtGrid(ray: Ray, floor: number): Aim | null {
  const point = ray.intersectPlane(new Plane(new Vector3(0, 1, 0), -floor), new Vector3());
  if (!point) return null;
  const isAbove = ray.direction.y < 0;
  const cell = point.clone().floor().setY(isAbove ? floor - 1 : floor);
  return { cell, normal: new Vector3(0, isAbove ? 1 : -1, 0), point, voxel: null };
}
