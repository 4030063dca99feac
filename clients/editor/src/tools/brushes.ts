// The tools that work on single cells: place, erase, paint and pick.
import { Ray, type Vector3 } from "three";
import type { Edits } from "voxsync";
import type { Aim } from "../view/aim.js";
import { around, isInWorld, plain } from "../view/space.js";
import type { Preview } from "../view/view.js";
import { type Bench, COLORS, type Gesture, type Mode, type Tool, axisOf, cellFor } from "./tool.js";

/** Between two looks along the path of a brush that paints, in radians: about four pixels. */
const PAINT_STEP = 0.005;

const HINTS: Record<Mode, string> = {
  add: "Click or drag to place. Shift erases, and R turns the block.",
  erase: "Click or drag to erase.",
  paint: "Click or drag to paint with the active block.",
};

function previewOf(bench: Bench, cell: Vector3, mode: Mode): Preview {
  const box = around(cell);
  const look = mode === "erase" ? { fill: 0.35 } : { ghost: bench.ghostOf(box, mode) };
  return { box, cursor: plain(cell), color: COLORS[mode], ...look };
}

/** The cells after `from` on the line to `to`. */
function line(from: Vector3, to: Vector3): Vector3[] {
  const steps = Math.max(...to.clone().sub(from).toArray().map(Math.abs));
  return Array.from({ length: steps }, (_, step) => from.clone().lerp(to, (step + 1) / steps).round());
}

/** It stays in the plane of the first face, or it would climb what it has just placed. */
function planeStroke(bench: Bench, start: Aim, mode: Mode): Gesture {
  const { session } = bench;
  const stroke = session.doc.stroke();
  const axis = axisOf(start.normal);
  const place = (edits: Edits, cells: Vector3[]) => {
    const { layerId, blockId } = session.brush(edits);
    void edits.patchVoxels(layerId, { cells: cells.flatMap((cell) => [...cell, blockId, bench.transform.value]) });
  };
  const erase = (edits: Edits, cells: Vector3[]) => {
    const voxels = cells.map((position) => ({ position, layerId: session.doc.getVoxel(position)!.layerId! }));
    for (const { position, layerId } of voxels) void edits.removeVoxel(layerId, { position: plain(position) });
  };
  const isWanted = (cell: Vector3) => {
    const voxel = session.doc.getVoxel(cell);
    return mode === "erase" ? !!voxel : !voxel || session.blocksById.value.get(voxel.blockId)?.collidable === false;
  };
  const write = (cells: Vector3[]) => {
    const wanted = cells.filter(isInWorld).filter(isWanted);
    if (wanted.length > 0) bench.edit((edits) => (mode === "add" ? place : erase)(edits, wanted), stroke);
  };
  let last = cellFor(start, mode);
  write([last]);
  return {
    preview: () => ({ box: around(last), cursor: plain(last), color: COLORS[mode] }),
    move(ray) {
      const cell = bench.slide(start, ray)?.floor();
      if (!cell) return;
      cell[axis] = last[axis];
      write(line(last, cell));
      last = cell;
    },
    release: () => undefined,
  };
}

/** A voxel stays in its layer. It keeps its turn, unless the block to place has one. */
function paintStroke(bench: Bench, start: Aim): Gesture {
  const { session, view } = bench;
  const stroke = session.doc.stroke();
  const last = { aim: start, direction: view.ray!.direction };
  const paint = (aim: Aim | null) => {
    if (!aim?.voxel) return;
    const { layerId, blockId, transform: old } = aim.voxel;
    last.aim = aim;
    const transform = bench.transform.value || old;
    if (blockId === session.activeBlock.value.id && transform === old) return;
    bench.edit((edits) =>
      void edits.patchVoxels(layerId!, { cells: [...aim.cell, session.brush(edits).blockId, transform] }), stroke);
  };
  paint(start);
  return {
    preview: () => previewOf(bench, last.aim.cell, "paint"),
    move({ origin, direction }) {
      const steps = Math.ceil(last.direction.angleTo(direction) / PAINT_STEP);
      for (let step = 1; step <= steps; step++) {
        paint(view.aim(new Ray(origin, last.direction.clone().lerp(direction, step / steps).normalize())));
      }
      last.direction = direction;
    },
    release: () => undefined,
  };
}

export function brush(bench: Bench, own: Mode): Tool {
  return {
    hint: HINTS[own],
    hover(aim) {
      const mode = bench.modeFor(own);
      return mode === "add" || aim.voxel ? previewOf(bench, cellFor(aim, mode), mode) : null;
    },
    press(aim) {
      const mode = bench.modeFor(own);
      if (mode === "paint") return paintStroke(bench, aim);
      return (mode === "add" ? bench.canAdd() : aim.voxel) ? planeStroke(bench, aim, mode) : undefined;
    },
  };
}

/** Makes the voxel's block and turn those to place, and has the history say who placed it. */
export function pick({ session, transform }: Bench, aim: Aim | null): undefined {
  session.picked.value = aim?.voxel ? plain(aim.cell) : null;
  if (!aim?.voxel) return;
  session.chooseBlock(aim.voxel.blockId);
  transform.value = aim.voxel.transform;
}

export function picker(bench: Bench, hint: string): Tool {
  return {
    hint,
    hover: ({ cell, voxel }) => voxel && { box: around(cell), cursor: plain(cell), color: COLORS.add, fill: 0.15 },
    press: (aim) => pick(bench, aim),
  };
}
