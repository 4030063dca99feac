import { FlipHorizontal2, FlipVertical2, MoveDiagonal, RotateCcw, RotateCw } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Layer } from "voxsync";
import { useSession } from "../../session/session.js";
import { IconButton } from "../../ui/index.js";
import { AXES } from "../../view/space.js";
import { selectAll } from "../parts.js";

const TURNS = [
  { icon: RotateCcw, label: "Turn layer left", turn: { rotation: 1 } },
  { icon: RotateCw, label: "Turn layer right", turn: { rotation: 3 } },
  { icon: FlipVertical2, label: "Mirror layer in X", turn: { flipX: true } },
  { icon: FlipHorizontal2, label: "Mirror layer in Y", turn: { flipY: true } },
  { icon: MoveDiagonal, label: "Mirror layer in Z", turn: { flipZ: true } },
];

/** What is being typed outlasts others' edits. */
function Coordinate({ axis, value, onChange }: { axis: string; value: number; onChange: (value: number) => void }) {
  const [typed, setTyped] = useState<string>();
  const commit = (input: HTMLInputElement) => {
    setTyped(undefined);
    if (Number.isFinite(input.valueAsNumber)) onChange(Math.round(input.valueAsNumber));
  };
  return (
    <label class="coordinate">
      <span>{axis}</span>
      <input type="number" aria-label={`Layer ${axis}`} value={typed ?? String(value)} onFocus={selectAll}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onChange={({ currentTarget }) => commit(currentTarget)} />
    </label>
  );
}

export function LayerDetails({ layer: { id, position, compositing } }: { layer: Layer }) {
  const { doc, readOnly } = useSession();
  return (
    <fieldset class="layer-details" disabled={readOnly.value}>
      <div class="row">
        {AXES.map((axis) => (
          <Coordinate axis={axis.toUpperCase()} value={position[axis]}
            onChange={(value) => void doc.setLayerPosition(id, { ...position, [axis]: value })} />
        ))}
      </div>
      <div class="layer-turns">
        {TURNS.map(({ turn, ...button }) => (
          <IconButton {...button} onClick={() => void doc.transformLayer(id, turn)} />
        ))}
        <select aria-label="Compositing" value={compositing}
          data-tip="Whether lower layers show through this one's glass, slabs and stairs"
          onChange={({ currentTarget }) =>
            void doc.updateLayer(id, { compositing: currentTarget.value as Layer["compositing"] })}>
          <option value="composite">Composite</option>
          <option value="replace">Replace</option>
        </select>
      </div>
    </fieldset>
  );
}
