// Text that is pinned to points of the world.
import type { Point } from "voxsync";
import type { Rig } from "./rig.js";

export interface Label {
  key: string;
  /** Its CSS classes. */
  kind: string;
  text: string;
  color: string;
  at: Point;
  /** Makes it a button. */
  choose?: () => void;
}

export class Labels {
  readonly element = Object.assign(document.createElement("div"), { className: "labels" });
  #shown = new Map<string, HTMLElement>();

  show(labels: Label[], rig: Rig): void {
    const old = this.#shown;
    this.#shown = new Map();
    for (const { key, kind, text, color, at, choose } of labels) {
      const place = rig.project(at);
      if (!place || Math.max(Math.abs(place.x), Math.abs(place.y)) > 1) continue;
      const element = old.get(key) ?? this.element.appendChild(document.createElement(choose ? "button" : "span"));
      old.delete(key);
      this.#shown.set(key, element);
      if (element.textContent !== text) element.textContent = text;
      Object.assign(element, { className: `label ${kind}`, onclick: choose ?? null });
      Object.assign(element.style, { left: `${50 + 50 * place.x}%`, top: `${50 - 50 * place.y}%` });
      element.style.setProperty("--color", color);
    }
    for (const element of old.values()) element.remove();
  }
}
