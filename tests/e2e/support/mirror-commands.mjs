// The forms of docs/rebroadcast.md, applied to a MirrorDocument.
import assert from "node:assert/strict";
import { unflatten } from "./cells.mjs";
import { ORIGIN } from "./commands.mjs";
import { found } from "./mirror-document.mjs";

const ALWAYS_WITH_EFFECTS = [
  "merged", "position-rebased", "layer-transformed", "box-copied", "chunks-replaced", "template-captured",
  "template-placed", "undo", "redo", "staged", "restored", "reverted", "rolled-back", "terrain-generated",
];
const WITH_EFFECTS_ON_REQUEST = ["box-filled", "cloned"];
const VOXEL_FORMS = ["voxels-patched", "box-filled", "stale"];

const remove = (map, key) => assert.ok(map.delete(key), `the mirror has no ${key} to remove`);
const assign = (doc, command, fields) => Object.assign(doc.volume(command).fields, fields);
const objectsOf = (doc, layerName) => found(doc.objectLayers, layerName).objects;

/** Each gets the document, the command and its `metadata`. */
const FORMS = {
  added: (doc, { layerId }, { name, rank, handle, options }) =>
    doc.addLayer({ id: layerId, name, rank, handle, position: ORIGIN, ...options }),
  cloned(doc, command, { cloneId, rank, handle, options }) {
    const source = doc.volume(command);
    const clone = doc.addLayer({ id: cloneId, rank, handle, position: source.fields.position, ...options });
    if (doc.awaitsChunks) clone.awaitEverything();
    else clone.copyChunks(source);
  },
  removed: (doc, { layerId }) => remove(doc.layers, layerId),
  updated(doc, command, { options }) {
    delete doc.volume(command).fields.generator;
    assign(doc, command, options);
  },
  "layer-moved": (doc, command, { rank }) => assign(doc, command, { rank }),
  "position-updated"(doc, command, { position }) {
    assign(doc, command, { position });
    if (doc.volume(command).confine(doc.area)) doc.awaitsChunks = true;
  },

  "voxels-patched"(doc, command, flat) {
    const layer = doc.volume(command);
    for (const [position, cell] of unflatten(flat)) layer.edit(position, () => cell);
  },
  "box-filled": (doc, command, box) => doc.volume(command).fill(box),
  stale(doc, command, { handle, min, max }) {
    assert.equal(doc.volume(command).fields.handle, handle);
    doc.volume(command).await({ min, max });
    doc.awaitsChunks = true;
  },

  "template-defined": (doc, { template }) =>
    (doc.templates.has(template.id) ? assign(doc, { templateId: template.id }, template) : doc.addTemplate(template)),
  "template-updated": (doc, command) => assign(doc, command, command.patch),
  "template-removed": (doc, { templateId }) => remove(doc.templates, templateId),

  "object-layer-added": (doc, { layerName }, fields) => doc.addObjectLayer({ name: layerName, ...fields }),
  "object-layer-updated"(doc, { layerName }, { patch }) {
    found(doc.objectLayers, layerName).visible = patch.visible;
  },
  "object-layer-removed": (doc, { layerName }) => remove(doc.objectLayers, layerName),
  "object-added": (doc, { layerName }, { object, after }) => objectsOf(doc, layerName).put(object, after),
  "object-updated"(doc, { layerName }, { objectId, patch }) {
    const objects = objectsOf(doc, layerName);
    objects.put({ ...objects.get(objectId), ...patch });
  },
  "object-moved": (doc, _, { objectId, fromLayerName, toLayerName }) =>
    objectsOf(doc, toLayerName).put(objectsOf(doc, fromLayerName).take(objectId)),
  "object-removed": (doc, { layerName }, { objectId }) => objectsOf(doc, layerName).take(objectId),

  "block-defined": ({ lists }, { block, after }) => lists.blocks.put(block, after),
  "block-moved": ({ lists }, { blockId, toIndex }) => lists.blocks.move(blockId, toIndex),
  "block-removed": ({ lists }, { blockId }) => lists.blocks.take(blockId),
  "blockset-added": ({ lists }, { blockset, after }) => lists.blocksets.put(blockset, after),
  "blockset-removed": ({ lists }, { blocksetId }) => lists.blocksets.take(blocksetId),
  "material-group-defined": ({ lists }, { group, after }) => lists.materialGroups.put(group, after),
  "material-group-removed": ({ lists }, { groupId }) => lists.materialGroups.take(groupId),
  "blend-group-defined": ({ lists }, { group, after }) => lists.blendGroups.put(group, after),
  "blend-group-removed": ({ lists }, { groupId }) => lists.blendGroups.take(groupId),
  "protection-defined": ({ lists }, { protection, after }) => lists.protections.put(protection, after),
  "protection-removed": ({ lists }, { protectionId }) => lists.protections.take(protectionId),
};

function expandShorthand(doc, [handle, ...cells]) {
  const layer = [...doc.layers.values()].find(({ fields }) => fields.handle === handle);
  assert.ok(layer, `no layer has the handle ${handle}`);
  return { action: "voxels-patched", layerId: layer.fields.id, metadata: { cells } };
}

/** `hello` has the peer's `area` and `effects`, which say what it must not get. */
export function applyCommand(doc, written, hello) {
  const command = Array.isArray(written) ? expandShorthand(doc, written) : written;
  const { action, effects } = command;
  const needsEffects =
    ALWAYS_WITH_EFFECTS.includes(action) || (hello.effects && WITH_EFFECTS_ON_REQUEST.includes(action));
  assert.equal(effects !== undefined, needsEffects, `whether ${action} has effects`);
  if (effects) {
    effects.forEach((effect) => applyCommand(doc, effect, hello));
    return;
  }
  assert.ok(action in FORMS, `${action} is not an as-applied form`);
  assert.ok(hello.area !== "none" || !VOXEL_FORMS.includes(action), `the area none got ${action}`);
  FORMS[action](doc, command, command.metadata);
}
