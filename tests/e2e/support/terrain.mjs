// Generated layers, and what they should hold.
import assert from "node:assert/strict";
import { addLayer, box, command, updateLayer } from "./commands.mjs";
import { Document, startBlank } from "./document.mjs";

export const CLASSIC = { name: "classic", seed: 7, version: 1 };
export const NEWER = { ...CLASSIC, version: 255 };
export const FLAT = { name: "flat", seed: 0, version: 1 };
export const FLAT_COLUMN_VOXELS = 4 * 16 * 16;

/** The box of `width` × `depth` columns from the column (x, z). */
export const columns = (x, z, width = 1, depth = width) =>
  box([16 * x, 0, 16 * z], [16 * (x + width), 96, 16 * (z + depth)]);

export const addTerrain = (id, generator) => addLayer(id, { options: { generator } });
export const setGenerator = (generator, id = "ground") => updateLayer(id, { generator });
export const generate = (bounds, id = "ground") => command("terrain-generated", id, bounds);

/** A document whose revision 1 adds "ground" with that generator. */
export async function startTerrain(t, generator = CLASSIC) {
  const doc = await startBlank(t);
  await doc.submit(addTerrain("ground", generator));
  return doc;
}

export const layerOf = async (doc, id = "ground") => (await doc.call("info")).layers.find((layer) => layer.id === id);

export const blockAt = async (doc, position) => (await doc.call("get", { position }))?.blockId;

/** The encoded chunks of "ground", unless `params` name another layer, by their keys. */
export async function chunksOf(doc, params) {
  const chunks = (await doc.pages({ layerId: "ground", ...params }, doc, "chunks")).flatMap((page) => page.chunks);
  return new Map(chunks.map(([x, y, z, bytes]) => [`${x},${y},${z}`, Buffer.from(bytes).toString("base64")]));
}

let references = 0;

/** The same of another document, in which each [generator, box] is generated and nothing else happens. */
export async function untouched(t, { server }, ...plots) {
  const doc = new Document(t, server, `reference${references++}`);
  await doc.call("create");
  await doc.submit(addLayer("ground"));
  for (const [generator, bounds] of plots) {
    await doc.submit(setGenerator(generator));
    await doc.submit(generate(bounds));
  }
  const chunks = await chunksOf(doc);
  assert.ok(chunks.size > 0);
  return chunks;
}
