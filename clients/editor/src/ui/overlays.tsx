import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Confirmation } from "./dialog.js";
import { placeAt } from "./place.js";
import { Toasts } from "./toasts.js";

const TIP_DELAY_MS = 300;

/** Shows the `data-tip` and `data-keys` of the element that the mouse or the keyboard is on. */
function Tooltip() {
  const tip = useRef<HTMLDivElement>(null);
  const [shown, setShown] = useState<{ anchor: HTMLElement } | null>(null);
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    let timer: number | undefined;
    const hide = () => {
      clearTimeout(timer);
      setShown(null);
    };
    const show = ({ target }: Event, selector: string) => {
      const anchor = target instanceof Element && target.closest<HTMLElement>(selector);
      hide();
      if (anchor) timer = setTimeout(() => anchor.isConnected && setShown({ anchor }), TIP_DELAY_MS);
    };
    addEventListener("pointerover", (event) => event.pointerType === "mouse" && show(event, "[data-tip]"), options);
    addEventListener("focusin", (event) => show(event, "[data-tip]:focus-visible"), options);
    for (const name of ["pointerdown", "pointerout", "focusout", "keydown", "wheel"]) {
      addEventListener(name, hide, options);
    }
    return () => listening.abort();
  }, []);
  useLayoutEffect(() => {
    if (!shown) return undefined;
    tip.current!.togglePopover(true);
    placeAt(tip.current!, shown.anchor, "center");
    const observer = new MutationObserver(() => setShown({ ...shown }));
    observer.observe(shown.anchor, { attributeFilter: ["data-tip"] });
    return () => observer.disconnect();
  }, [shown]);
  if (!shown) return null;
  const { tip: text, keys } = shown.anchor.dataset;
  return <div ref={tip} class="tooltip" popover="manual" aria-hidden="true">{text}{keys && <kbd>{keys}</kbd>}</div>;
}

/** What floats above every page. */
export function Overlays() {
  return <><Confirmation /><Toasts /><Tooltip /></>;
}
