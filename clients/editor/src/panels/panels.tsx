import "./panels.css";
import { useState } from "preact/hooks";
import { HistoryPanel } from "../history/history-panel.js";
import { useSession } from "../session/session.js";
import { Tabs, useShortcuts } from "../ui/index.js";
import { AtlasesPanel } from "./blocks/atlases-panel.js";
import { BlocksPanel } from "./blocks/blocks-panel.js";
import { BrushSummary } from "./blocks/brush-summary.js";
import { ColorsPanel } from "./blocks/colors-panel.js";
import { LayersPanel } from "./layers/layers-panel.js";
import { ObjectsPanel } from "./objects/objects-panel.js";
import { TemplatesPanel } from "./templates/templates-panel.js";

const CONTENTS = { Layers: LayersPanel, Objects: ObjectsPanel, Templates: TemplatesPanel, History: HistoryPanel };
const PALETTES = { Blocks: BlocksPanel, Colours: ColorsPanel, Atlases: AtlasesPanel };

const namesOf = <Name extends string>(panels: Record<Name, unknown>) => Object.keys(panels) as Name[];

function Palette({ hidden }: { hidden: boolean }) {
  const session = useSession();
  const [tab, setTab] = useState<keyof typeof PALETTES>(session.blocks.peek().length ? "Blocks" : "Colours");
  const step = (by: number) => () => {
    const blocks = session.blocks.value;
    const at = blocks.findIndex(({ id }) => id === session.activeBlock.value.id);
    if (blocks.length) session.chooseBlock(blocks.at((at + by) % blocks.length)?.id);
  };
  useShortcuts("Panels", [
    { keys: "[", label: "Previous block", run: step(-1) },
    { keys: "]", label: "Next block", run: step(1) },
    { keys: "F2", label: "Rename the row that has the focus" },
    { keys: "↑ ↓", label: "Reorder a layer, on its grip" },
  ]);
  const Panel = PALETTES[tab];
  return (
    <section class="palette" hidden={hidden}>
      <Tabs label="Palette" tabs={namesOf(PALETTES)} active={tab} onChange={setTab}><Panel /></Tabs>
      <BrushSummary />
    </section>
  );
}

export function Panels() {
  const { loaded, role } = useSession();
  const [tab, setTab] = useState<keyof typeof CONTENTS>("Layers");
  if (!loaded.value) return null;
  const Panel = CONTENTS[tab];
  return (
    <>
      <Tabs label="Document" tabs={namesOf(CONTENTS)} active={tab} onChange={setTab}><Panel /></Tabs>
      {role.value !== "viewer" && <Palette hidden={tab === "History"} />}
    </>
  );
}
