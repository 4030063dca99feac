// The progress of an import or a download.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Progress } from "../account/api.js";
import { spellBytes } from "../ui/spell.js";

/** Its signal aborts when the component goes, which stops the server's work too. */
export function useTransfer() {
  const [progress, setProgress] = useState<Progress>();
  const controller = useMemo(() => new AbortController(), []);
  useEffect(() => () => controller.abort(), []);
  const onProgress = ({ loaded, total }: Progress) => setProgress({ loaded, total });
  return { progress, onProgress, signal: controller.signal };
}

/** `waiting` is for the time in which the server works and no bytes move. */
export function ProgressBar({ progress, moving, waiting }: { progress?: Progress; moving: string; waiting: string }) {
  const isMoving = progress && progress.loaded < progress.total;
  return (
    <div class="transfer" role="status">
      {isMoving ? <progress key="moving" max={progress.total} value={progress.loaded} /> : <progress />}
      <small class="muted">
        {isMoving ? `${moving} ${spellBytes(progress.loaded)} of ${spellBytes(progress.total)}` : waiting}
      </small>
    </div>
  );
}
