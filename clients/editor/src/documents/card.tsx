// One document on the documents page.
import { Box, Download, Trash2 } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Listed } from "../account/api.js";
import { keyFor } from "../account/keys.js";
import { linkTo } from "../account/route.js";
import { Avatar } from "../people/avatar.js";
import { useAnswer } from "../ui/async.js";
import { Menu } from "../ui/index.js";
import { spellNumber } from "../ui/spell.js";
import { type Thumbnail, drawThumbnail, keptThumbnail } from "./thumbnails.js";

const MOST_AVATARS = 4;
/** The server names no more. */
const MOST_LISTED = 32;
/** While the page stays open, a document that keeps changing is drawn at most this often. */
const REDRAW_MS = 60_000;

function Picture({ name, revision }: Listed) {
  const frame = useRef<HTMLDivElement>(null);
  const [isInSight, setInSight] = useState(false);
  const [shown, setShown] = useState<Thumbnail>();
  const [leaving, opened] = useMemo(() => [new AbortController(), Date.now()] as const, []);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInSight(entries.at(-1)!.isIntersecting));
    observer.observe(frame.current!);
    return () => {
      observer.disconnect();
      leaving.abort();
    };
  }, []);
  const isResting = shown?.image && shown.time > Math.max(opened, Date.now() - REDRAW_MS);
  const { isPending } = useAnswer(async () => {
    if (!isInSight || isResting) return;
    const kept = shown ?? await keptThumbnail(name);
    setShown(kept);
    if (kept?.revision !== revision) setShown(await drawThumbnail(name, revision, leaving.signal));
  }, [isInSight, isResting, revision]);
  const address = useMemo(() => shown?.image && URL.createObjectURL(shown.image), [shown?.image]);
  useEffect(() => () => address && URL.revokeObjectURL(address), [address]);
  return (
    <div ref={frame} class="card-picture" aria-busy={isPending}>
      {address ? <img src={address} alt="" /> : <Box size={36} strokeWidth={1.25} />}
    </div>
  );
}

export function Card({ doc, onDownload, onDelete }: { doc: Listed; onDownload: () => void; onDelete: () => void }) {
  const { name, revision, online = [] } = doc;
  const role = keyFor(name)?.role;
  const items = [
    { label: "Download…", icon: Download, run: onDownload },
    ...(role === "admin" ? [{ label: "Delete…", icon: Trash2, danger: true, run: onDelete }] : []),
  ];
  return (
    <li class="card" aria-label={name}>
      <Picture {...doc} />
      {online.length > 0 && (
        <div class="card-online">
          {online.slice(0, MOST_AVATARS).map((person) => <Avatar key={person.user} {...person} hasTip />)}
          <span>{online.length}{online.length >= MOST_LISTED && "+"} online</span>
        </div>
      )}
      <div class="row">
        <div class="grow">
          <a class="ellipsis" href={linkTo(name)}>{name}</a>
          <small class="muted">Revision {spellNumber(revision)}{role === "viewer" && " · view only"}</small>
        </div>
        <Menu label={`Actions for ${name}`} items={items} />
      </div>
    </li>
  );
}
