const GAP = 6;

/** Puts a fixed element under its anchor, or above it if there is no room, and keeps it in the window. */
export function placeAt(element: HTMLElement, anchor: Element, align: "center" | "end"): void {
  const { left, right, top, bottom } = anchor.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = element;
  const x = align === "end" ? right - width : (left + right - width) / 2;
  const y = bottom + height + 2 * GAP > innerHeight ? top - GAP - height : bottom + GAP;
  element.style.left = `${Math.max(GAP, Math.min(x, innerWidth - width - GAP))}px`;
  element.style.top = `${Math.max(GAP, y)}px`;
}
