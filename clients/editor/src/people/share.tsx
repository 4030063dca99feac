// Invite links, for admins.
import "./people.css";
import { Check, Copy, TriangleAlert, UserPlus } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Role } from "voxsync";
import { serverUrl } from "../session/server.js";
import { useSession } from "../session/session.js";
import { Problem, useAction, useAnswer } from "../ui/async.js";
import { Button, Dialog, Field, askToConfirm } from "../ui/index.js";
import { fromNow } from "../ui/spell.js";

interface Invite {
  id: string;
  code?: string;
  role: Role;
  docs: string;
  by: string;
  created: number;
  accessExpires: number;
  state: "open" | "closed" | "expired" | "revoked";
}

const ROLES: Record<Role, string> = { editor: "Edit", viewer: "View", admin: "Edit and manage" };
const SPANS = { "1 hour": 3600, "1 day": 86400, "7 days": 7 * 86400, "30 days": 30 * 86400 };

const isOnLoopback = /^((.*\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(serverUrl.hostname);

function Link({ invite }: { invite: Invite }) {
  const input = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  useLayoutEffect(() => input.current!.select(), []);
  const copy = () => {
    input.current!.focus();
    input.current!.select();
    // navigator.clipboard is missing over plain HTTP.
    setCopied(document.execCommand("copy"));
  };
  return (
    <div class="field">
      <div class="row">
        <input ref={input} class="grow" readOnly aria-label="Invite link"
          value={`${serverUrl.href}#invite=${invite.code}`} />
        <Button kind="primary" icon={isCopied ? Check : Copy} onClick={copy}>{isCopied ? "Copied" : "Copy"}</Button>
      </div>
      <small>It is shown only now, and ends {fromNow(invite.accessExpires)}.</small>
    </div>
  );
}

function InviteRow({ invite, onRevoke }: { invite: Invite; onRevoke: () => void }) {
  const { role, by, created, accessExpires, state } = invite;
  return (
    <li class="row">
      <div class="grow">
        <div class="ellipsis">{ROLES[role]} <span class="muted">· by {by}</span></div>
        <small class="muted">
          Made {fromNow(created)}, ends {fromNow(accessExpires)}{state === "closed" && ", takes no new people"}
        </small>
      </div>
      <Button onClick={onRevoke}>Revoke</Button>
    </li>
  );
}

function ShareDialog({ onClose }: { onClose: () => void }) {
  const { doc } = useSession();
  const [role, setRole] = useState("editor");
  const [ttl, setTtl] = useState(SPANS["7 days"]);
  const [made, setMade] = useState<Invite>();
  const [revoked, setRevoked] = useState<Invite>();
  const { run, isBusy, error } = useAction();
  const listed = useAnswer(() => doc.request<{ invites: Invite[] }>("invite.list"), [made, revoked]);
  // Wider ones, such as the owner's own, come from the command line and are revoked there.
  const live = (listed.value?.invites ?? [])
    .filter(({ docs, state }) => docs === doc.name && (state === "open" || state === "closed"));
  const create = () => run(async () => setMade(await doc.request<Invite>("invite.create", { role, ttl })));
  const revoke = async ({ id }: Invite) => {
    const text = "The link stops working, and all who came in by it lose their access.";
    if (!await askToConfirm({ title: "Revoke this link?", text, action: "Revoke" })) return;
    run(async () => setRevoked(await doc.request<Invite>("invite.revoke", { id })));
  };
  const link = made?.id === revoked?.id ? undefined : made;
  return (
    <Dialog title={`Share ${doc.name}`} onClose={onClose} onSubmit={create}>
      <p class="muted">Each person who opens the link joins under a name of their own.</p>
      <div class="share-form">
        <Field label="They can">
          <select value={role} onChange={({ currentTarget }) => setRole(currentTarget.value)}>
            {Object.entries(ROLES).map(([value, label]) => <option value={value}>{label}</option>)}
          </select>
        </Field>
        <Field label="For">
          <select value={ttl} onChange={({ currentTarget }) => setTtl(Number(currentTarget.value))}>
            {Object.entries(SPANS).map(([label, seconds]) => <option value={seconds}>{label}</option>)}
          </select>
        </Field>
        <Button type="submit" kind={link ? undefined : "primary"} disabled={isBusy}>Create link</Button>
      </div>
      {link && <Link key={link.id} invite={link} />}
      {link && isOnLoopback && (
        <p class="problem caution">
          <TriangleAlert size={16} />
          This address works only on this computer. For others, open the editor at the server’s network address,
          which “./dev serve --share” prints.
        </p>
      )}
      <Problem text={error ?? listed.error} />
      {live.length > 0 && (
        <section class="share-links">
          <h3 class="caption">Links in use</h3>
          <ul class="entries">
            {live.map((invite) => <InviteRow key={invite.id} invite={invite} onRevoke={() => void revoke(invite)} />)}
          </ul>
        </section>
      )}
    </Dialog>
  );
}

export function ShareButton() {
  const { role, status } = useSession();
  const [isOpen, setOpen] = useState(false);
  if (role.value !== "admin") return null;
  return (
    <>
      <Button kind="primary" icon={UserPlus} disabled={status.value.state !== "online"} onClick={() => setOpen(true)}>
        Share
      </Button>
      {isOpen && <ShareDialog onClose={() => setOpen(false)} />}
    </>
  );
}
