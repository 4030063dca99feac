// Imports and exports over HTTP.
import type { Box, Point } from "voxsync";
import { type Sending, ask, send, tokenFor } from "../account/api.js";

export const IMPORT_EXTENSIONS = [".vox", ".schem", ".json", ".mca"];
export const MAX_IMPORT_BYTES = 2 ** 30;

export const FORMATS = [
  { format: "vox", extension: ".vox", label: "MagicaVoxel", hint: "Coloured cubes, in layers" },
  { format: "schem", extension: ".schem", label: "Minecraft schematic", hint: "For WorldEdit and its like" },
  { format: "jolly", extension: ".json", label: "World JSON", hint: "Keeps layers, blocks, objects and templates" },
  { format: "gltf", extension: ".glb", label: "glTF mesh", hint: "For Blender and game engines" },
  { format: "png", extension: ".png", label: "Picture", hint: "An isometric view" },
];

export interface Summary {
  revision: number;
  voxels: number;
  /** What could not come along. */
  notes: { text: string; count: number }[];
}

const spell = ({ x, y, z }: Point) => [x, y, z].map(Math.round).join();

/** Not URLSearchParams, whose "+" for a space only forms understand. */
const queryOf = (fields: Record<string, string | number | undefined>) => Object.entries(fields)
  .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${encodeURIComponent(value)}`)).join("&");

export interface Placing { position?: Point; isTemplate?: boolean }

export async function importFile(name: string, file: File, { position, isTemplate }: Placing, sending: Sending) {
  const query = queryOf({
    // The server takes 255 bytes. The end has the extension.
    name: [...file.name].slice(-63).join("") || undefined,
    position: position && spell(position),
    template: isTemplate ? "true" : undefined,
  });
  return ask<Summary>(`docs/${name}/import?${query}`, { method: "PUT", token: tokenFor(name), body: file, ...sending });
}

export interface Extract { format: string; at?: string | number; box?: Box }

export async function exportFile(name: string, { format, at, box }: Extract, sending: Sending): Promise<Blob> {
  const query = queryOf({ format, at, min: box && spell(box.min), max: box && spell(box.max) });
  return send(`docs/${name}/export?${query}`, { method: "GET", token: tokenFor(name), ...sending });
}
