import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Confirmation } from "./dialog.js";
import { placeAt } from "./place.js";
import { Toasts } from "./toasts.js";

/** Shows the `data-tip` and `data-keys` of the element that the mouse or the keyboard is on. */
function Tooltip() {
  const tip = useRef<HTMLDivElement>(null);
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    const show = ({ target }: Event, selector: string) =>
      setAnchor(target instanceof Element ? target.closest<HTMLElement>(selector) : null);
    addEventListener("pointerover", (event) => event.pointerType === "mouse" && show(event, "[data-tip]"), options);
    addEventListener("focusin", (event) => show(event, "[data-tip]:focus-visible"), options);
    for (const name of ["pointerdown", "pointerout", "focusout", "keydown", "scroll"]) {
      addEventListener(name, () => setAnchor(null), options);
    }
    return () => listening.abort();
  }, []);
  useLayoutEffect(() => {
    tip.current!.togglePopover(false);
    if (!anchor) return;
    tip.current!.showPopover();
    placeAt(tip.current!, anchor, "center");
  }, [anchor]);
  return (
    <div ref={tip} class="tooltip" popover="manual" aria-hidden="true">
      {anchor?.dataset.tip}{anchor?.dataset.keys && <kbd>{anchor.dataset.keys}</kbd>}
    </div>
  );
}

/** What floats above every page. */
export function Overlays() {
  return <><Confirmation /><Toasts /><Tooltip /></>;
}
