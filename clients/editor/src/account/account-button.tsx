import "./account.css";
import { LogOut, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { forgetThumbnails } from "../documents/thumbnails.js";
import { Avatar } from "../people/avatar.js";
import { Button, Dialog, IconButton, askToConfirm } from "../ui/index.js";
import { fromNow } from "../ui/spell.js";
import { useAccessField } from "./gate.js";
import { type Key, keys, release } from "./keys.js";
import { explainRefusal } from "./sign-in.js";

async function signOut(...gone: Key[]): Promise<void> {
  const isForGood = gone.some(({ invite, refusal }) => invite && !refusal);
  const text = "You will need an invite to come back, and it will make you a new person.";
  if (isForGood && !await askToConfirm({ title: "Sign out?", text, action: "Sign out" })) return;
  await forgetThumbnails();
  release(...gone);
}

function KeyRow({ held }: { held: Key }) {
  const { user, name, role, docs, expires, refusal } = held;
  const scope = docs === "*" ? "all documents" : docs;
  return (
    <li class="row">
      <Avatar user={user} name={name} />
      <div class="grow">
        <div class="ellipsis">{name}</div>
        <small class="muted">{role} of {scope}{!refusal && `, ends ${fromNow(expires)}`}</small>
        {refusal && <small class="problem">{explainRefusal("token", refusal)}</small>}
      </div>
      <IconButton icon={X} label={`Remove the access to ${scope}`} onClick={() => void signOut(held)} />
    </li>
  );
}

function AccountDialog({ onClose }: { onClose: () => void }) {
  const { field, submit, isBusy } = useAccessField();
  const actions = (
    <>
      <Button icon={LogOut} onClick={() => void signOut(...keys.value)}>Sign out</Button>
      <span class="grow" />
      <Button type="submit" kind="primary" disabled={isBusy}>Add access</Button>
    </>
  );
  return (
    <Dialog title="Your access" onClose={onClose} onSubmit={submit} actions={actions}>
      <ul class="entries">{keys.value.map((held) => <KeyRow key={held.token} held={held} />)}</ul>
      {field}
    </Dialog>
  );
}

export function AccountButton() {
  const [isOpen, setOpen] = useState(false);
  const shown = keys.value.find(({ refusal }) => !refusal);
  if (!shown) return null;
  return (
    <>
      <Button kind="quiet" class="account-button" aria-label="Your access" onClick={() => setOpen(true)}>
        <Avatar user={shown.user} name={shown.name} /><span class="ellipsis">{shown.name}</span>
      </Button>
      {isOpen && <AccountDialog onClose={() => setOpen(false)} />}
    </>
  );
}
