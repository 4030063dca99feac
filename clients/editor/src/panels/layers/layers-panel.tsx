import { Copy, GripVertical, Layers, Lock, Merge, Pencil, Plus, Trash2 } from "lucide-preact";
import type { TargetedPointerEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Layer } from "voxsync";
import { newId } from "../../session/ids.js";
import { useSession } from "../../session/session.js";
import { Button, IconButton } from "../../ui/index.js";
import { Empty, VisibilityButton, useRowName } from "../parts.js";
import { useRowDrag } from "./drag.js";
import { LayerDetails } from "./layer-details.js";
import { ranksToMove } from "./ranks.js";

interface RowProps {
  layer: Layer;
  /** Classes that show a drag. */
  marks: string;
  onPointerDown: (event: TargetedPointerEvent<HTMLElement>) => void;
  /** Up the stack by that many places. */
  onStep: (by: number) => void;
}

function LayerRow({ layer: { id, name, visible, order }, marks, onPointerDown, onStep }: RowProps) {
  const session = useSession();
  const { doc, readOnly, activeLayer, chosenLayerId } = session;
  const row = useRef<HTMLLIElement>(null);
  const hasStepped = useRef(false);
  const isActive = activeLayer.value?.id === id;
  const { label, rename } = useRowName(name, isActive, () => (chosenLayerId.value = id),
    (typed) => void doc.updateLayer(id, { name: typed }));
  useLayoutEffect(() => void (isActive && row.current!.scrollIntoView({ block: "nearest" })), [isActive]);
  // A row that moves in the page loses the focus.
  useLayoutEffect(() => {
    if (hasStepped.current) row.current!.querySelector<HTMLElement>(".grip")?.focus();
    hasStepped.current = false;
  }, [order]);
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    hasStepped.current = true;
    onStep(by);
  };
  return (
    <li ref={row} class={`list-row ${visible ? "" : "faded"} ${marks}`} onPointerDown={onPointerDown}>
      {!readOnly.value && <IconButton class="grip" icon={GripVertical} label="Drag to reorder" onKeyDown={onKeyDown} />}
      {label}
      {session.isLocked(id) && (
        <span class="row-lock" role="img" aria-label="Locked" data-tip="Locked by an admin"><Lock size={14} /></span>
      )}
      {isActive && !readOnly.value && <IconButton icon={Pencil} label="Rename" onClick={rename} />}
      <VisibilityButton visible={visible} set={(next) => void doc.updateLayer(id, { visible: next })} />
    </li>
  );
}

function LayerActions() {
  const { doc, readOnly, layers, activeLayer, chosenLayerId } = useSession();
  const layer = activeLayer.value;
  const under = layer && layers.value[layer.order - 1];
  const disabled = readOnly.value || !layer;
  const add = () => {
    const names = new Set(layers.value.map(({ name }) => name));
    let number = names.size + 1;
    while (names.has(`Layer ${number}`)) number++;
    void doc.addLayer((chosenLayerId.value = newId()), { name: `Layer ${number}` });
  };
  return (
    <div class="panel-bar">
      <Button icon={Plus} disabled={readOnly.value} onClick={add}>Add layer</Button>
      <div class="grow" />
      <IconButton icon={Copy} label="Clone layer" disabled={disabled}
        onClick={() => void doc.cloneLayer(layer!.id, (chosenLayerId.value = newId()))} />
      <IconButton class="upside-down" icon={Merge} label="Merge down" disabled={disabled || !under}
        onClick={() => void doc.mergeLayer(layer!.id, (chosenLayerId.value = under!.id))} />
      <IconButton icon={Trash2} label="Delete layer" disabled={disabled}
        onClick={() => void doc.removeLayer(layer!.id)} />
    </div>
  );
}

export function LayersPanel() {
  const { doc, readOnly, layers, activeLayer } = useSession();
  const orderOf = (id: string) => layers.value.findIndex((layer) => layer.id === id);
  const move = (id: string, order: number) => {
    if (orderOf(id) < 0 || order === orderOf(id) || !layers.value[order]) return;
    void doc.transaction(() => ranksToMove(layers.value, id, order).forEach((ranked) => void doc.moveLayer(...ranked)));
  };
  const { drag, start } = useRowDrag(({ id, gap }) => {
    const below = layers.value.length - gap;
    move(id, below > orderOf(id) ? below - 1 : below);
  });
  const rows = layers.value.toReversed();
  const marksAt = (index: number) => [
    drag?.id === rows[index].id && "dragged",
    drag?.gap === index && "drop-above",
    drag?.gap === rows.length && index === rows.length - 1 && "drop-below",
  ].filter(Boolean).join(" ");
  return (
    <>
      <LayerActions />
      {rows.length === 0 ? <Empty icon={Layers}>No layers yet. The first block that is placed makes one.</Empty> : (
        <ul class="panel-list" aria-label="Layers">
          {rows.map((layer, index) => (
            <LayerRow key={layer.id} layer={layer} marks={marksAt(index)}
              onStep={(by) => move(layer.id, layer.order + by)}
              onPointerDown={(event) => readOnly.value || start(layer.id, event)} />
          ))}
        </ul>
      )}
      {activeLayer.value && <LayerDetails key={activeLayer.value.id} layer={activeLayer.value} />}
    </>
  );
}
