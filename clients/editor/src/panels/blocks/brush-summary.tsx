import { Pencil, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { isColorBlock } from "../../session/colors.js";
import { useSession } from "../../session/session.js";
import { IconButton } from "../../ui/index.js";
import { BlockDialog } from "./block-dialog.js";
import { BlockPicture, nameOf } from "./picture.js";

/** The block that tools build with. */
export function BrushSummary() {
  const session = useSession();
  const { doc, readOnly } = session;
  const [isEditing, setEditing] = useState(false);
  const block = session.activeBlock.value;
  const remove = () => {
    void doc.removeBlock(block.id);
    session.chooseBlock(session.blocks.value.find(({ id }) => id !== block.id)?.id);
  };
  return (
    <footer class="brush-summary" aria-label="Active block">
      <BlockPicture block={block} size={28} />
      <strong class="grow ellipsis">{nameOf(block)}</strong>
      {!isColorBlock(block) && (
        <>
          <IconButton icon={Pencil} label="Edit block" disabled={readOnly.value} onClick={() => setEditing(true)} />
          <IconButton icon={Trash2} label="Delete block" onClick={remove}
            disabled={readOnly.value || !session.blocksById.value.has(block.id)} />
        </>
      )}
      {isEditing && (
        <BlockDialog title="Edit block" block={block} onClose={() => setEditing(false)}
          onSave={(fields) => void doc.defineBlock({ ...block, ...fields })} />
      )}
    </footer>
  );
}
