import { Boxes, SearchX } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { isColorBlock } from "../../session/colors.js";
import { useSession } from "../../session/session.js";
import { counted } from "../../ui/index.js";
import { Empty } from "../parts.js";
import { Grid } from "./grid.js";
import { BlockPicture, nameOf } from "./picture.js";

const plain = (text: string) => text.toLowerCase().replaceAll("_", " ");

export function BlocksPanel() {
  const session = useSession();
  const [search, setSearch] = useState("");
  const all = useMemo(() => session.blocks.value.filter((block) => !isColorBlock(block))
    .map((block) => ({ block, text: plain(`${nameOf(block)} ${block.shapeId ?? ""}`) })), [session.blocks.value]);
  const found = useMemo(() => {
    const words = plain(search).split(" ");
    return all.filter(({ block, text }) => String(block.id) === search || words.every((word) => text.includes(word)))
      .map(({ block }) => block);
  }, [all, search]);
  if (all.length === 0) {
    return <Empty icon={Boxes}>No blocks yet. Build with colours, or make blocks from an atlas.</Empty>;
  }
  const activeId = session.activeBlock.value.id;
  return (
    <>
      <div class="panel-bar">
        <input type="search" class="grow" aria-label="Search blocks" value={search}
          placeholder={`Search ${counted(all.length, "block")}`}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          onKeyDown={({ key }) => key === "Enter" && found[0] && session.chooseBlock(found[0].id)} />
      </div>
      {found.length === 0 ? <Empty icon={SearchX}>No block matches.</Empty> : (
        <Grid key={search} label="Blocks" count={found.length} chosen={found.findIndex(({ id }) => id === activeId)}
          onChoose={(index) => session.chooseBlock(found[index].id)} nameAt={(index) => nameOf(found[index])}
          cellAt={(index) => <BlockPicture block={found[index]} size={36} />} />
      )}
    </>
  );
}
