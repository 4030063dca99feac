import type { Command, VoxelDocument } from "voxsync";
import { counted, isShown, toast } from "../ui/index.js";

/** Says why edits were taken back, with one message for each cause, and offers to send them again. */
export function reportRejections(doc: VoxelDocument): void {
  const byCause = new Map<string, Command[][]>();
  doc.on("rejected", ({ commands, error }) => {
    // The server names a layer by its id, which users never see.
    const cause = error.message.replace(/^commands\[\d+\](\.metadata)?[.:] ?/, "")
      .replace(/(?<=layer )"([^"]*)"/, (quoted, id) => {
        const name = doc.layers().find((layer) => layer.id === id)?.name;
        return name ? `“${name}”` : quoted;
      });
    const edits = (isShown(cause) && byCause.get(cause)) || [];
    byCause.set(cause, edits);
    edits.push(commands);
    const action = { label: "Try again", run: () => edits.forEach((edit) => void doc.submit(edit)) };
    const mayPass = error.code !== "invalid" && error.code !== "too-large" && doc.status.state !== "stopped";
    toast(`${counted(edits.length, "edit")} taken back: ${cause}`, "error", {
      key: cause, action: mayPass ? action : undefined,
    });
  });
}
