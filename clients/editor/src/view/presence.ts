// What peers tell each other of where they are. Any client may send anything, so all that comes is checked.
import type { Box, Peer, Point, Properties } from "voxsync";
import { type Pose, isPose } from "./rig.js";
import { AXES, WORLD_LIMIT } from "./space.js";

export interface Presence { cursor?: Point; selection?: Box; camera?: Pose }

const numbersOf = ({ x, y, z }: Point) => [x, y, z];

export function writePresence({ cursor, selection, camera }: Presence): Properties {
  return {
    cursor: cursor && numbersOf(cursor),
    selection: selection && [numbersOf(selection.min), numbersOf(selection.max)],
    camera: camera?.map((number) => Math.round(number * 100) / 100),
  };
}

function readCell(value: unknown): Point | undefined {
  const isAxis = (axis: unknown) => Number.isInteger(axis) && Math.abs(axis as number) <= WORLD_LIMIT;
  if (!Array.isArray(value) || value.length !== 3 || !value.every(isAxis)) return undefined;
  const [x, y, z] = value as number[];
  return { x, y, z };
}

function readBox(value: unknown): Box | undefined {
  const [min, max] = Array.isArray(value) && value.length === 2 ? value.map(readCell) : [];
  return min && max && AXES.every((axis) => min[axis] < max[axis]) ? { min, max } : undefined;
}

export function readPresence({ presence }: Peer): Presence {
  const camera = presence?.camera;
  return {
    cursor: readCell(presence?.cursor),
    selection: readBox(presence?.selection),
    camera: isPose(camera) ? camera : undefined,
  };
}
