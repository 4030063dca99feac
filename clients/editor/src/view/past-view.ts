// Shows the moment that the session asks for. One load is under way at a time, and the latest wish wins.
import type { Box, ObjectLayer, Past } from "voxsync";
import type { Past as Wish, Session } from "../session/session.js";
import { toastError } from "../ui/index.js";
import type { Voxels } from "./voxels.js";

export class PastView {
  /** It appears once its first moment has been meshed; until then the present stays. */
  shown: { reads: Past; voxels: Voxels; revision: number; objectLayers: ObjectLayer[] } | undefined;
  #copy: { reads: Past; voxels: Voxels } | undefined;
  #next: { wish: Wish; box: Box } | undefined;
  #loaded: number | undefined;
  #isLoading = false;
  #isDisposed = false;

  constructor(
    private readonly session: Session,
    private readonly voxelsOf: (reads: Past) => Voxels,
    private readonly onLoad: () => void,
  ) {}

  get isSettled(): boolean {
    return !this.#isLoading && this.#loaded === undefined;
  }

  want(wish: Wish, box: Box): void {
    this.#next = { wish, box };
    if (!this.#isLoading) void this.#load();
  }

  /** Before a frame. */
  update(): void {
    if (this.#loaded === undefined || !this.#copy?.voxels.isMeshed) return;
    this.shown = { ...this.#copy, revision: this.#loaded, objectLayers: this.#copy.reads.info().objectLayers };
    this.#loaded = undefined;
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#copy?.voxels.destroy();
  }

  async #load(): Promise<void> {
    this.#isLoading = true;
    while (this.#next && !this.#isDisposed) {
      const { wish, box } = this.#next;
      this.#next = undefined;
      await this.#show(wish, box).catch((error: unknown) => {
        if (this.#isDisposed || this.#next) return;
        // Else the present, or another moment, would pass for the one that was asked for.
        this.session.past.value = null;
        toastError(error);
      });
      this.onLoad();
    }
    this.#isLoading = false;
  }

  async #show({ revision, snapshot }: Wish, box: Box): Promise<void> {
    const reads = this.#copy?.reads ?? await this.session.doc.past();
    await reads.show(snapshot === undefined ? { revision } : { snapshot }, box);
    if (this.#isDisposed) return;
    const { voxels } = (this.#copy ??= { reads, voxels: this.voxelsOf(reads) });
    voxels.placeLayers(reads.layers());
    voxels.update();
    this.#loaded = revision;
  }
}
