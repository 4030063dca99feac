import { useState } from "preact/hooks";
import type { Box } from "voxsync";
import type { Past } from "../session/session.js";
import { CancelOr, Problem, useAction } from "../ui/async.js";
import { Dialog } from "../ui/index.js";
import { spellNumber } from "../ui/spell.js";
import { Choices } from "./choices.js";
import { FORMATS, exportFile } from "./files.js";
import { ProgressBar, useTransfer } from "./transfer.js";

/** For the browser to start reading the blob. Nothing tells when it has. */
const HANDOVER_MS = 60_000;

function save(file: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), HANDOVER_MS);
}

interface DownloadProps {
  name: string;
  past?: Past | null;
  selection?: Box | null;
  /** Resolves once the server has all that the file should. */
  prepare?: () => Promise<void>;
  onClose: () => void;
}

export function DownloadDialog({ name, past, selection, prepare, onClose }: DownloadProps) {
  const [chosen, setChosen] = useState(FORMATS[0]);
  const [isCropped, setCropped] = useState(false);
  const { run, isBusy, error } = useAction();
  const { progress, onProgress, signal } = useTransfer();
  const download = () => run(async () => {
    await prepare?.();
    const box = isCropped && selection ? selection : undefined;
    const extract = { format: chosen.format, at: past?.snapshot ?? past?.revision, box };
    save(await exportFile(name, extract, { signal, onDownload: onProgress }), name + chosen.extension);
    onClose();
  });
  const actions = <CancelOr label="Download" disabled={isBusy} onCancel={onClose} />;
  return (
    <Dialog title={`Download ${name}`} onClose={onClose} onSubmit={download} actions={actions}>
      {past && <p class="muted">As it was at revision {spellNumber(past.revision)}.</p>}
      <Choices label="Format" choices={FORMATS} chosen={chosen} onChange={setChosen} />
      {selection && (
        <label class="row">
          <input type="checkbox" checked={isCropped} onChange={() => setCropped(!isCropped)} />Only the selection
        </label>
      )}
      {isBusy && <ProgressBar progress={progress} moving="Received" waiting="The server is writing it…" />}
      <Problem text={error} />
    </Dialog>
  );
}
