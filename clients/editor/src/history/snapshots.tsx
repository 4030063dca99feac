import { Camera, Eye, GitFork, Plus, RotateCcw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { type Past, useSession } from "../session/session.js";
import { CancelOr, Problem, useAction, useAnswer } from "../ui/async.js";
import { Button, Dialog, Field, IconButton, Menu, askToConfirm, toastError } from "../ui/index.js";
import { fromNow, spellNumber } from "../ui/spell.js";
import { ForkDialog } from "./fork-dialog.js";
import { type Snapshot, restore } from "./revisions.js";

const FIRST_SHOWN = 4;

function NewSnapshotDialog({ onClose }: { onClose: () => void }) {
  const { doc } = useSession();
  const [name, setName] = useState("");
  const { run, isBusy, error } = useAction();
  const take = () => run(() => doc.request("snapshot.create", { name: name.trim() }).then(onClose));
  const actions = <CancelOr label="Take snapshot" disabled={isBusy} onCancel={onClose} />;
  return (
    <Dialog title="New snapshot" onClose={onClose} onSubmit={take} actions={actions}>
      <Field label="Name" hint="It keeps this moment, to view, restore or fork later.">
        <input required autoFocus value={name} onInput={({ currentTarget }) => setName(currentTarget.value)} />
      </Field>
      <Problem text={error} />
    </Dialog>
  );
}

export function Snapshots({ head }: { head: number }) {
  const session = useSession();
  const { doc, past, role } = session;
  const [isTaking, setTaking] = useState(false);
  const [showsAll, setShowsAll] = useState(false);
  const [forking, setForking] = useState<Past>();
  const [deleted, setDeleted] = useState<unknown>();
  const { value, error } = useAnswer(() => doc.request<{ snapshots: Snapshot[] }>("snapshot.list"),
    [head, isTaking, deleted]);
  const snapshots = [...value?.snapshots ?? []].reverse();
  const isAdmin = role.value === "admin";
  const remove = async (name: string) => {
    const text = "The document and its revisions stay as they are.";
    if (!await askToConfirm({ title: `Delete the snapshot “${name}”?`, text, action: "Delete" })) return;
    setDeleted(await doc.request("snapshot.delete", { name }));
    if (past.value?.snapshot === name) past.value = null;
  };
  const rowOf = ({ name, revision, time }: Snapshot) => {
    const then = { revision, snapshot: name };
    const view = () => (past.value = then);
    const items = [
      { label: "View", icon: Eye, run: view },
      { label: "Restore…", icon: RotateCcw, run: () => void restore(session, then) },
      { label: "Fork…", icon: GitFork, run: () => setForking(then) },
      { label: "Delete…", icon: Trash2, danger: true, run: () => void remove(name).catch(toastError) },
    ];
    return (
      <li key={name} aria-current={past.value?.snapshot === name}>
        <button type="button" class="row" onClick={view}>
          <Camera size={16} />
          <span class="grow">
            <span class="ellipsis">{name.startsWith("auto-") ? "Automatic" : name}</span>
            <small class="muted">Revision {spellNumber(revision)} · {fromNow(time)}</small>
          </span>
        </button>
        {isAdmin && <Menu label={`Actions for ${name}`} items={items} />}
      </li>
    );
  };
  return (
    <section class="history-section" aria-label="Snapshots">
      <header>
        <h3 class="caption">Snapshots</h3>
        {isAdmin && <IconButton icon={Plus} label="New snapshot" onClick={() => setTaking(true)} />}
      </header>
      <Problem text={error} />
      {value && snapshots.length === 0 && <p class="muted">None yet.</p>}
      <ul class="history-list">{(showsAll ? snapshots : snapshots.slice(0, FIRST_SHOWN)).map(rowOf)}</ul>
      {snapshots.length > FIRST_SHOWN && (
        <Button kind="quiet" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show all ${snapshots.length}`}
        </Button>
      )}
      {isTaking && <NewSnapshotDialog onClose={() => setTaking(false)} />}
      {forking && <ForkDialog past={forking} onClose={() => setForking(undefined)} />}
    </section>
  );
}
