import { signal } from "@preact/signals";
import { CircleAlert, Info, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, IconButton } from "./button.js";

interface Extras {
  /** It takes the place of a toast with the same key, which is its text unless given. */
  key?: string;
  action?: { label: string; run: () => void };
}

interface Toast extends Extras { text: string; kind: "info" | "error" }

const INFO_MS = 5000;
const MOST = 4;

const toasts = signal<Toast[]>([]);

const dismiss = (gone: Toast) => (toasts.value = toasts.peek().filter((other) => other !== gone));

/** An error stays until it is dismissed. */
export function toast(text: string, kind: Toast["kind"] = "info", extras?: Extras): void {
  const added = { text, kind, key: text, ...extras };
  toasts.value = [...toasts.peek().filter((other) => other.key !== added.key), added].slice(-MOST);
  if (kind === "info") setTimeout(dismiss, INFO_MS, added);
}

export const isShown = (key: string) => toasts.peek().some((shown) => shown.key === key);

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const toastError = (error: unknown) => toast(messageOf(error), "error");

function act(shown: Toast): void {
  dismiss(shown);
  shown.action?.run();
}

export function Toasts() {
  const stack = useRef<HTMLDivElement>(null);
  // Showing it anew puts it above any dialog.
  useLayoutEffect(() => {
    stack.current!.togglePopover(false);
    stack.current!.togglePopover(toasts.value.length > 0);
  }, [toasts.value]);
  return (
    <div ref={stack} class="toasts" popover="manual">
      {toasts.value.map((shown) => (
        <div key={shown.key} class={`toast ${shown.kind}`} role="alert">
          {shown.kind === "error" ? <CircleAlert size={18} /> : <Info size={18} />}
          <span>{shown.text}</span>
          {shown.action && <Button onClick={() => act(shown)}>{shown.action.label}</Button>}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}
