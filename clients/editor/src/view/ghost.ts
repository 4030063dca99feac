// A see-through copy of the voxels that a tool is about to write.
import { Color, Group, type Matrix4, SRGBColorSpace } from "three";
import { type Excerpt, type VoxelDocument, VoxsyncError } from "voxsync";
import { Voxels, type Workshop } from "./voxels.js";

export interface Apparition {
  /** While it stays the same, so does the mesh. */
  key: string;
  /** Names the voxels. Edits that it makes to get them are taken back at once, and never sent. */
  sketch: () => Excerpt;
  /** From where they are to where they show. It gets the result of `sketch`. */
  place: (sketched: Excerpt) => Matrix4;
  wash?: string;
}

interface Body { voxels: Voxels; apparition: Apparition; sketched: Excerpt }

const TAKEN_BACK = new Error("the sketch is complete");

export class Ghost extends Group {
  #shown: Body | undefined;
  /** It takes the other's place once it has been meshed. */
  #next: Body | undefined;
  /** The key of one that could not be sketched. The tool's outline still shows, and its edit will say why. */
  #refused: string | undefined;

  constructor(private readonly doc: VoxelDocument, private readonly workshop: Workshop) {
    super();
  }

  get isSettled(): boolean {
    return !this.#next;
  }

  /** Before a frame. */
  show(apparition: Apparition | undefined): void {
    if (this.#next?.voxels.isMeshed) {
      this.#shown?.voxels.destroy();
      [this.#shown, this.#next] = [this.#next, undefined];
      this.#shown.voxels.build();
      this.add(Object.assign(this.#shown.voxels, { matrixAutoUpdate: false }));
    }
    if (!apparition || apparition.key === this.#refused) {
      this.visible = false;
    } else if (this.#shown?.apparition.key === apparition.key) {
      this.visible = true;
      const { r, g, b } = new Color(apparition.wash).getRGB(new Color(), SRGBColorSpace);
      this.#shown.voxels.matrix.copy(apparition.place(this.#shown.sketched));
      this.workshop.materials.wash.set(r, g, b, apparition.wash ? 1 : 0.1);
    } else if (!this.#next) {
      this.#next = this.#conjure(apparition);
      if (this.#next?.voxels.isMeshed !== false) this.show(apparition);
    }
  }

  #conjure(apparition: Apparition): Body | undefined {
    let body: Body | undefined;
    try {
      void this.doc.transaction(() => {
        const sketched = apparition.sketch();
        const mesher = this.doc.mesher({ only: sketched });
        body = { voxels: new Voxels(mesher, this.workshop), apparition, sketched };
        body.voxels.update(true);
        throw TAKEN_BACK;
      });
    } catch (error) {
      if (error === TAKEN_BACK) return body;
      if (!(error instanceof VoxsyncError)) throw error;
    }
    body?.voxels.destroy();
    this.#refused = apparition.key;
    return undefined;
  }
}
