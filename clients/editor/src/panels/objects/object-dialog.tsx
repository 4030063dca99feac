import { useState } from "preact/hooks";
import type { Properties, VoxelObject } from "voxsync";
import { useSession } from "../../session/session.js";
import { Field } from "../../ui/index.js";
import { AXES } from "../../view/space.js";
import { FormDialog, NameField } from "../parts.js";

interface ObjectDialogProps {
  title: string;
  layerName: string;
  object: VoxelObject;
  /** The patch has only the fields that were changed, so that others' edits of the rest stay. */
  onSave: (layerName: string, patch: Partial<VoxelObject>) => void;
  onClose: () => void;
}

export const DEFAULT_COLOR = "#f2bd5b";

const SIZES = { width: "Width", height: "Height", rotation: "Rotation" };

function parseProperties(text: string): Properties | undefined {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}", (_, part: unknown) => {
      if (part === Infinity || part === -Infinity) throw new RangeError();
      return part;
    });
    return value instanceof Object && !Array.isArray(value) ? (value as Properties) : undefined;
  } catch {
    return undefined;
  }
}

function textsOf(object: VoxelObject): Record<string, string> {
  const { name = "", type = "", color = "", properties } = object;
  const numbers = ([...AXES, "width", "height", "rotation"] as const)
    .map((key) => [key, String(object[key] ?? "")] as const);
  return {
    name,
    type,
    color: /^#[\da-f]{6}$/i.test(color) ? color.toLowerCase() : DEFAULT_COLOR,
    properties: properties ? JSON.stringify(properties) : "",
    ...Object.fromEntries(numbers),
  };
}

function valueOf(key: string, text: string): unknown {
  if (key === "properties") return parseProperties(text);
  return ["name", "type", "color"].includes(key) ? text : Number(text);
}

export function ObjectDialog({ title, layerName, object, onSave, onClose }: ObjectDialogProps) {
  const { objectLayers } = useSession();
  const [initial] = useState(textsOf(object));
  const submit = ({ layer, ...texts }: Record<string, string>) => {
    const changed = Object.entries(texts).filter(([key, text]) => text !== initial[key]);
    onSave(layer, Object.fromEntries(changed.map(([key, text]) => [key, valueOf(key, text)])));
  };
  const number = (key: string, label: string) => (
    <Field label={label}>
      <input type="number" step="any" name={key} required={initial[key] !== ""} defaultValue={initial[key]} />
    </Field>
  );
  return (
    <FormDialog title={title} action="Save" onSubmit={submit} onClose={onClose}>
      <NameField initial={initial.name} required={initial.name !== ""} />
      <div class="form-columns">
        <Field label="Layer">
          <select name="layer">
            {[...new Set([layerName, ...objectLayers.value.map(({ name }) => name)])]
              .map((name) => <option key={name} value={name}>{name}</option>)}
          </select>
        </Field>
        <Field label="Type"><input name="type" autocomplete="off" defaultValue={initial.type} /></Field>
        <Field label="Colour"><input type="color" name="color" defaultValue={initial.color} /></Field>
        {AXES.map((axis) => number(axis, axis.toUpperCase()))}
        {Object.entries(SIZES).map(([key, label]) => number(key, label))}
      </div>
      <Field label="Properties">
        <textarea name="properties" rows={2} spellcheck={false} placeholder={'{"team": "red"}'}
          defaultValue={initial.properties} onInput={({ currentTarget: area }) =>
            area.setCustomValidity(parseProperties(area.value) ? "" : "Properties are a JSON object.")} />
      </Field>
    </FormDialog>
  );
}
