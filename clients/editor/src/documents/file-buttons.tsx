// Files in and out of the open document.
import "./documents.css";
import { Download, Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Info } from "voxsync";
import { useSession } from "../session/session.js";
import { IconButton, toastError } from "../ui/index.js";
import { boxAround, centreOf } from "../view/space.js";
import { Choices } from "./choices.js";
import { DownloadDialog } from "./download-dialog.js";
import { DropZone, chooseFile } from "./drop.js";
import { ImportDialog } from "./import-dialog.js";

const HERE = { label: "Here", hint: "As new layers, with the file’s origin where you are looking" };
const IN_PLACE = { label: "At its own coordinates", hint: "As new layers, where the file says" };
const TEMPLATE = { label: "As a template", hint: "To place by hand, as often as you like" };

function ImportHere({ file, onClose }: { file: File; onClose: () => void }) {
  const { doc, focus, goTo, layers } = useSession();
  const [before] = useState(layers.peek().map(({ id }) => id));
  const [way, setWay] = useState(/\.(json|mca)$/i.test(file.name) ? IN_PLACE : HERE);
  const show = async () => {
    // The server's bounds, as the new layers may lie outside this client's area.
    const added = (await doc.request<Info>("info")).layers.filter(({ id }) => !before.includes(id));
    const bounds = added.flatMap(({ worldBounds }) => worldBounds ?? []);
    if (bounds.length > 0) goTo.value = centreOf(boxAround(bounds));
  };
  const placing = { position: way === HERE ? focus.peek() : undefined, isTemplate: way === TEMPLATE };
  return (
    <ImportDialog file={file} name={doc.name} placing={placing} onClose={onClose}
      onImported={() => void show().catch(toastError)}>
      <Choices label="Where" choices={[HERE, IN_PLACE, TEMPLATE]} chosen={way} onChange={setWay} />
    </ImportDialog>
  );
}

export function FileButtons() {
  const { doc, readOnly, past, selection } = useSession();
  const [file, setFile] = useState<File>();
  const [isDownloading, setDownloading] = useState(false);
  const refusal = readOnly.value ? "Nothing can be imported while the document is read-only." : undefined;
  const prepare = () => (doc.status.state === "online" ? doc.settled() : Promise.resolve());
  return (
    <>
      <IconButton icon={Upload} label="Import a file" disabled={readOnly.value} onClick={() => chooseFile(setFile)} />
      <IconButton icon={Download} label="Download" onClick={() => setDownloading(true)} />
      <DropZone refusal={refusal} onFile={setFile} />
      {file && <ImportHere file={file} onClose={() => setFile(undefined)} />}
      {isDownloading && (
        <DownloadDialog name={doc.name} past={past.value} selection={selection.value} prepare={prepare}
          onClose={() => setDownloading(false)} />
      )}
    </>
  );
}
