import { Box, MountainSnow, Square } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../account/api.js";
import { linkTo } from "../account/route.js";
import { CancelOr, Problem, useAction } from "../ui/async.js";
import { Dialog } from "../ui/index.js";
import { Choices } from "./choices.js";
import { NameField, freeName } from "./name-field.js";

const KINDS = [
  { label: "Landscape", hint: "Endless hills, forests and seas", icon: MountainSnow, generator: "classic" },
  { label: "Flat", hint: "An endless lawn", icon: Square, generator: "flat" },
  { label: "Empty", hint: "Nothing yet, for a model", icon: Box },
];

export function CreateDialog({ taken, onClose }: { taken: string[]; onClose: () => void }) {
  const [name, setName] = useState(freeName("world", taken));
  const [kind, setKind] = useState(KINDS[0]);
  const { run, isBusy, error } = useAction();
  const create = () => run(async () => {
    const generator = kind.generator && { name: kind.generator, seed: Math.floor(Math.random() * 2 ** 32) };
    await call(name, "create", { preset: "classic", generator });
    location.hash = linkTo(name);
  });
  const actions = <CancelOr label="Create" disabled={isBusy} onCancel={onClose} />;
  return (
    <Dialog title="New document" onClose={onClose} onSubmit={create} actions={actions}>
      <NameField value={name} onChange={setName} />
      <Choices label="Start with" choices={KINDS} chosen={kind} onChange={setKind} />
      <Problem text={error} />
    </Dialog>
  );
}
