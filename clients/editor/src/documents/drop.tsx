// The two ways in which a file to import comes: dropped on the window, or chosen.
import { FileUp } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { toast } from "../ui/index.js";
import { IMPORT_EXTENSIONS } from "./files.js";

export function chooseFile(onFile: (file: File) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: IMPORT_EXTENSIONS.join() });
  input.onchange = () => input.files?.[0] && onFile(input.files[0]);
  input.click();
}

/** With a `refusal` it takes no file, and still keeps the browser from leaving the page for one. */
export function DropZone({ refusal, onFile }: { refusal?: string; onFile: (file: File) => void }) {
  const [isOver, setOver] = useState(false);
  const cover = useRef<HTMLDivElement>(null);
  const take = useRef<(files: FileList) => void>(null);
  take.current = (files) => {
    if (refusal || files.length !== 1) toast(refusal ?? "Drop one file at a time.", "error");
    else if (!document.querySelector("dialog[open]")) onFile(files[0]);
  };
  useEffect(() => {
    const listening = new AbortController();
    const on = (name: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      addEventListener(name, (event) => {
        if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return setOver(false);
        event.preventDefault();
        handle(event);
      }, { signal: listening.signal });
    on("dragover", () => setOver(!document.querySelector("dialog[open]")));
    on("dragleave", ({ relatedTarget }) => relatedTarget ?? setOver(false));
    on("drop", ({ dataTransfer }) => {
      setOver(false);
      take.current!(dataTransfer!.files);
    });
    return () => listening.abort();
  }, []);
  useLayoutEffect(() => cover.current?.showPopover(), [isOver]);
  if (!isOver) return null;
  return <div ref={cover} class="drop-zone" popover="manual"><FileUp size={40} />{refusal ?? "Drop to import"}</div>;
}
