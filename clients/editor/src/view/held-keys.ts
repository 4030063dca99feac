// Moves the camera for as long as keys are held. They go by their place, so that any layout has the same cross.
import { isTyping } from "../ui/index.js";
import type { Rig } from "./rig.js";

/** In radians, and in cells, a second. */
const TURN_SPEED = 1.6;
const FLY_SPEED = 20;
const HURRY = 3;
/** A frame that takes longer does not carry the camera further. */
const LONGEST_STEP_MS = 250;

const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const CODES = ["KeyW", "KeyA", "KeyS", "KeyD", "KeyQ", "KeyE", "Equal", "Minus", ...ARROWS];

export class HeldKeys {
  /** While Space is held, a drag pans. */
  hasSpace = false;
  readonly #held = new Set<string>();
  #hurries = false;
  #sinceMs = 0;

  constructor(private readonly rig: Rig, canvas: HTMLElement, signal: AbortSignal) {
    addEventListener("keydown", (event) => {
      const { code, target, shiftKey } = event;
      this.#hurries = shiftKey;
      // Some systems tell of no key's release while Command is down.
      if (event.metaKey) this.#held.clear();
      if (event.defaultPrevented || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      // Buttons, lists and sliders have a use for these themselves.
      const isFree = target === canvas || target === document.body;
      if (code === "Space" && isFree) this.hasSpace = true;
      if (!CODES.includes(code) || (ARROWS.includes(code) && (shiftKey || !isFree))) return;
      event.preventDefault();
      this.step();
      this.#held.add(code);
      this.step();
    }, { signal });
    addEventListener("keyup", ({ code, shiftKey }) => {
      this.step();
      this.#held.delete(code);
      this.#hurries = shiftKey;
      if (code === "Space") this.hasSpace = false;
    }, { signal });
    addEventListener("blur", () => {
      this.#held.clear();
      this.hasSpace = false;
    }, { signal });
  }

  /** Makes up for the time since the last call. Moving the camera asks for the frame that calls it again. */
  step(): void {
    const { rig } = this;
    const nowMs = performance.now();
    const seconds = Math.min(nowMs - this.#sinceMs, LONGEST_STEP_MS) / 1000;
    this.#sinceMs = nowMs;
    if (this.#held.size === 0) return;
    const way = (more: string, less: string) => (Number(this.#held.has(more)) - Number(this.#held.has(less))) * seconds;
    const isFlying = rig.mode.peek() === "fly";
    const speed = (isFlying ? FLY_SPEED : 6 + 0.7 * rig.distance) * (this.#hurries ? HURRY : 1);
    const turn = isFlying ? TURN_SPEED : -TURN_SPEED;
    rig.walk(speed * way("KeyD", "KeyA"), speed * way("KeyE", "KeyQ"), speed * way("KeyW", "KeyS"));
    rig.turn(turn * way("ArrowRight", "ArrowLeft"), turn * way("ArrowDown", "ArrowUp"));
    rig.zoom(Math.exp(1.5 * way("Minus", "Equal")));
  }
}
