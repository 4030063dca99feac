// Copies, moves and turns the selection, and places templates. The selection counts in all visible layers.
import { Box3, Vector3 } from "three";
import type { Box, Template } from "voxsync";
import type { Aim } from "../view/aim.js";
import { SELECTION_COLOR } from "../view/markers.js";
import { around, boxOf, centreOf, plain, sizeOf, vectorOf } from "../view/space.js";
import { type Bench, type Gesture, type Tool, axisOf, cellFor } from "./tool.js";
import { motion, turnedSize } from "./turns.js";

let loads = 0;

/** Gives where it has landed. */
function copyBox(bench: Bench, source: Box, to: Vector3, transform: number, move: boolean): Box {
  const copy = { ...source, to: plain(to), transform, move };
  bench.edit((edits) => bench.visibleLayers.forEach((id) => void edits.copy(id, copy)));
  return boxOf(to, turnedSize(sizeOf(source), transform).add(to));
}

/** Moves the selected voxels by `step`, and turns them about their middle. */
export function shiftSelection(bench: Bench, step: Vector3, transform: number): void {
  const { selection } = bench.session;
  if (!selection.value) return;
  const size = sizeOf(selection.value);
  // Rounding towards zero lets four turns end where they began.
  const slip = size.clone().sub(turnedSize(size, transform)).divideScalar(2).roundToZero();
  selection.value = copyBox(bench, selection.value, slip.add(selection.value.min).add(step), transform, true);
}

/** It puts its load down at the release, so that a finger can drag it into place first. */
function carrying(bench: Bench, hint: string, hover: Tool["hover"], drop: (aim: Aim) => void): Tool {
  const press = (start: Aim): Gesture => {
    let aim = start;
    return {
      preview: () => hover(aim),
      move: (ray) => void (aim = bench.view.aim(ray) ?? aim),
      release: () => void drop(aim),
    };
  };
  return { hint: `${hint} R turns, M mirrors and Escape ends.`, hover, press };
}

export function boxCarrier(bench: Bench, source: Box, move: boolean, turn: () => number, done: () => void): Tool {
  let key = `box ${++loads}`;
  /** It stands on the cell in front of the face, and does not reach behind that. */
  const landing = (aim: Aim) => {
    const [size, cell, axis] = [turnedSize(sizeOf(source), turn()), cellFor(aim, "add"), axisOf(aim.normal)];
    const min = new Vector3(size.x >> 1, 0, size.z >> 1).negate().add(cell);
    min[axis] = aim.normal[axis] > 0 ? cell[axis] : cell[axis] + 1 - size[axis];
    return boxOf(min, size.add(min));
  };
  const hover = (aim: Aim) => {
    const box = landing(aim);
    const ghost = { key, sketch: () => source, place: () => motion(centreOf(source), centreOf(box), turn()) };
    return { box, cursor: plain(cellFor(aim, "add")), color: SELECTION_COLOR, ghost };
  };
  return carrying(bench, move ? "Click where it goes." : "Click for each copy.", hover, (aim) => {
    const landed = copyBox(bench, source, vectorOf(landing(aim).min), turn(), move);
    // A copy may have landed on its own source.
    key = `box ${++loads}`;
    if (!move) return;
    bench.session.selection.value = landed;
    done();
  });
}

export function templateCarrier(bench: Bench, { id, name, pivot, localBounds }: Template, turn: () => number): Tool {
  const key = `template ${++loads}`;
  const { min, max } = localBounds ?? around(pivot);
  const hover = (aim: Aim) => {
    const cell = cellFor(aim, "add");
    const place = () => motion(centreOf(around(pivot)), centreOf(around(cell)), turn());
    const bounds = new Box3(vectorOf(min), vectorOf(max)).applyMatrix4(place());
    const ghost = { key, sketch: () => ({ templateId: id }), place };
    return { box: boxOf(bounds.min, bounds.max), cursor: plain(cell), color: SELECTION_COLOR, ghost };
  };
  return carrying(bench, `Click to place “${name}”.`, hover, (aim) => {
    const placement = { templateId: id, position: plain(cellFor(aim, "add")), transform: turn() };
    if (bench.canAdd()) bench.edit((edits) => void edits.placeTemplate(bench.session.targetLayer(edits), placement));
  });
}
