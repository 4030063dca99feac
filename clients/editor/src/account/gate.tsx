// The pages that come before a document or the list: signing in, and joining by an invite.
import "./account.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Problem, useAction, useAnswer } from "../ui/async.js";
import { Button, Field } from "../ui/index.js";
import { keys } from "./keys.js";
import { type Arrival, DOCUMENT_NAME, arrival, linkTo, readArrival, settleAt } from "./route.js";
import { checkKeys, explainRefusal, recall, redeem, signIn } from "./sign-in.js";

const MAX_NAME_LETTERS = 40;

export const Brand = () => <span class="brand"><img src="icon.svg" alt="" />voxsync</span>;

function Gate({ title, onSubmit, children }: { title: string; onSubmit?: () => void; children: ComponentChildren }) {
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current!.querySelector("input")?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit?.();
  };
  return (
    <main class="gate">
      <Brand />
      <form ref={form} class="floating" onSubmit={submit}><h1>{title}</h1>{children}</form>
    </main>
  );
}

/** A field for a token, an invite's link or its code, and the way to use what it holds. */
export function useAccessField() {
  const [text, setText] = useState("");
  const { run, isBusy, error } = useAction();
  const submit = () => run(async () => {
    const given = text.replace(/^\s*Bearer |\s/g, "");
    const brought = given.startsWith("vxi_") ? { invite: given } : readArrival(given.split("#")[1] ?? "");
    if (brought) arrival.value = brought;
    else await signIn(given);
    setText("");
  });
  const field = (
    <>
      <Field label="Invite link or token">
        <input required autoComplete="off" autoCapitalize="off" spellcheck={false} value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)} />
      </Field>
      <Problem text={error} />
    </>
  );
  return { field, submit, isBusy };
}

/** `name` is the document that was asked for, and `refusal` why the key for it has stopped working. */
export function SignInPage({ name, refusal }: { name?: string; refusal?: string }) {
  const { field, submit, isBusy } = useAccessField();
  // An admin may have let the user in again.
  useAnswer(checkKeys, []);
  return (
    <Gate title={name ? `Sign in to open ${name}` : "Sign in"} onSubmit={submit}>
      {refusal ? <Problem text={explainRefusal("token", refusal)} />
        : <p class="muted">Open your invite link, or paste it here.</p>}
      {field}
      <Button type="submit" kind="primary" disabled={isBusy}>Sign in</Button>
      {name && keys.value.length > 0 && <a href={linkTo()}>Your documents</a>}
      <p class="muted gate-help">
        If you run this server, <code>voxsync invite DOC</code> prints a link, and <code>voxsyncd token</code> a token.
      </p>
    </Gate>
  );
}

function NameForm({ code }: { code: string }) {
  const [name, setName] = useState(keys.peek().find(({ invite }) => invite)?.name ?? "");
  const { run, isBusy, error } = useAction();
  const join = () => run(async () => settleAt(await redeem(code, name.trim(), false)));
  return (
    <Gate title="You are invited" onSubmit={join}>
      <p class="muted">The others see your name beside your cursor and your edits.</p>
      <Field label="Your name">
        <input required pattern=".*\S.*" maxLength={MAX_NAME_LETTERS} autoComplete="nickname" value={name}
          onInput={({ currentTarget }) => setName(currentTarget.value)} />
      </Field>
      <Problem text={error} />
      <Button type="submit" kind="primary" disabled={isBusy}>Join</Button>
      <Button kind="quiet" onClick={() => settleAt()}>Not now</Button>
    </Gate>
  );
}

/** Gives whether it still needs a name. */
async function enter({ invite, name, token, doc }: Arrival): Promise<boolean> {
  if (invite === undefined) {
    await signIn(token!);
    settleAt(doc && DOCUMENT_NAME.test(doc) ? doc : undefined);
    return false;
  }
  const target = await recall(invite) ?? (name && await redeem(invite, name, true));
  if (target) settleAt(target);
  return !target;
}

export function ArrivalPage({ brought }: { brought: Arrival }) {
  const { value: needsName, error, isPending } = useAnswer(() => enter(brought), [brought]);
  if (isPending) return null;
  if (!error) return needsName ? <NameForm code={brought.invite!} /> : null;
  return (
    <Gate title="This link does not work">
      <Problem text={error} />
      <Button onClick={() => settleAt()}>{keys.value.length ? "Your documents" : "Sign in another way"}</Button>
    </Gate>
  );
}
