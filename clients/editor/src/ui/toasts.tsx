import { signal } from "@preact/signals";
import { CircleAlert, Info, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./button.js";

interface Toast { text: string; kind: "info" | "error" }

const INFO_MS = 5000;
const MOST = 4;

const toasts = signal<Toast[]>([]);

const dismiss = (gone: Toast) => (toasts.value = toasts.peek().filter((other) => other !== gone));

/** An error stays until it is dismissed. The same text is shown once. */
export function toast(text: string, kind: Toast["kind"] = "info"): void {
  const added = { text, kind };
  toasts.value = [...toasts.peek().filter((other) => other.text !== text), added].slice(-MOST);
  if (kind === "info") setTimeout(dismiss, INFO_MS, added);
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const toastError = (error: unknown) => toast(messageOf(error), "error");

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
        <div key={shown.text} class={`toast ${shown.kind}`} role="alert">
          {shown.kind === "error" ? <CircleAlert size={18} /> : <Info size={18} />}
          <span>{shown.text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}
