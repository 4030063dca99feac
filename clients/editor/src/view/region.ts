// A cube of chunks, drawn with one call for each material.
import { BufferAttribute, BufferGeometry, Group, type Material, Mesh, Sphere, Vector3 } from "three";
import { CHUNK_CELLS, type Part, REGION_CHUNKS } from "./jobs.js";

export const REGION_CELLS = REGION_CHUNKS * CHUNK_CELLS;

/** So many changed chunks are drawn by themselves, so that an edit uploads only what it has touched. */
const MAX_LOOSE = 8;
const BOUNDS = new Sphere(new Vector3().setScalar(REGION_CELLS / 2), (REGION_CELLS * Math.sqrt(3)) / 2);
const SIZES = { position: 3, uv: 2, tile: 2, tint: 4, facing: 4 };

type Attribute = keyof typeof SIZES;

interface Piece {
  parts: Part[];
  /** Its own meshes, if it is loose. */
  meshes: Mesh[];
  /** Else where it lies in those that it shares. */
  spans: { index: BufferAttribute; start: number; count: number }[];
}

function join(parts: Part[]): BufferGeometry {
  const geometry = new BufferGeometry();
  const countOf = ({ attributes }: Part) => attributes.position.length / SIZES.position;
  const vertices = parts.reduce((sum, part) => sum + countOf(part), 0);
  for (const [name, size] of Object.entries(SIZES) as [Attribute, number][]) {
    const array = new (parts[0].attributes[name].constructor as Float32ArrayConstructor)(vertices * size);
    let at = 0;
    for (const { attributes } of parts) {
      array.set(attributes[name], at);
      at += attributes[name].length;
    }
    geometry.setAttribute(name, new BufferAttribute(array, size, array.BYTES_PER_ELEMENT === 1));
  }
  const joined = new Uint32Array(parts.reduce((sum, { indices }) => sum + indices.length, 0));
  let [at, first] = [0, 0];
  for (const part of parts) {
    const { indices } = part;
    for (let i = 0; i < indices.length; i++) joined[at++] = indices[i] + first;
    first += countOf(part);
  }
  geometry.boundingSphere = BOUNDS;
  return geometry.setIndex(new BufferAttribute(joined, 1));
}

function discard(mesh: Mesh): void {
  mesh.removeFromParent().geometry.dispose();
}

export class Region extends Group {
  readonly #pieces = new Map<string, Piece>();
  /** The ids of the chunks that have changed since the last merge. */
  readonly #loose = new Set<string>();
  readonly #samples = new WeakMap<Mesh, Part>();

  constructor(private readonly materialOf: (part: Part) => Material) {
    super();
  }

  get isEmpty(): boolean {
    return this.#pieces.size === 0;
  }

  /** It shows after the next `build`. */
  setChunk(id: string, parts: Part[]): void {
    const old = this.#pieces.get(id);
    old?.meshes.forEach(discard);
    for (const { index, start, count } of old?.spans ?? []) {
      index.array.fill(0, start, start + count);
      index.addUpdateRange(start, count);
      index.needsUpdate = true;
    }
    if (parts.length > 0) this.#pieces.set(id, { parts, meshes: [], spans: [] });
    else this.#pieces.delete(id);
    if (old || parts.length > 0) this.#loose.add(id);
  }

  build(): void {
    if (this.#loose.size > MAX_LOOSE || this.children.length === 0) return this.#merge();
    for (const id of this.#loose) {
      const piece = this.#pieces.get(id);
      if (piece?.meshes.length === 0) piece.meshes = piece.parts.map((part) => this.#show([part]));
    }
  }

  /** Asks for each material again. */
  repaint(): void {
    for (const mesh of this.children as Mesh[]) mesh.material = this.materialOf(this.#samples.get(mesh)!);
  }

  dropMeshes(): void {
    ([...this.children] as Mesh[]).forEach(discard);
  }

  #merge(): void {
    this.dropMeshes();
    this.#loose.clear();
    const byMaterial = new Map<string, [Part, Piece][]>();
    for (const piece of this.#pieces.values()) {
      [piece.meshes, piece.spans] = [[], []];
      for (const part of piece.parts) {
        if (!byMaterial.get(part.materialKey)?.push([part, piece])) byMaterial.set(part.materialKey, [[part, piece]]);
      }
    }
    for (const members of byMaterial.values()) {
      const index = this.#show(members.map(([part]) => part)).geometry.index!;
      let start = 0;
      for (const [{ indices }, piece] of members) {
        piece.spans.push({ index, start, count: indices.length });
        start += indices.length;
      }
    }
  }

  #show(parts: Part[]): Mesh {
    const mesh = new Mesh(join(parts), this.materialOf(parts[0]));
    mesh.matrixAutoUpdate = false;
    this.#samples.set(mesh, parts[0]);
    this.add(mesh);
    return mesh;
  }
}
