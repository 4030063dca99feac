import { Pencil, ScanLine, Stamp, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Template } from "voxsync";
import { newId } from "../../session/ids.js";
import { useSession } from "../../session/session.js";
import { Button, IconButton, Menu } from "../../ui/index.js";
import { AXES } from "../../view/space.js";
import { Empty, FormDialog, NameField, useRowName } from "../parts.js";
import { captureBox } from "./capture.js";
import { Thumbnail } from "./thumbnail.js";

function TemplateRow({ template }: { template: Template }) {
  const { doc, readOnly, placing } = useSession();
  const { id, name, localBounds: bounds } = template;
  const isPlacing = placing.value === id;
  const toggle = () => (placing.value = isPlacing || readOnly.value ? null : id);
  const { label, rename } = useRowName(name, isPlacing, toggle,
    (typed) => void doc.updateTemplate(id, { name: typed }));
  return (
    <li class="list-row template-row">
      <Thumbnail template={template} />
      {label}
      {bounds && <small class="muted">{AXES.map((axis) => bounds.max[axis] - bounds.min[axis]).join("×")}</small>}
      <IconButton icon={Stamp} label="Place" pressed={isPlacing} disabled={readOnly.value} onClick={toggle} />
      <Menu label="Template actions" disabled={readOnly.value} items={[
        { label: "Rename", icon: Pencil, run: rename },
        { label: "Delete", icon: Trash2, danger: true, run: () => void doc.removeTemplate(id) },
      ]} />
    </li>
  );
}

export function TemplatesPanel() {
  const { doc, readOnly, templates, selection, layers, activeLayer } = useSession();
  const [isNaming, setNaming] = useState(false);
  const layer = activeLayer.value;
  const capture = (layerId: string, name: string) => {
    const visibleIds = layers.value.filter(({ visible }) => visible).map(({ id }) => id);
    if (selection.value) captureBox(doc, visibleIds, selection.value, name);
    else void doc.captureTemplate(layerId, { templateId: newId(), name });
  };
  return (
    <>
      <div class="panel-bar">
        <Button icon={ScanLine} disabled={readOnly.value || !layer} onClick={() => setNaming(true)}>
          {selection.value ? "Capture selection" : "Capture layer"}
        </Button>
      </div>
      {templates.value.length === 0 ? (
        <Empty icon={Stamp}>Select something that you have built and capture it, to place it again and again.</Empty>
      ) : (
        <ul class="panel-list" aria-label="Templates">
          {templates.value.map((template) => <TemplateRow key={template.id} template={template} />)}
        </ul>
      )}
      {isNaming && layer && (
        <FormDialog title="New template" action="Capture" onClose={() => setNaming(false)}
          onSubmit={({ name }) => capture(layer.id, name)}>
          <NameField initial={`Template ${templates.value.length + 1}`} />
          <p class="muted">It takes {selection.value ? "what shows in the selection" : `all of “${layer.name}”`}.</p>
        </FormDialog>
      )}
    </>
  );
}
