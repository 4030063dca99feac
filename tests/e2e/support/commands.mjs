// Short ways to write the commands of docs/commands.md.

/** Coordinates lie in [-EDGE, EDGE). */
export const EDGE = 2 ** 26;
export const MAX_BLOCK_ID = 2 ** 23 - 1;

export const at = (x, y, z) => ({ x, y, z });
export const ORIGIN = at(0, 0, 0);
export const box = (min, max) => ({ min: at(...min), max: at(...max) });
export const cube = (from, to) => box([from, from, from], [to, to, to]);
export const WORLD = cube(-EDGE, EDGE);

export const command = (action, layerId, metadata) => ({ action, layerId, metadata });
export const addLayer = (id, metadata) => command("added", id, { name: id, ...metadata });
export const removeLayer = (id) => ({ action: "removed", layerId: id });
export const updateLayer = (id, options) => command("updated", id, { options });
export const shiftLayer = (id, delta) => command("position-updated", id, { delta });
export const fill = (id, bounds, blockId, more) => command("box-filled", id, { ...bounds, blockId, ...more });
export const setVoxel = (id, position, blockId, more) => command("voxel-set", id, { position, blockId, ...more });
export const cloneLayer = (id, cloneId, more) => command("cloned", id, { cloneId, ...more });
export const replaceChunks = (id, chunks) => command("chunks-replaced", id, { chunks });
export const capture = (id, templateId, more) =>
  command("template-captured", id, { templateId, name: templateId, ...more });
export const defineBlock = (id, more) => ({ action: "block-defined", block: { id, name: `block ${id}`, ...more } });
export const objectCommand = (action, layerName, metadata = {}) => ({ action, layerName, metadata });
export const addObjectLayer = (name) => objectCommand("object-layer-added", name);
export const addObject = (name, id, more) =>
  objectCommand("object-added", name, { object: { id, ...ORIGIN, ...more } });
export const UNDO = { action: "undo" };
export const REDO = { action: "redo" };

/** Sets the cell (x, 0, 0) of "ground". */
export const dot = (x, blockId = 1) => ["ground", x, 0, 0, blockId, 0];

/** Applying this twice shows: the x of the layer's position counts how often it was. */
export const tally = (id = "ground") => shiftLayer(id, at(1, 0, 0));

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Layers whose properties take 60 kB each. */
export const heavyLayers = (count, { prefix = "heavy", letter = "x" } = {}) =>
  times(count, (index) => addLayer(`${prefix}${index}`, { options: { properties: { text: letter.repeat(60_000) } } }));

/** Arrays inside each other, `depth` of them. */
export const nested = (depth) => (depth === 1 ? [] : [nested(depth - 1)]);
