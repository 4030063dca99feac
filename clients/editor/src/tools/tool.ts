// What tools are, and what they share.
import { signal } from "@preact/signals";
import { Plane, type Ray, Vector3 } from "three";
import type { Box, Edits, Fill } from "voxsync";
import { newId } from "../session/ids.js";
import type { Session } from "../session/session.js";
import { toast, toastError } from "../ui/index.js";
import type { Aim } from "../view/aim.js";
import type { Apparition } from "../view/ghost.js";
import { AXES, type Axis, boxOf, centreOf, plain, sizeOf, vectorOf } from "../view/space.js";
import type { Preview, View } from "../view/view.js";
import { motion } from "./turns.js";

export type Mode = "add" | "erase" | "paint";

export interface Tool {
  hint: string;
  hover(aim: Aim): Preview | null;
  press(aim: Aim): Gesture | undefined;
}

/** From a press to the release that ends it. */
export interface Gesture {
  hint?: string;
  preview(): Preview | null;
  move(ray: Ray): void;
  /** Gives the gesture that follows, if there is more to do. */
  release(): Gesture | undefined;
}

export const COLORS: Record<Mode, string> = { add: "#ffffff", erase: "#ff5c5c", paint: "#6ad1ff" };

const SKETCH_LAYER = newId();

export const axisOf = (normal: Vector3): Axis => AXES.find((axis) => normal[axis] !== 0)!;

/** The cell that a mode works on: a new voxel goes in front of the face. */
export const cellFor = ({ cell, normal }: Aim, mode: Mode) => (mode === "add" ? cell.clone().add(normal) : cell);

export class Bench {
  /** Of the box and the sphere. */
  readonly mode = signal<Mode>("add");
  readonly isHollow = signal(false);
  /** Of the block that is placed. */
  readonly transform = signal(0);
  /** Shift makes the tools that add erase. */
  hasShift = false;

  constructor(readonly session: Session, readonly view: View) {}

  get visibleLayers(): string[] {
    return this.session.layers.value.filter(({ visible }) => visible).map(({ id }) => id);
  }

  modeFor(mode: Mode): Mode {
    return this.hasShift && mode === "add" ? "erase" : mode;
  }

  /** Makes one submit, unless the user may not edit. A refusal reaches them through the session. */
  edit(work: (edits: Edits) => void, stroke = this.session.doc.stroke()): void {
    if (this.session.readOnly.value) return;
    try {
      void stroke.transaction(work);
    } catch (error) {
      toastError(error);
    }
    this.view.showEdit();
  }

  /** Says so if what is added would not be seen. */
  canAdd(): boolean {
    const layer = this.session.activeLayer.value;
    if (layer?.visible === false) toast(`The layer “${layer.name}” is hidden. Show it, or choose another.`);
    return layer?.visible !== false;
  }

  /** Where a ray meets the plane of the face that was aimed at, unless that is out of reach. */
  slide({ normal, point }: Aim, ray: Ray): Vector3 | null {
    const met = ray.intersectPlane(new Plane().setFromNormalAndCoplanarPoint(normal, point), new Vector3());
    return met && met.distanceTo(point) < 2 * this.view.area.reach ? met : null;
  }

  /** Adds to the active layer, or erases or paints in all that are visible. */
  fill(mode: Mode, shape: Omit<Fill, "blockId">): void {
    const { session } = this;
    const transform = this.transform.value;
    if (mode === "add" && !this.canAdd()) return;
    this.edit((edits) => {
      if (mode === "erase") return this.visibleLayers.forEach((id) => void edits.fill(id, { ...shape, blockId: 0 }));
      const { layerId, blockId } = session.brush(edits);
      if (mode === "add") return void edits.fill(layerId, { ...shape, blockId, transform });
      for (const id of this.visibleLayers) {
        const only = session.doc.count({ ...boxOf(shape.min, shape.max), layerId: id }).blocks.map(([block]) => block);
        if (only.length > 0) void edits.fill(id, { ...shape, blockId, transform, only });
      }
    });
  }

  /** A shape of the active block. It is drawn once, in a layer of its own, and then only moved. */
  ghostOf(box: Box, mode: Mode, shape: Fill["shape"] = "box"): Apparition {
    const { doc, activeBlock: { value: block } } = this.session;
    const [size, transform] = [sizeOf(box), this.transform.value];
    return {
      key: JSON.stringify([block, transform, size, shape]),
      wash: mode === "erase" ? COLORS.erase : undefined,
      sketch: () => {
        // Only what lies in the area is kept.
        const min = centreOf(this.view.area.box.value!).addScaledVector(size, -0.5).floor();
        const place = boxOf(min, vectorOf(min).add(size));
        void doc.defineBlock(block);
        void doc.addLayer(SKETCH_LAYER);
        void doc.fill(SKETCH_LAYER, { ...place, blockId: block.id, transform, shape });
        return { ...place, layerId: SKETCH_LAYER };
      },
      place: ({ min }) => motion(min!, plain(box.min)),
    };
  }
}
