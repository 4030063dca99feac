// What several panels are made of.
import { Eye, EyeOff, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSession } from "../session/session.js";
import { CancelOr } from "../ui/async.js";
import { Dialog, Field, IconButton } from "../ui/index.js";

export function Empty({ icon: Icon, children }: { icon: LucideIcon; children: ComponentChildren }) {
  return <div class="panel-empty"><Icon size={24} /><p>{children}</p></div>;
}

export function VisibilityButton({ visible, set }: { visible: boolean; set: (visible: boolean) => void }) {
  const { readOnly } = useSession();
  return (
    <IconButton icon={visible ? Eye : EyeOff} label={visible ? "Hide" : "Show"} disabled={readOnly.value}
      onClick={() => set(!visible)} />
  );
}

interface FormProps {
  title: string;
  /** The text on the button that submits. */
  action: string;
  onSubmit: (values: Record<string, string>) => void;
  onClose: () => void;
  children: ComponentChildren;
}

/** A dialog that closes once it is submitted. */
export function FormDialog({ title, action, onSubmit, onClose, children }: FormProps) {
  const actions = <CancelOr label={action} onCancel={onClose} />;
  const submit = (values: Record<string, string>) => {
    onClose();
    onSubmit(values);
  };
  return <Dialog title={title} actions={actions} onSubmit={submit} onClose={onClose}>{children}</Dialog>;
}

export const selectAll = ({ currentTarget }: { currentTarget: HTMLInputElement }) => currentTarget.select();

export function NameField({ initial, required = true }: { initial?: string; required?: boolean }) {
  return (
    <Field label="Name">
      <input name="name" required={required} autocomplete="off" defaultValue={initial} onFocus={selectAll} />
    </Field>
  );
}

function NameInput({ initial, finish }: { initial: string; finish: (name: string, byKey: boolean) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const isOver = useRef(false);
  useLayoutEffect(() => {
    input.current!.focus();
    input.current!.select();
  }, []);
  // Taking the input away blurs it.
  const end = (name: string, byKey: boolean) => {
    if (!isOver.current) finish(name.trim(), byKey);
    isOver.current = true;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    end(event.key === "Enter" ? input.current!.value : initial, true);
  };
  return (
    <input ref={input} class="grow" aria-label="Name" defaultValue={initial} onKeyDown={onKeyDown}
      onBlur={({ currentTarget }) => end(currentTarget.value, false)} />
  );
}

/** Gives a row's name as a button that a double click, F2 or `rename()` turns into a field. */
export function useRowName(name: string, isActive: boolean, onClick: () => void, onRename: (name: string) => void) {
  const { readOnly } = useSession();
  const button = useRef<HTMLButtonElement>(null);
  const [mode, setMode] = useState<"shown" | "renaming" | "focused">("shown");
  useLayoutEffect(() => void (mode === "focused" && button.current!.focus()), [mode]);
  const rename = () => void (readOnly.value || setMode("renaming"));
  const finish = (typed: string, byKey: boolean) => {
    setMode(byKey ? "focused" : "shown");
    if (typed && typed !== name) onRename(typed);
  };
  const label = mode === "renaming" ? <NameInput initial={name} finish={finish} /> : (
    <button ref={button} type="button" class="row-name ellipsis" aria-current={isActive} onClick={onClick}
      onDblClick={rename} onKeyDown={({ key }) => key === "F2" && rename()}>{name}</button>
  );
  return { label, rename };
}
