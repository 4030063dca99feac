// Says where the user's edits are.
import { useSignal, useSignalEffect } from "@preact/signals";
import { CircleAlert, CloudCheck, CloudOff, CloudUpload, type LucideIcon, Plug } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Status } from "voxsync";
import { type Session, useSession } from "../session/session.js";
import { counted, toast } from "../ui/index.js";

interface Report { icon: LucideIcon; tone: "good" | "calm" | "warning" | "danger"; text: string; detail: string }

function report({ state, cause, openEdits, storageError }: Status, areKept: boolean): Report {
  const waiting = openEdits ? `, ${counted(openEdits, "edit")} waiting` : "";
  const where = areKept ? " Your edits are kept in this browser." : " Keep this tab open, or your edits are lost.";
  const fate = openEdits ? where : "";
  const alarm = (text: string, detail: string): Report => ({ icon: CircleAlert, tone: "danger", text, detail });
  if (state === "stopped") return alarm(`Stopped${waiting}`, `Disconnected: ${cause?.message}.${fate}`);
  if (storageError) return alarm(`Storage trouble${waiting}`, `In this browser: ${storageError.message}.${fate}`);
  if (state === "online") {
    return openEdits
      ? { icon: CloudUpload, tone: "calm", text: "Saving…", detail: `${counted(openEdits, "edit")} on the way.` }
      : { icon: CloudCheck, tone: "good", text: "Saved", detail: "The server has all your edits on its disk." };
  }
  if (!cause) return { icon: Plug, tone: "calm", text: `Connecting${waiting}…`, detail: `Asking the server.${fate}` };
  if (cause.code === "storage") return alarm(`Storage trouble${waiting}`, `On the server: ${cause.message}.${fate}`);
  const why = cause.code === "network" ? "The server is out of reach" : `Not connected: ${cause.message}`;
  return { icon: CloudOff, tone: "warning", text: `Offline${waiting}`, detail: `${why}. Trying again.${fate}` };
}

/** Whether all edits would outlast this tab. While not, the browser asks before it leaves the page. */
function useAreKept({ doc, status, keepsEdits }: Session): boolean {
  const areKept = useSignal(true);
  useSignalEffect(() => {
    let isLatest = true;
    const { state, openEdits, storageError } = status.value;
    // A client that stops writes its journal once more.
    areKept.value = openEdits === 0 || (state === "stopped" && keepsEdits && !storageError);
    if (keepsEdits && !areKept.peek()) doc.saved().then(() => isLatest && (areKept.value = true), () => undefined);
    return () => void (isLatest = false);
  });
  useEffect(() => {
    const warn = (event: Event) => areKept.value || event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
  return areKept.value;
}

export function SaveStatus() {
  const session = useSession();
  const { icon: Icon, tone, text, detail } = report(session.status.value, useAreKept(session));
  // A screen reader would announce each stroke.
  const live = session.status.value.state === "online" && tone !== "danger" ? "off" : "polite";
  return (
    <button type="button" class={`save-status ${tone}`} data-tip={detail} onClick={() => toast(detail)}>
      <Icon size={16} /><span role="status" aria-live={live}>{text}</span>
    </button>
  );
}
