import { useState } from "preact/hooks";
import { linkTo } from "../account/route.js";
import { NameField, freeName } from "../documents/name-field.js";
import { type Past, useSession } from "../session/session.js";
import { CancelOr, Problem, useAction } from "../ui/async.js";
import { Dialog } from "../ui/index.js";
import { nameOf, paramsOf } from "./revisions.js";

export function ForkDialog({ past, onClose }: { past: Past; onClose: () => void }) {
  const { doc } = useSession();
  const [name, setName] = useState(freeName(`${doc.name}-${past.snapshot ?? past.revision}`, [doc.name]));
  const { run, isBusy, error } = useAction();
  const fork = () => run(async () => {
    await doc.request("fork", { name, ...paramsOf(past) });
    location.hash = linkTo(name);
  });
  const actions = <CancelOr label="Fork" disabled={isBusy} onCancel={onClose} />;
  return (
    <Dialog title={`Fork ${nameOf(past)}`} onClose={onClose} onSubmit={fork} actions={actions}>
      <p class="muted">This opens a new document with that content.</p>
      <NameField value={name} onChange={setName} />
      <Problem text={error} />
    </Dialog>
  );
}
