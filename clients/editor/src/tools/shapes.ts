// The tools that span a volume: box, sphere and select.
import { MathUtils, type Ray, type Vector3 } from "three";
import type { Box } from "voxsync";
import type { Aim } from "../view/aim.js";
import { SELECTION_COLOR } from "../view/markers.js";
import { around, plain, sizeOf } from "../view/space.js";
import { type Bench, COLORS, type Gesture, type Tool, axisOf, cellFor } from "./tool.js";

const MAX_HEIGHT = 512;
const MAX_RADIUS = 48;

interface Span {
  color: string;
  /** Whether a box without height lies in front of the face, or behind it. */
  isInFront: boolean;
  finish(box: Box): void;
}

const spell = (box: Box) => sizeOf(box).toArray().join(" × ");

/** How far along `normal` from `point` the ray passes, unless it runs nearly along that line. */
function heightAlong(ray: Ray, point: Vector3, normal: Vector3): number | null {
  const cosine = ray.direction.dot(normal);
  const offset = ray.origin.clone().sub(point);
  if (Math.abs(cosine) > 0.999) return null;
  return (offset.dot(normal) - cosine * offset.dot(ray.direction)) / (1 - cosine * cosine);
}

/** A drag spans a rectangle on a face. The pointer then pulls it out of the face or pushes it in, up to a click. */
function spanBox(bench: Bench, start: Aim, span: Span): Gesture {
  const { cell, normal } = start;
  const axis = axisOf(normal);
  let [corner, grip, height] = [cell, start.point, 0];
  const ends = () => {
    const cells = height || (span.isInFront ? 1 : -1);
    const [near, far] = cells > 0 ? [1, cells] : [0, cells + 1];
    return [cell.clone().addScaledVector(normal, near), corner.clone().addScaledVector(normal, far)];
  };
  const box = () => around(...(ends() as [Vector3, Vector3]));
  const preview = () => ({ box: box(), cursor: plain(ends()[1]), color: span.color, fill: 0.25 });
  const raise: Gesture = {
    get hint() {
      return `${spell(box())}. Move to set the height, and click to finish.`;
    },
    preview,
    move(ray) {
      height = MathUtils.clamp(Math.round(heightAlong(ray, grip, normal) ?? height), -MAX_HEIGHT, MAX_HEIGHT);
    },
    release: () => void span.finish(box()),
  };
  return {
    get hint() {
      return spell(box());
    },
    preview,
    move(ray) {
      grip = bench.slide(start, ray) ?? grip;
      corner = grip.clone().floor();
      corner[axis] = cell[axis];
    },
    release: () => raise,
  };
}

function spanTool(bench: Bench, hint: string, spanNow: () => Span): Tool {
  return {
    hint,
    hover: (aim) => spanBox(bench, aim, spanNow()).preview(),
    press: (aim) => spanBox(bench, aim, spanNow()),
  };
}

export const boxTool = (bench: Bench) => spanTool(bench, "Drag the base of a box, then set its height.", () => {
  const mode = bench.modeFor(bench.mode.value);
  const finish = (box: Box) => bench.fill(mode, { ...box, hollow: bench.isHollow.value });
  return { color: COLORS[mode], isInFront: mode === "add", finish };
});

export const selectTool = (bench: Bench) => spanTool(bench, "Drag the base of a selection, then set its height.", () =>
  ({ color: SELECTION_COLOR, isInFront: false, finish: (box) => (bench.session.selection.value = box) }));

/** A drag from the centre sets the radius. A click takes the last one. */
export function sphereTool(bench: Bench): Tool {
  let radius = 3;
  const press = (start: Aim): Gesture => {
    const mode = bench.modeFor(bench.mode.value);
    const centre = cellFor(start, mode);
    const box = () => around(centre.clone().subScalar(radius), centre.clone().addScalar(radius));
    let isSizing = false;
    return {
      get hint() {
        return spell(box());
      },
      preview: () =>
        ({ box: box(), cursor: plain(centre), color: COLORS[mode], ghost: bench.ghostOf(box(), mode, "ellipsoid") }),
      move(ray) {
        const cells = Math.round(bench.slide(start, ray)?.distanceTo(start.point) ?? radius);
        isSizing ||= cells > 0;
        if (isSizing) radius = MathUtils.clamp(cells, 1, MAX_RADIUS);
      },
      release: () => void bench.fill(mode, { ...box(), shape: "ellipsoid", hollow: bench.isHollow.value }),
    };
  };
  const hint = "Click for a sphere, or drag from its centre to size it.";
  return { hint, hover: (aim) => press(aim).preview(), press };
}
