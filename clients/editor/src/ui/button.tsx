import type { LucideIcon } from "lucide-preact";
import type { ComponentProps } from "preact";
import { useRef } from "preact/hooks";
import { spellKeys, useShortcuts } from "./shortcuts.js";

type Plain = Omit<ComponentProps<"button">, "icon" | "label" | "class" | "ref"> & { class?: string };

interface ButtonProps extends Plain { icon?: LucideIcon; kind?: "primary" | "danger" | "quiet" }

export function Button({ icon: Icon, kind, class: more = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={`button ${kind ?? ""} ${more}`} {...rest}>
      {Icon && <Icon size={16} />}{children}
    </button>
  );
}

interface IconButtonProps extends Plain {
  icon: LucideIcon;
  /** Its tooltip and its accessible name. */
  label: string;
  /** These keys click it, and the help lists them under `group`. */
  shortcut?: string;
  group?: string;
  pressed?: boolean;
}

export function IconButton(props: IconButtonProps) {
  const { icon: Icon, label, shortcut, group = "General", pressed, class: more = "", ...rest } = props;
  const button = useRef<HTMLButtonElement>(null);
  useShortcuts(group, shortcut ? [{ keys: shortcut, label, run: () => button.current?.click() }] : []);
  return (
    <button ref={button} type="button" class={`icon-button ${more}`} aria-label={label} aria-pressed={pressed}
      data-tip={label} data-keys={shortcut && spellKeys(shortcut)} {...rest}>
      <Icon size={18} />
    </button>
  );
}
