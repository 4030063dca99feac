// A grid to choose from. Only the rows in sight exist, so it may be very long.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface GridProps {
  label: string;
  count: number;
  /** The index of the chosen cell, or -1. */
  chosen: number;
  onChoose: (index: number) => void;
  /** For a double click or Enter. */
  onOpen?: (index: number) => void;
  nameAt: (index: number) => string;
  cellAt: (index: number) => ComponentChildren;
  /** The least side of a cell, in pixels. Touch screens have larger ones. */
  side?: number;
}

export function Grid({ label, count, chosen, onChoose, onOpen, nameAt, cellAt, side = 46 }: GridProps) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [{ top, width, height }, setWindow] = useState({ top: 0, width: 0, height: 0 });
  const measure = ({ scrollTop, clientHeight, firstElementChild }: Element) =>
    setWindow({ top: scrollTop, width: firstElementChild!.clientWidth, height: clientHeight });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ target }]) => measure(target));
    observer.observe(scroller.current!);
    return () => observer.disconnect();
  }, []);

  const least = matchMedia("(pointer: coarse)").matches ? Math.max(side, 44) : side;
  const columns = Math.max(1, Math.floor(width / least));
  const step = width / columns;
  useLayoutEffect(() => {
    if (chosen < 0) return;
    const element = scroller.current!;
    const y = Math.floor(chosen / columns) * step;
    element.scrollTop = Math.min(y, Math.max(element.scrollTop, y + step - height));
  }, [chosen, width]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && chosen >= 0 && onOpen) {
      event.preventDefault();
      onOpen(chosen);
    }
    const move = {
      ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -count, End: count,
    }[event.key];
    if (!move) return;
    event.preventDefault();
    onChoose(Math.max(0, Math.min(chosen + move, count - 1)));
  };
  const first = width ? Math.max(0, Math.floor(top / step) - 1) * columns : 0;
  const end = width ? Math.min(count, (Math.ceil((top + height) / step) + 1) * columns) : 0;
  const indices = Array.from({ length: Math.max(0, end - first) }, (_, offset) => first + offset);
  return (
    <div ref={scroller} class="pick-grid" role="listbox" aria-label={label} tabIndex={0} onKeyDown={onKeyDown}
      aria-activedescendant={indices.includes(chosen) ? `${id}-${chosen}` : undefined}
      onScroll={({ currentTarget }) => measure(currentTarget)}>
      <div style={{ height: `${Math.ceil(count / columns) * step}px` }}>
        {indices.map((index) => (
          <div key={index} id={`${id}-${index}`} role="option" aria-selected={index === chosen}
            aria-label={nameAt(index)} aria-posinset={index + 1} aria-setsize={count} data-tip={nameAt(index)}
            style={{
              left: `${(index % columns) * step}px`, top: `${Math.floor(index / columns) * step}px`,
              width: `${step}px`, height: `${step}px`,
            }}
            onClick={() => onChoose(index)} onDblClick={() => onOpen?.(index)}>
            {cellAt(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
