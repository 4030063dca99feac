// Who is in the open document.
import "./people.css";
import { LocateFixed, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Peer } from "voxsync";
import { type Session, useSession } from "../session/session.js";
import { Button, Dialog } from "../ui/index.js";
import { Avatar } from "./avatar.js";

const MOST_AVATARS = 4;

/** Each user once, however many tabs they have, and this one first. */
function peopleOf({ doc, peers }: Session): Peer[] {
  const isOwn = ({ user }: Peer) => Number(user === doc.identity?.user);
  return [...new Map(peers.value.map((peer) => [peer.user, peer])).values()].sort((a, b) => isOwn(b) - isOwn(a));
}

/** A script has no cursor, and neither has a tab that only delivers stored edits. */
function visit(session: Session, { user, peer }: Peer): void {
  const seen = [...session.doc.peers.values()].findLast((other) => other.user === user && other.presence);
  session.visit.value = { peer: seen?.peer ?? peer };
}

function PeopleDialog({ people, onClose }: { people: Peer[]; onClose: () => void }) {
  const session = useSession();
  const goTo = (person: Peer) => () => {
    onClose();
    visit(session, person);
  };
  return (
    <Dialog title="People here" onClose={onClose}>
      <ul class="entries">
        {people.map((person, index) => (
          <li key={person.user} class="row">
            <Avatar user={person.user} name={person.name} />
            <div class="grow">
              <div class="ellipsis"><bdi>{person.name}</bdi>{index === 0 && <span class="muted"> (you)</span>}</div>
              <small class="muted">{person.role}{person.user !== person.name && ` · ${person.user}`}</small>
            </div>
            {index > 0 && <Button icon={LocateFixed} onClick={goTo(person)}>Go to</Button>}
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

export function People() {
  const session = useSession();
  const [isOpen, setOpen] = useState(false);
  const people = peopleOf(session);
  if (people.length === 0) return null;
  return (
    <div class="people">
      {people.slice(1, 1 + MOST_AVATARS).map((person) => (
        <button key={person.user} type="button" class="icon-button" aria-label={`Go to ${person.name}`}
          data-tip={`Go to ${person.name}`} onClick={() => visit(session, person)}>
          <Avatar user={person.user} name={person.name} />
        </button>
      ))}
      <Button kind="quiet" icon={Users} aria-label="People here" data-tip="People here" onClick={() => setOpen(true)}>
        {people.length}
      </Button>
      {isOpen && <PeopleDialog people={people} onClose={() => setOpen(false)} />}
    </div>
  );
}
