import { ChevronLeft, Eye, Keyboard, PanelRight, Redo2, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Edit } from "voxsync";
import { FileButtons } from "../documents/file-buttons.js";
import { BlockPicture, nameOf } from "../panels/blocks/picture.js";
import { People } from "../people/people.js";
import { ShareButton } from "../people/share.js";
import { useSession } from "../session/session.js";
import { IconButton, counted, toast, useShortcuts } from "../ui/index.js";
import { Help } from "./help.js";
import { SaveStatus } from "./status.js";

function UndoButtons() {
  const { doc, readOnly } = useSession();
  // A rejection is reported as for any edit.
  const revert = (edit: Edit) => edit.then(({ leftAlone }) => {
    if (leftAlone) toast(`Kept ${counted(leftAlone, "later change")} as ${leftAlone === 1 ? "it is" : "they are"}.`);
  }, () => undefined);
  const redo = () => void (readOnly.value || revert(doc.redo()));
  useShortcuts("General", [{ keys: "Mod+Y", label: "Redo", run: redo }]);
  return (
    <div class="bar-group">
      <IconButton icon={Undo2} label="Undo" shortcut="Mod+Z" disabled={readOnly.value}
        onClick={() => void revert(doc.undo())} />
      <IconButton icon={Redo2} label="Redo" shortcut="Mod+Shift+Z" disabled={readOnly.value} onClick={redo} />
    </div>
  );
}

/** Stands in for the panels while they are folded away. */
function ActiveBlock({ onClick }: { onClick: () => void }) {
  const block = useSession().activeBlock.value;
  const label = `Block: ${nameOf(block)}`;
  return (
    <button type="button" class="icon-button" aria-label={label} data-tip={label} onClick={onClick}>
      <BlockPicture block={block} size={26} />
    </button>
  );
}

export function TopBar({ hasPanels, showPanels }: { hasPanels: boolean; showPanels: (shown: boolean) => void }) {
  const { doc, role } = useSession();
  const [hasHelp, showHelp] = useState(false);
  const isViewer = role.value === "viewer";
  return (
    <header class="top-bar">
      <a class="icon-button" href="#/" aria-label="All documents" data-tip="All documents"><ChevronLeft size={20} /></a>
      <h1 class="ellipsis">{doc.name}</h1>
      {isViewer ? <span class="read-only"><Eye size={14} />Read-only</span> : <UndoButtons />}
      <SaveStatus />
      <div class="grow" />
      <People />
      <ShareButton />
      <div class="bar-group">
        <FileButtons />
        <IconButton icon={Keyboard} label="Shortcuts" shortcut="?" onClick={() => showHelp(true)} />
        {!hasPanels && !isViewer && <ActiveBlock onClick={() => showPanels(true)} />}
        <IconButton icon={PanelRight} label="Panels" shortcut="\" pressed={hasPanels}
          onClick={() => showPanels(!hasPanels)} />
      </div>
      {hasHelp && <Help onClose={() => showHelp(false)} />}
    </header>
  );
}
