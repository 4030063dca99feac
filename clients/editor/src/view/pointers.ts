// Sorts what the mouse, the trackpad and fingers do into moves of the camera and input for the tool.
import { Vector2 } from "three";
import type { View } from "./view.js";

/** A press that moves less than this many pixels is a click. */
const CLICK_PIXELS = 6;
/** For a drag across the height of the view. */
const TURN_RADIANS = 3.6;
const LINE_PIXELS = 33;
const [LEFT, MIDDLE] = [0, 1];

/** A finger is `undecided` until it moves, lifts or is joined by another. After that, `fingers` move the camera. */
type Use = "tool" | "turn" | "pan" | "undecided" | "fingers";

const placeOf = ({ clientX, clientY }: MouseEvent) => new Vector2(clientX, clientY);

export class Pointers {
  readonly #down = new Map<number, Vector2>();
  #press: { use: Use; start: Vector2; picks: boolean } | undefined;

  constructor(private readonly view: View, signal: AbortSignal) {
    const { canvas } = view;
    const listen = <Name extends keyof HTMLElementEventMap>(name: Name, take: (e: HTMLElementEventMap[Name]) => void) =>
      canvas.addEventListener(name, take, { signal, passive: false });
    listen("pointerdown", (event) => this.#begin(event));
    listen("pointermove", (event) => this.#move(event));
    listen("pointerup", (event) => this.#end(event));
    listen("pointercancel", (event) => this.#end(event));
    listen("pointerleave", () => this.#press ?? view.point(null));
    listen("wheel", (event) => this.#scroll(event));
    listen("contextmenu", (event) => event.preventDefault());
  }

  #useOf({ button, pointerType, altKey, shiftKey }: PointerEvent): Use {
    const { keys, hand } = this.view;
    if (button === MIDDLE || keys.hasSpace) return "pan";
    if (button !== LEFT || altKey || !hand?.takesDrags) return shiftKey ? "pan" : "turn";
    return pointerType === "touch" ? "undecided" : "tool";
  }

  #begin(event: PointerEvent): void {
    const { view } = this;
    const start = placeOf(event);
    view.canvas.setPointerCapture(event.pointerId);
    view.canvas.focus({ preventScroll: true });
    this.#down.set(event.pointerId, start);
    if (this.#press) {
      if (this.#press.use === "tool") view.hand?.cancel();
      this.#press = { use: "fingers", start, picks: false };
      return view.point(null);
    }
    const use = this.#useOf(event);
    this.#press = { use, start, picks: use === "turn" && event.button === LEFT };
    view.point(use === "tool" ? start : null);
    if (use === "tool") view.hand?.press(event.shiftKey);
  }

  #move(event: PointerEvent): void {
    const { view } = this;
    const press = this.#press;
    const [from, to] = [this.#down.get(event.pointerId), placeOf(event)];
    if (!press || press.use === "tool") return view.point(to, event.shiftKey);
    if (!from) return;
    const before = this.#spread();
    this.#down.set(event.pointerId, to);
    const hasMoved = to.distanceTo(press.start) >= CLICK_PIXELS;
    if (hasMoved) press.picks = false;
    if (press.use === "undecided") {
      if (!hasMoved) return;
      this.#startTool(press);
      return view.point(to);
    }
    const { x, y } = to.clone().sub(from).divideScalar(view.canvas.clientHeight * this.#down.size);
    if (press.use === "pan" || this.#down.size > 2) view.rig.pan(x, y, view.isLandscape);
    else view.rig.turn(x * TURN_RADIANS, y * TURN_RADIANS);
    if (this.#down.size === 2) view.rig.zoom(before / this.#spread());
  }

  #end(event: PointerEvent): void {
    const { view } = this;
    const press = this.#press;
    if (!this.#down.delete(event.pointerId) || this.#down.size > 0 || !press) return;
    this.#press = undefined;
    if (event.type === "pointercancel") {
      view.hand?.cancel();
    } else {
      if (press.use === "undecided") this.#startTool(press);
      if (press.use === "tool") view.hand?.release();
      view.point(placeOf(event), event.shiftKey);
      if (press.picks) view.hand?.pick();
    }
    if (event.pointerType === "touch") view.point(null);
  }

  #startTool(press: { use: Use; start: Vector2 }): void {
    press.use = "tool";
    this.view.pointer = press.start;
    this.view.hand?.press(false);
  }

  /** Between the first two fingers. */
  #spread(): number {
    const [first, second = first] = this.#down.values();
    return Math.max(1, first.distanceTo(second));
  }

  /** A trackpad's pinch comes as a wheel with Ctrl, in small steps. */
  #scroll(event: WheelEvent): void {
    const { view } = this;
    const height = view.canvas.clientHeight;
    const unit = [1, LINE_PIXELS, height][event.deltaMode];
    const [x, y] = [event.deltaX * unit, event.deltaY * unit];
    event.preventDefault();
    if (event.shiftKey) return view.rig.pan(-x / height, -y / height, view.isLandscape);
    if (Math.abs(x) > Math.abs(y)) return view.rig.turn(-x / height, 0);
    const step = event.ctrlKey && Math.abs(y) < 50 ? y / 100 : y / 700;
    view.rig.zoom(Math.exp(step), view.aim(view.rayAt(placeOf(event)))?.point);
  }
}
