// Components that wait for the server.
import { CircleAlert } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button.js";
import { messageOf } from "./toasts.js";

export interface Answer<Value> {
  /** The last one that came, which may be to an earlier question. */
  value?: Value;
  error?: string;
  isPending: boolean;
}

/** Asks again when `inputs` change. One question is out at a time, and those in between are skipped. */
export function useAnswer<Value>(ask: () => Promise<Value>, inputs: unknown[]): Answer<Value> {
  const [answer, setAnswer] = useState<{ value?: Value; error?: string; inputs?: unknown[] }>({});
  const queue = useRef<{ next?: () => Promise<void>; isRunning?: boolean }>({}).current;
  const drain = async () => {
    queue.isRunning = true;
    for (let next; (next = queue.next);) {
      queue.next = undefined;
      await next();
    }
    queue.isRunning = false;
  };
  useEffect(() => {
    queue.next = async () => {
      try {
        setAnswer({ value: await ask(), inputs });
      } catch (error) {
        setAnswer(({ value }) => ({ value, error: messageOf(error), inputs }));
      }
    };
    if (!queue.isRunning) void drain();
    return () => (queue.next = undefined);
  }, inputs);
  return { ...answer, isPending: !answer.inputs?.every((input, index) => Object.is(input, inputs[index])) };
}

/** For what a button starts. `run` does nothing while the last is under way. */
export function useAction() {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const isRunning = useRef(false);
  const run = (act: () => Promise<unknown>) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    void act().then(() => ({}), (error) => ({ error: messageOf(error) })).then((outcome) => {
      isRunning.current = false;
      setState(outcome);
    });
  };
  return { ...state, run };
}

/** The server's messages start in lower case. */
export function Problem({ text }: { text?: string }) {
  if (!text) return null;
  return <p class="problem" role="alert"><CircleAlert size={16} />{text[0].toUpperCase() + text.slice(1)}</p>;
}

/** The actions of a dialog with a form. */
export function CancelOr({ label, disabled, onCancel }: { label: string; disabled?: boolean; onCancel: () => void }) {
  return (
    <>
      <Button onClick={onCancel}>Cancel</Button>
      <Button type="submit" kind="primary" disabled={disabled}>{label}</Button>
    </>
  );
}
