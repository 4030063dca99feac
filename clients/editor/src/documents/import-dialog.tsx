import { FileBox } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { CancelOr, Problem, useAction } from "../ui/async.js";
import { Button, Dialog, counted, toast } from "../ui/index.js";
import { spellBytes, spellNumber } from "../ui/spell.js";
import { MAX_IMPORT_BYTES, type Placing, type Summary, importFile } from "./files.js";
import { ProgressBar, useTransfer } from "./transfer.js";

interface ImportProps {
  file: File;
  /** The document that gets it. */
  name: string;
  placing?: Placing;
  /** Why it cannot start. */
  obstacle?: string;
  onImported: () => void;
  onClose: () => void;
  /** The fields that choose `name` and `placing`. */
  children: ComponentChildren;
}

export function ImportDialog({ file, name, placing = {}, obstacle, onImported, onClose, children }: ImportProps) {
  const { run, isBusy, error } = useAction();
  const { progress, onProgress, signal } = useTransfer();
  const [summary, setSummary] = useState<Summary>();
  const problem = file.size > MAX_IMPORT_BYTES ? "The server takes files of up to 1 GiB." : obstacle;
  const finish = () => {
    onClose();
    onImported();
  };
  const start = () => run(async () => {
    const result = await importFile(name, file, placing, { signal, onUpload: onProgress });
    if (result.notes.length > 0) return setSummary(result);
    toast(`Imported ${counted(result.voxels, "voxel")} from ${file.name}.`);
    finish();
  });
  if (summary) {
    return (
      <Dialog title="Imported, with notes" onClose={finish} onSubmit={finish}
        actions={<Button type="submit" kind="primary">Done</Button>}>
        <p>{counted(summary.voxels, "voxel")} came from {file.name}.</p>
        <ul class="import-notes muted">
          {summary.notes.map(({ text, count }) => <li>{text}{count > 1 && ` (${spellNumber(count)})`}</li>)}
        </ul>
      </Dialog>
    );
  }
  const actions = <CancelOr label="Import" disabled={isBusy || !!problem} onCancel={onClose} />;
  return (
    <Dialog title="Import a file" onClose={onClose} onSubmit={start} actions={actions}>
      <div class="row import-file">
        <FileBox size={20} /><span class="grow ellipsis">{file.name}</span>
        <span class="muted">{spellBytes(file.size)}</span>
      </div>
      <fieldset class="import-fields" disabled={isBusy}>{children}</fieldset>
      {isBusy ? <ProgressBar progress={progress} moving="Sent" waiting="The server is reading it…" />
        : <Problem text={problem ?? error} />}
    </Dialog>
  );
}
