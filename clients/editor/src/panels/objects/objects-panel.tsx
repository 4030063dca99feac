import { Crosshair, FolderPlus, LocateFixed, MapPin, Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ObjectLayer, Point, VoxelObject } from "voxsync";
import { newId } from "../../session/ids.js";
import { type Session, useSession } from "../../session/session.js";
import { Button, IconButton, Menu } from "../../ui/index.js";
import { Empty, FormDialog, NameField, VisibilityButton } from "../parts.js";
import { DEFAULT_COLOR, ObjectDialog } from "./object-dialog.js";

const PAGE = 100;

/** The middle of the selection's top, or else what the camera looks at. */
function spotIn({ selection, focus }: Session): Point {
  if (!selection.value) {
    const { x, y, z } = focus.value;
    return { x: Math.floor(x) + 0.5, y: Math.round(y), z: Math.floor(z) + 0.5 };
  }
  const { min, max } = selection.value;
  return { x: (min.x + max.x) / 2, y: max.y, z: (min.z + max.z) / 2 };
}

function ObjectRow({ layerName, object }: { layerName: string; object: VoxelObject }) {
  const session = useSession();
  const { doc, readOnly, activeObject, goTo } = session;
  const { id, name = id, x, y, z, visible = true, color = DEFAULT_COLOR } = object;
  const [isEditing, setEditing] = useState(false);
  const disabled = readOnly.value;
  const update = (patch: Partial<VoxelObject>) => void doc.updateObject(layerName, id, patch);
  const save = (toName: string, patch: Partial<VoxelObject>) => void doc.transaction(() => {
    update(patch);
    if (toName !== layerName) void doc.moveObject(layerName, id, toName);
  });
  return (
    <li class={`list-row object-row ${visible ? "" : "faded"}`}>
      <MapPin size={16} style={{ color }} />
      <button type="button" class="row-name ellipsis" onClick={() => (activeObject.value = { layerName, id })}
        aria-current={activeObject.value?.layerName === layerName && activeObject.value.id === id}
        onDblClick={() => setEditing(!disabled)}>{name}</button>
      <Menu label="Object actions" items={[
        { label: "Go to it", icon: LocateFixed, run: () => (goTo.value = { x, y, z }) },
        { label: "Edit", icon: Pencil, disabled, run: () => setEditing(true) },
        {
          label: "Move here", icon: Crosshair, disabled: disabled || object.locked, run: () => update(spotIn(session)),
        },
        { label: "Delete", icon: Trash2, danger: true, disabled, run: () => void doc.removeObject(layerName, id) },
      ]} />
      <VisibilityButton visible={visible} set={(next) => update({ visible: next })} />
      {isEditing && (
        <ObjectDialog title="Edit object" layerName={layerName} object={object} onSave={save}
          onClose={() => setEditing(false)} />
      )}
    </li>
  );
}

function LayerSection({ layer: { name, visible, objects }, onAdd }: { layer: ObjectLayer; onAdd: () => void }) {
  const { doc, readOnly } = useSession();
  const [shown, setShown] = useState(PAGE);
  return (
    <section aria-label={name}>
      <header class={`list-row ${visible ? "" : "faded"}`}>
        <h3 class="row-name ellipsis">{name}</h3>
        <Menu label="Object layer actions" disabled={readOnly.value} items={[
          { label: "Add object", icon: Plus, run: onAdd },
          { label: "Delete with its objects", icon: Trash2, danger: true, run: () => void doc.removeObjectLayer(name) },
        ]} />
        <VisibilityButton visible={visible} set={(next) => void doc.updateObjectLayer(name, { visible: next })} />
      </header>
      <ul>{objects.slice(0, shown).map((object) => <ObjectRow key={object.id} layerName={name} object={object} />)}</ul>
      {objects.length > shown && (
        <Button kind="quiet" onClick={() => setShown(2 * shown)}>Show more</Button>
      )}
    </section>
  );
}

export function ObjectsPanel() {
  const session = useSession();
  const { doc, readOnly, activeObject } = session;
  const layers = session.objectLayers.value;
  const [isAddingLayer, setAddingLayer] = useState(false);
  const [draft, setDraft] = useState<{ layerName: string; object: VoxelObject }>();
  const begin = (layerName: string) =>
    setDraft({ layerName, object: { id: newId(), name: "Object", ...spotIn(session) } });
  const add = (layerName: string, patch: Partial<VoxelObject>) => {
    const object = { ...draft!.object, ...patch };
    void doc.transaction(() => {
      if (!layers.some(({ name }) => name === layerName)) void doc.addObjectLayer(layerName);
      void doc.addObject(layerName, object);
    });
    activeObject.value = { layerName, id: object.id };
  };
  const usualLayer = layers.find(({ name }) => name === activeObject.value?.layerName) ?? layers.at(-1);
  return (
    <>
      <div class="panel-bar">
        <Button icon={Plus} disabled={readOnly.value} onClick={() => begin(usualLayer?.name ?? "Objects")}>
          Add object
        </Button>
        <div class="grow" />
        <IconButton icon={FolderPlus} label="Add object layer" disabled={readOnly.value}
          onClick={() => setAddingLayer(true)} />
      </div>
      {layers.length === 0 ? <Empty icon={MapPin}>Objects mark places for a game, such as spawn points.</Empty> : (
        <div class="panel-list">
          {layers.map((layer) => <LayerSection key={layer.name} layer={layer} onAdd={() => begin(layer.name)} />)}
        </div>
      )}
      {draft && <ObjectDialog title="New object" {...draft} onSave={add} onClose={() => setDraft(undefined)} />}
      {isAddingLayer && (
        <FormDialog title="New object layer" action="Add" onSubmit={({ name }) => void doc.addObjectLayer(name)}
          onClose={() => setAddingLayer(false)}><NameField /></FormDialog>
      )}
    </>
  );
}
