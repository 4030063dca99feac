import "./history.css";
import { Undo2 } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { UserName } from "../people/avatar.js";
import { useSession } from "../session/session.js";
import { Problem, useAnswer } from "../ui/async.js";
import { Button, IconButton } from "../ui/index.js";
import { fromNow, spellNumber } from "../ui/spell.js";
import { Blame } from "./blame.js";
import { type Revision, describe, isPanelOpen, readHistory, useHead } from "./revisions.js";
import { Rollback } from "./rollback.js";
import { Snapshots } from "./snapshots.js";

const PAGE_REVISIONS = 500;
const PAUSE_MS = 5 * 60_000;

/** Revisions of one user, with no long pause between them. Its `revision` is the last. */
interface Spell extends Revision { first: number; firstTime: number }

function spellsOf(revisions: Revision[]): Spell[] {
  const spells: Spell[] = [];
  for (const one of revisions) {
    const last = spells.at(-1);
    const start = { first: one.revision, firstTime: one.time };
    if (last?.user !== one.user || last.firstTime - one.time > PAUSE_MS) spells.push({ ...one, ...start });
    else Object.assign(last, start, { actions: [...new Set([...last.actions, ...one.actions])] });
  }
  return spells;
}

function SpellRow({ spell, onRollBack }: { spell: Spell; onRollBack?: (user: string) => void }) {
  const { past } = useSession();
  const { first, revision, time, user, actions } = spell;
  const at = past.value?.revision ?? -1;
  return (
    <li aria-current={first <= at && at <= revision}>
      <button type="button" onClick={() => (past.value = { revision })}>
        <span class="row"><UserName user={user} /><small class="muted history-time">{fromNow(time)}</small></span>
        <small class="row muted">
          <span class="grow ellipsis">{describe(actions)}</span>
          {first < revision && `${spellNumber(first)}–`}{spellNumber(revision)}
        </small>
      </button>
      {onRollBack && (
        <span class="history-action">
          {user && <IconButton icon={Undo2} label={`Roll back ${user}`} onClick={() => onRollBack(user)} />}
        </span>
      )}
    </li>
  );
}

function OnlinePanel() {
  const { doc, role, peers } = useSession();
  const head = useHead();
  /** The `before` of each page that led here. */
  const [pages, setPages] = useState<number[]>([]);
  const [suspect, setSuspect] = useState<string>();
  const before = pages.at(-1);
  const { value, error } = useAnswer(() => readHistory(doc, { before, limit: PAGE_REVISIONS }), [before ?? -head]);
  const revisions = value?.revisions ?? [];
  const reached = revisions.at(-1)?.revision ?? 0;
  const onRollBack = role.value === "admin" ? setSuspect : undefined;
  if (suspect !== undefined && onRollBack) {
    const known = [...new Set([...revisions, ...peers.value].flatMap(({ user }) => user ?? []))];
    return <Rollback user={suspect} known={known} onClose={() => setSuspect(undefined)} />;
  }
  return (
    <>
      <Blame head={head} onRollBack={onRollBack} />
      <Snapshots head={head} />
      <section class="history-section" aria-label="Edits">
        <header>
          <h3 class="caption">Edits</h3>
          {onRollBack && <Button kind="quiet" onClick={() => onRollBack("")}>Roll back a user…</Button>}
        </header>
        <Problem text={error} />
        {value && revisions.length === 0 && <p class="muted">None yet.</p>}
        {pages.length > 0 && <Button kind="quiet" onClick={() => setPages(pages.slice(0, -1))}>Newer</Button>}
        <ul class="history-list">
          {spellsOf(revisions).map((spell) => <SpellRow key={spell.first} spell={spell} onRollBack={onRollBack} />)}
        </ul>
        {reached > (value?.oldest ?? 1) && (
          <Button kind="quiet" onClick={() => setPages([...pages, reached])}>Older</Button>
        )}
      </section>
    </>
  );
}

export function HistoryPanel() {
  const isOnline = useSession().status.value.state === "online";
  useLayoutEffect(() => {
    isPanelOpen.value = true;
    return () => void (isPanelOpen.value = false);
  }, []);
  return isOnline ? <OnlinePanel /> : <p class="history-offline muted">The history needs a connection.</p>;
}
