// The keys that work at the moment, which the help dialog lists too.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

export interface Shortcut {
  /** Such as "B", "Shift+R", "Mod+Z" or "Escape". Mod is Ctrl, or Command on a Mac. */
  keys: string;
  label: string;
  /** Without it the entry is only listed, and `keys` may be any text, such as "Right drag". */
  run?: () => void;
}

interface Registration { group: string; shortcuts: Shortcut[] }

export const registrations = signal<{ current: Registration }[]>([]);

/** They work while the component is mounted. `group` is their heading in the help. */
export function useShortcuts(group: string, shortcuts: Shortcut[]): void {
  const latest = useRef({ group, shortcuts });
  latest.current = { group, shortcuts };
  const hasAny = shortcuts.length > 0;
  useLayoutEffect(() => {
    if (!hasAny) return undefined;
    registrations.value = [...registrations.peek(), latest];
    return () => void (registrations.value = registrations.peek().filter((other) => other !== latest));
  }, [hasAny]);
}

export const spellKeys = (keys: string) => keys.replace("Mod", /Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl");

/** Whether the key belongs to a field, a menu or a dialog. */
export function isTyping({ target }: KeyboardEvent): boolean {
  const owners = "input:not([type=checkbox], [type=range]), textarea, select, [role=menu]";
  return (target instanceof Element && target.closest(owners) !== null) || !!document.querySelector("dialog[open]");
}

function keysOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  // Which signs take Shift, Option or AltGr (which can read as Ctrl and Alt) depends on the keyboard's layout.
  if (/^[^a-z]$/i.test(key) && !metaKey && (altKey || !ctrlKey)) return key;
  return [(ctrlKey || metaKey) && "mod", altKey && "alt", shiftKey && "shift", key.toLowerCase()]
    .filter(Boolean).join("+");
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || isTyping(event)) return;
  const pressed = keysOf(event);
  const shortcut = registrations.value.flatMap(({ current }) => current.shortcuts)
    .findLast(({ keys, run }) => run && keys.toLowerCase() === pressed);
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run?.();
});
