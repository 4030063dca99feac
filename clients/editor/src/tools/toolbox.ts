// Hands the view's input to the tool that is chosen, and does what the toolbar's buttons say.
import { computed, effect, signal } from "@preact/signals";
import { Vector3 } from "three";
import type { Hand, Preview } from "../view/view.js";
import { brush, pick, picker } from "./brushes.js";
import { boxCarrier, shiftSelection, templateCarrier } from "./carry.js";
import { boxTool, selectTool, sphereTool } from "./shapes.js";
import { Bench, type Gesture, type Tool } from "./tool.js";
import { FLIP_X, FLIP_Z, compose } from "./turns.js";

/** The tools that change nothing. */
export const READING_TOOLS = ["look", "pick", "select"];

export class Toolbox extends Bench implements Hand {
  readonly #tools: Record<string, Tool> = {
    look: picker(this, "Drag to look around, and click a voxel to pick it."),
    place: brush(this, "add"),
    erase: brush(this, "erase"),
    paint: brush(this, "paint"),
    pick: picker(this, "Click a voxel to take its block, and to see who placed it."),
    box: boxTool(this),
    sphere: sphereTool(this),
    select: selectTool(this),
  };

  readonly toolName = computed(() => {
    const { tool, readOnly } = this.session;
    return readOnly.value && !READING_TOOLS.includes(tool.value) ? "look" : tool.value;
  });

  /** What is being done with the selection. */
  readonly errand = signal<"copy" | "move" | null>(null);
  readonly #loadTurn = signal(0);
  /** While something follows the cursor, this takes the place of the tool. */
  readonly #carrier = computed(() => {
    const { selection, placing, templates, readOnly } = this.session;
    const turn = () => this.#loadTurn.peek();
    const template = placing.value !== null && templates.value.find(({ id }) => id === placing.value);
    if (readOnly.value) return undefined;
    if (template) return templateCarrier(this, template, turn);
    if (!this.errand.value || !selection.value) return undefined;
    return boxCarrier(this, selection.value, this.errand.value === "move", turn, () => (this.errand.value = null));
  });

  readonly #tool = computed(() => this.#carrier.value ?? this.#tools[this.toolName.value]);
  readonly #gesture = signal<Gesture | undefined>(undefined);
  readonly #gestureHint = signal<string | undefined>(undefined);
  readonly hint = computed(() => this.#gestureHint.value ?? this.#tool.value.hint);
  readonly isCarrying = computed(() => this.#carrier.value !== undefined);
  readonly canCancel = computed(() => this.isCarrying.value || !!this.#gesture.value
    || !!this.session.selection.value || !!this.session.picked.value);

  /** What turning and mirroring apply to. */
  readonly turns = computed(() => {
    if (this.isCarrying.value) return "ghost";
    return this.toolName.value === "select" && this.session.selection.value ? "selection" : "block";
  });

  get takesDrags(): boolean {
    return this.#tool.value !== this.#tools.look;
  }

  /** Gives the function that ends it. */
  attach(): () => void {
    const { session, view } = this;
    const takeShift = ({ shiftKey }: KeyboardEvent) => {
      this.hasShift = shiftKey;
      view.refreshPreview();
    };
    const stops = [
      effect(() => {
        view.canvas.dataset.looks = `${!this.takesDrags}`;
        this.cancel();
      }),
      ...[session.placing, this.errand].map((load) => load.subscribe(() => (this.#loadTurn.value = 0))),
      ...[this.#tool, this.#loadTurn, this.mode, this.transform, session.activeBlock]
        .map((setting) => setting.subscribe(() => view.pointer && view.redraw())),
    ];
    view.hand = this;
    addEventListener("keydown", takeShift);
    addEventListener("keyup", takeShift);
    return () => {
      stops.forEach((stop) => stop());
      removeEventListener("keydown", takeShift);
      removeEventListener("keyup", takeShift);
    };
  }

  preview(): Preview | null {
    if (this.#gesture.peek()) return this.#gesture.peek()!.preview();
    const aim = this.view.aim();
    return aim && this.#tool.peek().hover(aim);
  }

  move(hasShift: boolean): void {
    const { ray } = this.view;
    this.hasShift = hasShift;
    if (ray) this.#gesture.peek()?.move(ray);
    this.#gestureHint.value = this.#gesture.peek()?.hint;
  }

  press(hasShift: boolean): void {
    const aim = this.view.aim();
    this.hasShift = hasShift;
    if (aim && !this.#gesture.peek()) this.#continueWith(this.#tool.peek().press(aim));
  }

  release(): void {
    this.#continueWith(this.#gesture.peek()?.release());
  }

  cancel(): void {
    if (this.#gesture.peek()) this.#continueWith(undefined);
  }

  pick(): void {
    pick(this, this.view.aim());
  }

  choose(tool: string): void {
    this.#putDown();
    this.session.tool.value = tool;
  }

  carry(errand: "copy" | "move"): void {
    const next = this.errand.value === errand ? null : errand;
    this.#putDown();
    this.errand.value = next;
  }

  /** Ends the innermost thing that is going on. */
  escape(): void {
    if (this.#gesture.value) return this.cancel();
    if (this.isCarrying.value) return this.#putDown();
    this.session.selection.value = this.session.picked.value = null;
  }

  turn(by: number): void {
    if (this.turns.value === "selection") return shiftSelection(this, new Vector3(), by);
    const turn = this.turns.value === "ghost" ? this.#loadTurn : this.transform;
    turn.value = compose(turn.value, by);
  }

  /** Swaps left and right, as they are seen. */
  mirror(): void {
    this.turn(this.#heading().x === 0 ? FLIP_X : FLIP_Z);
  }

  /** Moves the selected voxels by a cell, as seen from the camera. */
  nudge(right: number, up: number, forward: number): void {
    const { x, z } = this.#heading();
    shiftSelection(this, new Vector3(forward * x - right * z, up, forward * z + right * x), 0);
  }

  fillSelection(mode: "add" | "erase"): void {
    const { value: box } = this.session.selection;
    if (box) this.fill(mode, box);
  }

  /** The level axis that is nearest to where the camera looks. */
  #heading(): Vector3 {
    const yaw = (Math.round(this.view.rig.yaw / (Math.PI / 2)) * Math.PI) / 2;
    return new Vector3(-Math.sin(yaw), 0, -Math.cos(yaw)).round();
  }

  #putDown(): void {
    this.errand.value = this.session.placing.value = null;
  }

  #continueWith(gesture: Gesture | undefined): void {
    this.#gesture.value = gesture;
    this.#gestureHint.value = gesture?.hint;
    this.view.redraw();
  }
}
