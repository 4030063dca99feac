import { useState } from "preact/hooks";
import type { AlphaMode, Block } from "voxsync";
import { Field } from "../../ui/index.js";
import { FormDialog, NameField } from "../parts.js";
import { SHAPES } from "./draw.js";
import { BlockPicture } from "./picture.js";

interface BlockDialogProps {
  title: string;
  block: Block;
  onSave: (fields: Pick<Block, "name" | "shapeId" | "alphaMode">) => void;
  onClose: () => void;
}

const ALPHA_MODES: Record<AlphaMode, string> = {
  opaque: "Opaque", mask: "Cut out, like leaves", blend: "See-through, like glass",
};

export function BlockDialog({ title, block, onSave, onClose }: BlockDialogProps) {
  const [shapeId, setShapeId] = useState(block.shapeId ?? "cube");
  const [alphaMode, setAlphaMode] = useState(block.alphaMode ?? "opaque");
  return (
    <FormDialog title={title} action="Save" onClose={onClose}
      onSubmit={({ name }) => onSave({ name, shapeId, alphaMode })}>
      <div class="block-form">
        <BlockPicture block={{ ...block, shapeId }} size={112} />
        <NameField initial={block.name} />
        <Field label="Shape">
          <select value={shapeId} onChange={({ currentTarget }) => setShapeId(currentTarget.value)}>
            {Object.entries(SHAPES).map(([id, { label }]) => <option value={id}>{label}</option>)}
            {!Object.hasOwn(SHAPES, shapeId) && <option value={shapeId}>{shapeId}</option>}
          </select>
        </Field>
        <Field label="Transparency">
          <select value={alphaMode} onChange={({ currentTarget }) => setAlphaMode(currentTarget.value as AlphaMode)}>
            {Object.entries(ALPHA_MODES).map(([mode, label]) => <option value={mode}>{label}</option>)}
          </select>
        </Field>
      </div>
    </FormDialog>
  );
}
