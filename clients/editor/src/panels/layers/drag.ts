// Reordering the rows of a list. It uses pointer events, since HTML's own dragging leaves out many touch screens.
import type { TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";

/** `gap` counts the rows above the place where it would land. */
interface Drag { id: string; gap: number }

const LEAST_PIXELS = 5;
const SCROLL_PIXELS = 8;

/** `start` is for the `pointerdown` of a row, whose parent is the list that scrolls. */
export function useRowDrag(onDrop: (drag: Drag) => void) {
  const [drag, setDrag] = useState<Drag | null>(null);

  function start(id: string, down: TargetedPointerEvent<HTMLElement>): void {
    const target = down.target as Element;
    // Anywhere else, a finger scrolls.
    const handles = down.pointerType === "mouse" ? ".grip, .row-name" : ".grip";
    if (down.button !== 0 || !target.closest(handles)) return;
    const list = down.currentTarget.parentElement!;
    const listening = new AbortController();
    let y: number | undefined;

    const gapAt = (at: number) => [...list.children].map((row) => row.getBoundingClientRect())
      .filter(({ top, bottom }) => top + bottom < 2 * at).length;
    const follow = () => {
      if (listening.signal.aborted || y === undefined) return;
      const { top, bottom } = list.getBoundingClientRect();
      list.scrollTop += SCROLL_PIXELS * (Number(y > bottom) - Number(y < top));
      const gap = gapAt(y);
      setDrag((last) => (last?.gap === gap ? last : { id, gap }));
      requestAnimationFrame(follow);
    };
    const end = () => {
      listening.abort();
      setDrag(null);
    };
    const on = (name: "pointermove" | "pointerup" | "pointercancel", act: (event: PointerEvent) => void) =>
      addEventListener(name, (event) => event.pointerId === down.pointerId && act(event), listening);

    on("pointermove", ({ clientY }) => {
      if (y === undefined && Math.abs(clientY - down.clientY) < LEAST_PIXELS) return;
      if (y === undefined) requestAnimationFrame(follow);
      y = clientY;
    });
    on("pointerup", ({ clientY }) => {
      end();
      if (y !== undefined) onDrop({ id, gap: gapAt(clientY) });
    });
    on("pointercancel", end);
  }

  return { drag, start };
}
