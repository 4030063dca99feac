// Who placed the picked voxel.
import { Undo2 } from "lucide-preact";
import type { Cell, Point } from "voxsync";
import { UserName } from "../people/avatar.js";
import { useSession } from "../session/session.js";
import { Problem, useAnswer } from "../ui/async.js";
import { IconButton } from "../ui/index.js";
import { fromNow, spellNumber } from "../ui/spell.js";
import { type Authorship, paramsOf } from "./revisions.js";

interface BlameProps { head: number; onRollBack?: (user: string) => void }

function Finding({ position, head, onRollBack }: BlameProps & { position: Point }) {
  const { doc, past, blocksById } = useSession();
  const params = { position, ...paramsOf(past.value) };
  const { value, error } = useAnswer(
    () => Promise.all([doc.request<Authorship | null>("blame", params), doc.request<Cell | null>("get", params)]),
    [past.value ?? head]);
  if (error || !value) return error ? <Problem text={error} /> : <p class="muted">Looking it up…</p>;
  const [blame, cell] = value;
  const block = cell ? blocksById.value.get(cell.blockId)?.name ?? `Block ${cell.blockId}` : "Air";
  const user = blame?.user;
  return (
    <>
      <p class="ellipsis">{block} <span class="muted">at {position.x}, {position.y}, {position.z}</span></p>
      {!blame ? <p class="muted">The history has no change to it.</p> : (
        <ul class="history-list">
          <li>
            <button type="button" data-tip="View that revision"
              onClick={() => (past.value = { revision: blame.revision })}>
              <UserName user={blame.user} />
              <small class="muted">
                {cell ? "Placed" : "Removed"} {fromNow(blame.time)} · revision {spellNumber(blame.revision)}
              </small>
            </button>
            {user && onRollBack && (
              <IconButton icon={Undo2} label={`Roll back ${user}`} onClick={() => onRollBack(user)} />
            )}
          </li>
        </ul>
      )}
    </>
  );
}

export function Blame(props: BlameProps) {
  const position = useSession().picked.value;
  return (
    <section class="history-section" aria-label="Who placed this">
      <header><h3 class="caption">Who placed this</h3></header>
      {position ? <Finding key={`${position.x} ${position.y} ${position.z}`} position={position} {...props} />
        : <p class="muted">Pick a voxel, with the pick tool or Alt and a click.</p>}
    </section>
  );
}
