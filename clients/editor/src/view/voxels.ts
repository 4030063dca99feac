// All that one mesher shows: the live document, a past one, or a ghost.
import { Group, Vector3 } from "three";
import type { Chunk, Layer, Mesher } from "voxsync";
import { CHUNK_CELLS, type Meshed, regionOf } from "./jobs.js";
import type { Materials } from "./materials.js";
import { MeshQueue, type MeshWorker } from "./mesh-queue.js";
import { REGION_CELLS, Region } from "./region.js";
import type { Roof, Roofs } from "./roofs.js";

export interface Workshop {
  worker: MeshWorker;
  materials: Materials;
  /** What lies nearest to it is meshed first. */
  centre: Vector3;
  roofs?: Roofs;
  /** New meshes have come. */
  onMeshed: (chunks: Chunk[], isUrgent: boolean) => void;
}

interface Place { position: Vector3; order: number }

const AT_ORIGIN: Place = { position: new Vector3(), order: 0 };

export class Voxels extends Group {
  readonly #queue: MeshQueue;
  #places = new Map<number, Place>();
  readonly #regions = new Map<string, { region: Region; chunk: Chunk }>();
  readonly #roofs = new Map<string, Roof & { chunk: Chunk }>();
  readonly #unbuilt = new Set<string>();

  constructor(mesher: Mesher, readonly workshop: Workshop) {
    super();
    this.#queue = new MeshQueue(mesher, workshop.worker, {
      rank: (chunk) => this.#regionOrigin(chunk).addScalar(REGION_CELLS / 2).distanceToSquared(workshop.centre),
      take: (meshed, isUrgent) => {
        meshed.forEach((one) => this.#take(one));
        workshop.onMeshed(meshed.map(({ chunk }) => chunk), isUrgent);
      },
    });
  }

  /** Whether it has the meshes of all changes so far. */
  get isMeshed(): boolean {
    return this.#queue.isIdle;
  }

  /** Has the chunks meshed that have changed, if there are any. Urgent ones pass all that wait. */
  update(isUrgent = false): boolean {
    return this.#queue.update(isUrgent);
  }

  /** A layer that moves keeps its meshes. One that has gone stays in its place until they go. */
  placeLayers(layers: Layer[]): void {
    const before = this.#places;
    this.#places = new Map(before);
    for (const { handle, position, order } of layers) {
      this.#places.set(handle, { position: new Vector3().copy(position), order });
    }
    for (const { region, chunk } of this.#regions.values()) {
      region.position.copy(this.#regionOrigin(chunk));
      region.repaint();
    }
    for (const { chunk, heights } of [...this.#roofs.values()]) {
      if (!before.get(chunk.handle)?.position.equals(this.#placeOf(chunk).position)) this.#setRoof(chunk, heights);
    }
  }

  /** Before a frame. */
  build(): void {
    for (const id of this.#unbuilt) {
      const { region } = this.#regions.get(id)!;
      if (region.isEmpty) {
        region.removeFromParent().dropMeshes();
        this.#regions.delete(id);
      } else {
        region.build();
      }
    }
    this.#unbuilt.clear();
    this.workshop.roofs?.flush();
  }

  /** Leaves out the regions that lie wholly in the fog. */
  cull(centre: Vector3, reach: number): void {
    const gap = (from: number, to: number) => Math.max(0, from - to, to - from - REGION_CELLS);
    for (const region of this.children) {
      region.visible = Math.hypot(gap(region.position.x, centre.x), gap(region.position.z, centre.z)) < reach;
    }
  }

  destroy(): void {
    this.removeFromParent();
    this.#queue.dispose();
    this.workshop.roofs?.texture.dispose();
    for (const { region } of this.#regions.values()) region.dropMeshes();
  }

  #placeOf({ handle }: Chunk): Place {
    return this.#places.get(handle) ?? AT_ORIGIN;
  }

  #regionOrigin(chunk: Chunk): Vector3 {
    return new Vector3(...regionOf(chunk)).multiplyScalar(REGION_CELLS).add(this.#placeOf(chunk).position);
  }

  #take({ chunk, parts, roofs }: Meshed): void {
    const id = `${chunk.handle}/${regionOf(chunk).join()}`;
    let region = this.#regions.get(id)?.region;
    if (!region) {
      if (parts.length === 0) return;
      region = new Region((part) => this.workshop.materials.get(part, this.#placeOf(chunk).order));
      region.position.copy(this.#regionOrigin(chunk));
      this.#regions.set(id, { region, chunk });
      this.add(region);
    }
    region.setChunk(chunk.id, parts);
    this.#unbuilt.add(id);
    this.#setRoof(chunk, roofs);
  }

  #setRoof(chunk: Chunk, heights: Uint8Array | undefined): void {
    const { roofs } = this.workshop;
    const old = this.#roofs.get(chunk.id);
    if (old) roofs?.remove(old);
    this.#roofs.delete(chunk.id);
    if (!roofs || !heights) return;
    const origin = new Vector3(...chunk.key).multiplyScalar(CHUNK_CELLS).add(this.#placeOf(chunk).position);
    const roof = { chunk, heights, origin };
    roofs.add(roof);
    this.#roofs.set(chunk.id, roof);
  }
}
