// Takes back what one user did. It is no dialog, so that the view stays free to look at the preview.
import { ArrowLeft } from "lucide-preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { Box, Command, Point } from "voxsync";
import { type Session, useSession } from "../session/session.js";
import { Problem, useAction } from "../ui/async.js";
import { Button, Field, IconButton, counted } from "../ui/index.js";
import { boxAround, centreOf } from "../view/space.js";
import { takeBack } from "./revisions.js";

const MINUTE_MS = 60_000;
const SPANS = {
  "In the last 10 minutes": 10 * MINUTE_MS, "In the last hour": 60 * MINUTE_MS, "In the last day": 1440 * MINUTE_MS,
  "In the last week": 7 * 1440 * MINUTE_MS, "Ever": 0,
};

/** An item of a dry run, as in docs/requests.md. */
interface Difference {
  layerId?: string; templateId?: string; layerName?: string; list?: string;
  change: "added" | "removed" | "changed";
  cells?: number; entries?: number; fields?: string[]; min?: Point; max?: Point;
}

interface DryRun { revision: number; changes: Difference[]; leftAlone?: number }

interface Preview extends DryRun { command: Command; inputs: string }

const LISTS: Record<string, string> = { materialGroups: "material groups", blendGroups: "blend groups" };

function subjectOf({ layers }: Session, { layerId, templateId, layerName, list = "" }: Difference): string {
  if (layerId) return `Layer ${layers.value.find(({ id }) => id === layerId)?.name ?? layerId}`;
  if (templateId) return `Template ${templateId}`;
  return layerName ? `Objects in ${layerName}` : `The ${LISTS[list] ?? list}`;
}

function effectOf({ change, cells, entries, fields = [], list }: Difference): string {
  const fate = change === "changed" || list ? fields : [change === "added" ? "comes back" : "goes"];
  return [...fate, cells && counted(cells, "voxel"), entries && counted(entries, "change")].filter(Boolean).join(", ");
}

const boxesOf = ({ changes }: DryRun): Box[] =>
  changes.flatMap(({ layerId, min, max }) => (layerId && min && max ? { min, max } : []));

function Changes({ preview }: { preview: Preview }) {
  const session = useSession();
  useEffect(() => {
    const boxes = session.highlights.value = boxesOf(preview);
    if (boxes.length > 0) session.goTo.value = centreOf(boxAround(boxes));
    return () => void (session.highlights.value = []);
  }, [preview]);
  return (
    <div class="rollback-preview" role="status">
      {preview.changes.length === 0 ? <p>There is nothing to take back.</p> : <h3 class="caption">Would change</h3>}
      {preview.changes.map((difference) => (
        <p class="row">
          <span class="grow ellipsis">{subjectOf(session, difference)}</span><span>{effectOf(difference)}</span>
        </p>
      ))}
      {!!preview.leftAlone && <p class="muted">It would spare {counted(preview.leftAlone, "later change")}.</p>}
    </div>
  );
}

interface RollbackProps { user: string; known: string[]; onClose: () => void }

export function Rollback({ user: first, known, onClose }: RollbackProps) {
  const session = useSession();
  const { doc, past, selection } = session;
  const listId = useId();
  const [user, setUser] = useState(first);
  const [span, setSpan] = useState(SPANS["In the last hour"]);
  const [isBoxed, setBoxed] = useState(false);
  const [latest, setLatest] = useState<Preview>();
  const { run, isBusy, error } = useAction();
  const box = isBoxed ? selection.value : null;
  const inputs = JSON.stringify([user, span, box]);
  const preview = latest?.inputs === inputs ? latest : undefined;
  const lookAhead = (event: Event) => {
    event.preventDefault();
    past.value = null;
    run(async () => {
      const command = { action: "rolled-back", users: [user], since: span && Date.now() - span, ...box };
      const result = await doc.request<DryRun>("submit", { commands: [command], dryRun: true });
      // What the user does after the preview was never shown, and so it stays.
      setLatest({ ...result, command: { ...command, until: result.revision }, inputs });
    });
  };
  const apply = () => run(async () => await takeBack(session, preview!.command, `Rolled back ${user}.`) && onClose());
  return (
    <form class="history-section rollback" aria-label="Roll back a user" onSubmit={lookAhead}>
      <header>
        <IconButton icon={ArrowLeft} label="Back to the history" onClick={onClose} /><h3>Roll back a user</h3>
      </header>
      <p class="muted">This takes back their edits, and spares what others have built since.</p>
      <Field label="User">
        <input required list={listId} autoCapitalize="off" spellcheck={false} value={user}
          onInput={({ currentTarget }) => setUser(currentTarget.value)} />
      </Field>
      <datalist id={listId}>{known.map((name) => <option key={name} value={name} />)}</datalist>
      <Field label="Edits made">
        <select value={span} onChange={({ currentTarget }) => setSpan(Number(currentTarget.value))}>
          {Object.entries(SPANS).map(([label, ms]) => <option value={ms}>{label}</option>)}
        </select>
      </Field>
      {selection.value && (
        <label class="row">
          <input type="checkbox" checked={isBoxed} onChange={() => setBoxed(!isBoxed)} />Only in the selection
        </label>
      )}
      {preview && <Changes preview={preview} />}
      <Problem text={error} />
      <div class="row">
        <Button type="submit" kind={preview ? undefined : "primary"} disabled={isBusy}>Preview</Button>
        <Button kind="danger" disabled={isBusy || !preview?.changes.length} onClick={apply}>Roll back</Button>
      </div>
    </form>
  );
}
