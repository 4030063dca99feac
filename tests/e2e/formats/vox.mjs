// Makes .vox files, and reads them with another program.
import readVox from "vox-reader";

const ints = (...numbers) => Buffer.from(Int32Array.from(numbers).buffer);
const text = (string) => Buffer.concat([ints(Buffer.byteLength(string)), Buffer.from(string)]);
const dictionary = (fields = {}) =>
  Buffer.concat([ints(Object.keys(fields).length), ...Object.entries(fields).flat().map(text)]);

export function chunk(name, ...parts) {
  const content = Buffer.concat(parts.map((part) => (typeof part === "number" ? ints(part) : part)));
  return Buffer.concat([Buffer.from(name), ints(content.length, 0), content]);
}

export function voxFile(chunks, version = 150) {
  const children = Buffer.concat(chunks.flat());
  return Buffer.concat([Buffer.from("VOX "), ints(version), Buffer.from("MAIN"), ints(0, children.length), children]);
}

/** Each voxel is [x, y, z, colour]. */
export const model = (size, voxels) => [
  chunk("SIZE", ...size),
  chunk("XYZI", voxels.length, Buffer.from(voxels.flat())),
];
export const palette = (...colors) => chunk("RGBA", Buffer.from(colors.join("").padEnd(2048, "0"), "hex"));
export const transform = (id, child, { layer = -1, node, ...frame } = {}) =>
  chunk("nTRN", id, dictionary(node), child, -1, layer, 1, dictionary(frame));
export const group = (id, children) => chunk("nGRP", id, dictionary(), children.length, ...children);
export const shape = (id, ...models) =>
  chunk("nSHP", id, dictionary(), models.length, ...models.flatMap((n) => [n, dictionary()]));
export const layer = (id, fields) => chunk("LAYR", id, dictionary(fields), -1);
export const material = (color, fields) => chunk("MATL", color, dictionary(fields));

/** A scene graph for placements, each the options of a transform with its `models`. */
export const scene = (placements) => [
  transform(0, 1),
  group(
    1,
    placements.map((_, i) => 2 + 2 * i),
  ),
  ...placements.flatMap(({ models, ...options }, i) => [
    transform(2 + 2 * i, 3 + 2 * i, options),
    shape(3 + 2 * i, ...models),
  ]),
];

/** What an export shows according to vox-reader: `colors` as colorsOf gives them, `sizes` and `layers`. */
export function readExport(bytes) {
  const file = readVox(bytes);
  const [sizes, models, transforms, shapes, layers] = ["size", "xyzi", "ntrn", "nshp", "layr"].map((name) =>
    [file[name] ?? []].flat(),
  );
  const hex = file.rgba.values.map(({ r, g, b, a }) => `#${Buffer.from([r, g, b, a]).toString("hex")}`);
  const colors = new Map();
  for (const { child, layer: id, frames } of transforms.slice(1)) {
    if (layers[id]?.layerAttributes._hidden === "1") continue;
    const [[number]] = shapes.find(({ nodeId }) => nodeId === child).models;
    const [x0, y0, z0] = frames[0]._t.split(" ").map((at, axis) => at - (sizes[number]["xyz"[axis]] >> 1));
    for (const { x, y, z, i } of models[number].values) colors.set(`${x0 + x},${z0 + z},${-(y0 + y) - 1}`, hex[i - 1]);
  }
  return { colors, sizes, layers: layers.map(({ layerAttributes }) => layerAttributes) };
}
