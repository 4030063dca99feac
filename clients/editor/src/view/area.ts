// How much of the world is shown, and the box around the camera that the client holds for that.
import { signal } from "@preact/signals";
import { Vector3 } from "three";
import type { Box } from "voxsync";
import { withStorage } from "../session/storage.js";
import { CLEAR } from "./air.js";
import { CHUNK_CELLS } from "./jobs.js";
import { ROOFS_EDGE } from "./roofs.js";
import { AXES, WORLD_LIMIT, boxOf, centreOf, sizeOf } from "./space.js";

export const VIEW_DISTANCES = [48, 96, 128, 192, 256];

const STORED = "voxsync.viewDistance";
/** The camera may stray this far from the box's centre, so that the box does not change with each step. */
const SLACK = CHUNK_CELLS;
const MAX_REACH = ROOFS_EDGE / 2 - 2 * SLACK;

const stored = withStorage(() => localStorage.getItem(STORED));

export const viewDistance = signal(VIEW_DISTANCES.find((cells) => `${cells}` === stored) ?? 128);

viewDistance.subscribe((cells) => withStorage(() => localStorage.setItem(STORED, `${cells}`)));

export class Area {
  readonly box = signal<Box | null>(null);
  /** From the centre to where the fog hides all. */
  reach = viewDistance.peek();
  readonly #anchor = new Vector3().setScalar(Infinity);

  /** All of a `model` stays clear of the fog while the camera is near it. */
  follow(centre: Vector3, model: Box | undefined): void {
    const wanted = model ? (centreOf(model).distanceTo(centre) + sizeOf(model).length() / 2) / CLEAR : 0;
    const reach = Math.min(MAX_REACH, Math.max(viewDistance.peek(), Math.ceil(wanted / SLACK) * SLACK));
    const strays = AXES.filter((axis) => Math.abs(centre[axis] - this.#anchor[axis]) > SLACK);
    if (strays.length === 0 && reach === this.reach) return;
    for (const axis of strays) this.#anchor[axis] = Math.round(centre[axis] / SLACK) * SLACK;
    this.reach = reach;
    const corner = (way: number) =>
      this.#anchor.clone().addScalar(way * (reach + SLACK)).clampScalar(-WORLD_LIMIT, WORLD_LIMIT);
    this.box.value = boxOf(corner(-1), corner(1));
  }
}
