// The slider over all revisions. It reads only the one under its thumb, so their number costs nothing.
import "./history.css";
import { ChevronLeft, ChevronRight, GitFork, RotateCcw } from "lucide-preact";
import { useState } from "preact/hooks";
import { UserName } from "../people/avatar.js";
import { type Past, useSession } from "../session/session.js";
import { useAnswer } from "../ui/async.js";
import { Button, IconButton } from "../ui/index.js";
import { spellNumber, spellTime } from "../ui/spell.js";
import { ForkDialog } from "./fork-dialog.js";
import { describe, isPanelOpen, readHistory, restore, useHead } from "./revisions.js";

function Scrubber() {
  const session = useSession();
  const { doc, past, role, status } = session;
  const head = Math.max(useHead(), past.value?.revision ?? 0);
  const [forking, setForking] = useState<Past>();
  const [typed, setTyped] = useState<string>();
  const at = past.value?.revision ?? head;
  const isOnline = status.value.state === "online";
  const { value } = useAnswer(() => readHistory(doc, { before: at + 1, limit: 1 }), [at, isOnline]);
  const first = Math.min(value?.oldest ?? 0, head);
  const [entry] = value?.revisions ?? [];
  const show = (revision: number) => {
    past.value = revision >= head ? null : { revision: Math.max(first, revision) };
  };
  const showTyped = (text: string) => {
    setTyped(undefined);
    if (/^\d[\d,]*$/.test(text.trim())) show(Number(text.replaceAll(",", "")));
  };
  return (
    <section class="timeline floating" aria-label="Timeline" data-past={past.value !== null}>
      <fieldset class="row" disabled={!isOnline}>
        <IconButton icon={ChevronLeft} label="Earlier revision" shortcut="," group="History" disabled={at <= first}
          onClick={() => show(at - 1)} />
        <input class="grow" type="range" aria-label="Revision" min={first} max={head} value={at}
          onInput={({ currentTarget }) => show(currentTarget.valueAsNumber)} />
        <IconButton icon={ChevronRight} label="Later revision" shortcut="." group="History" disabled={!past.value}
          onClick={() => show(at + 1)} />
        <input class="timeline-number" inputMode="numeric" aria-label="Go to revision"
          style={{ width: `${spellNumber(head).length + 3}ch` }} value={typed ?? spellNumber(at)}
          onFocus={({ currentTarget }) => currentTarget.select()} onBlur={() => setTyped(undefined)}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onChange={({ currentTarget }) => showTyped(currentTarget.value)} />
        <span class="muted">of {spellNumber(head)}</span>
      </fieldset>
      <div class="row">
        <div class="row grow timeline-entry">
          {past.value?.snapshot && <strong class="ellipsis">{past.value.snapshot}</strong>}
          {entry && <UserName user={entry.user} />}
          <span class="ellipsis muted">
            {entry ? `${describe(entry.actions)} · ${spellTime(entry.time)}` : value && at === 0 && "The beginning"}
          </span>
        </div>
        {past.value && role.value === "admin" && (
          <>
            <IconButton icon={GitFork} label="Fork from here" onClick={() => setForking(past.value!)} />
            <Button icon={RotateCcw} onClick={() => void restore(session, past.value!)}>Restore</Button>
          </>
        )}
        {past.value ? <Button kind="primary" onClick={() => (past.value = null)}>Back to now</Button>
          : <span class="timeline-live">Now</span>}
      </div>
      {forking && <ForkDialog past={forking} onClose={() => setForking(undefined)} />}
    </section>
  );
}

export function Timeline() {
  return useSession().past.value || isPanelOpen.value ? <Scrubber /> : null;
}
