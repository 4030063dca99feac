import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./button.js";

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Called by Enter and by a button of the type "submit", once the fields are valid. It gets those with a name. */
  onSubmit?: (values: Record<string, string>) => void;
  /** The buttons at the bottom. */
  actions?: ComponentChildren;
  wide?: boolean;
  children: ComponentChildren;
}

/** It is open, and modal, for as long as it is rendered. */
export function Dialog({ title, onClose, onSubmit, actions, wide, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    // Closing gives the focus back.
    return () => element.close();
  }, []);
  const instead = (act: () => void) => (event: Event) => {
    // A file input's `cancel` and an inner dialog's `submit` bubble.
    if (event.target !== event.currentTarget) return;
    event.preventDefault();
    act();
  };
  const submit = () =>
    onSubmit?.(Object.fromEntries(new FormData(dialog.current!.querySelector("form")!)) as Record<string, string>);
  return (
    <dialog ref={dialog} class={wide ? "dialog wide" : "dialog"} aria-labelledby={titleId} onCancel={instead(onClose)}>
      <form onSubmit={instead(submit)}>
        <h2 id={titleId}>{title}</h2>
        <div class="dialog-body">{children}</div>
        {actions && <footer>{actions}</footer>}
        <button type="button" class="icon-button dialog-close" aria-label="Close" onClick={onClose}>
          <X size={18} />
        </button>
      </form>
    </dialog>
  );
}

interface Question { title: string; text: string; action: string }

const asked = signal<(Question & { answer: (yes: boolean) => void }) | null>(null);

/** Before something that cannot be undone. `action` is the text on the button that says yes. */
export function askToConfirm(question: Question): Promise<boolean> {
  return new Promise<boolean>((answer) => (asked.value = { ...question, answer })).finally(() => (asked.value = null));
}

export function Confirmation() {
  if (!asked.value) return null;
  const { title, text, action, answer } = asked.value;
  const actions = (
    <>
      <Button onClick={() => answer(false)}>Cancel</Button>
      <Button kind="danger" onClick={() => answer(true)}>{action}</Button>
    </>
  );
  return <Dialog title={title} onClose={() => answer(false)} actions={actions}><p>{text}</p></Dialog>;
}
