import { Ellipsis, type LucideIcon } from "lucide-preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./button.js";
import { placeAt } from "./place.js";
import { moveFocus } from "./roving.js";

export interface MenuItem { label: string; run: () => void; icon?: LucideIcon; danger?: boolean; disabled?: boolean }

interface MenuProps { label: string; items: MenuItem[]; icon?: LucideIcon; disabled?: boolean }

const ENABLED = "[role=menuitem]:enabled";

/** An icon button that opens a list of actions. */
export function Menu({ label, items, icon = Ellipsis, disabled }: MenuProps) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!isOpen) return;
    placeAt(list.current!, list.current!.previousElementSibling!, "end");
    list.current!.querySelector<HTMLElement>(ENABLED)?.focus();
  }, [isOpen]);
  const choose = (run: () => void) => () => {
    list.current!.hidePopover();
    run();
  };
  return (
    <>
      <IconButton icon={icon} label={label} disabled={disabled} aria-haspopup="menu" popoverTarget={id} />
      <div ref={list} id={id} class="menu" role="menu" aria-label={label} popover="auto"
        onToggle={({ newState }) => setOpen(newState === "open")}
        onKeyDown={(event) => moveFocus(event, ENABLED, { ArrowDown: 1, ArrowUp: -1 })}>
        {isOpen && items.map(({ icon: Icon, ...item }) => (
          <button type="button" role="menuitem" class={item.danger ? "danger" : ""} disabled={item.disabled}
            onClick={choose(item.run)}>
            {Icon && <Icon size={16} />}<span>{item.label}</span>
          </button>
        ))}
      </div>
    </>
  );
}
