import { Boxes, Image, Plus, Trash2 } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { Block } from "voxsync";
import { useSession } from "../../session/session.js";
import { Button, Menu, counted, toast, toastError } from "../../ui/index.js";
import { Empty } from "../parts.js";
import { AtlasUpload } from "./atlas-upload.js";
import { BlockDialog } from "./block-dialog.js";
import { Grid } from "./grid.js";
import { Picture } from "./picture.js";
import { Tiles, freeIds } from "./tiles.js";

const MOST_AT_ONCE = 4096;

function TileGrid({ tiles }: { tiles: Tiles }) {
  const session = useSession();
  const { doc, readOnly } = session;
  const [chosen, setChosen] = useState(0);
  const [draft, setDraft] = useState<Block>();
  const define = (blocks: Block[]) => {
    try {
      const ids = freeIds(tiles.blockset, blocks.length, session.blocksById.value);
      void doc.transaction(() => blocks.forEach((block, at) => void doc.defineBlock({ ...block, id: ids[at] })));
      session.chooseBlock(ids[0]);
      toast(`Made ${counted(blocks.length, "block")}.`);
    } catch (error) {
      toastError(error);
    }
  };
  // An empty tile has no colour.
  const defineAll = () =>
    define(Array.from({ length: tiles.count }, (_, index) => tiles.blockAt(index)).filter(({ color }) => color));
  const open = (index: number) => void (readOnly.value || setDraft(tiles.blockAt(index)));
  return (
    <>
      <Grid label="Tiles" count={tiles.count} chosen={chosen} onChoose={setChosen} onOpen={open}
        nameAt={(index) => `Tile ${index + 1}`}
        cellAt={(index) => <Picture size={36} of={tiles} draw={(pen) => tiles.draw(pen, index)} />} />
      <div class="panel-bar">
        <Button class="grow" icon={Plus} disabled={readOnly.value} onClick={() => open(chosen)}>Make block</Button>
        <Button class="grow" icon={Boxes} disabled={readOnly.value || tiles.count > MOST_AT_ONCE} onClick={defineAll}
          data-tip="A block from each tile that is not empty">Make all</Button>
      </div>
      {draft && (
        <BlockDialog title="New block" block={draft} onClose={() => setDraft(undefined)}
          onSave={(fields) => define([{ ...draft, ...fields }])} />
      )}
    </>
  );
}

export function AtlasesPanel() {
  const { doc, readOnly, blocksets, atlases } = useSession();
  const [chosenId, setChosenId] = useState<string>();
  const blockset = blocksets.value.find(({ id }) => id === chosenId) ?? blocksets.value.at(-1);
  const image = blockset && atlases.value.get(blockset.id);
  const tiles = useMemo(() => image && new Tiles(blockset, image), [blockset, image]);
  return (
    <>
      <div class="panel-bar">
        {blockset && (
          <select class="grow" aria-label="Atlas" value={blockset.id}
            onChange={({ currentTarget }) => setChosenId(currentTarget.value)}>
            {blocksets.value.map(({ id }) => <option key={id} value={id}>{id}</option>)}
          </select>
        )}
        <AtlasUpload onAdded={setChosenId} />
        {blockset && (
          <Menu label="Atlas actions" disabled={readOnly.value} items={[
            { label: "Delete atlas", icon: Trash2, danger: true, run: () => void doc.removeBlockset(blockset.id) },
          ]} />
        )}
      </div>
      {tiles?.count ? <TileGrid key={`${tiles.count} ${tiles.blockset.id}`} tiles={tiles} /> : (
        <Empty icon={Image}>
          {blockset ? "This atlas has no tiles to show." : "Upload an image of square tiles to make blocks from."}
        </Empty>
      )}
    </>
  );
}
