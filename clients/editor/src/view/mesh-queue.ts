// Decides which chunks the worker meshes next. They wait here, not there, so that an edit can pass them.
import type { Chunk, Mesher } from "voxsync";
import { serverUrl } from "../session/server.js";
import { toast } from "../ui/index.js";
import type { Answer, Meshed } from "./jobs.js";

/** About 3 ms of terrain. An edit waits for at most BULK_JOBS of them. */
const JOB_CHUNKS = 32;
const BULK_JOBS = 2;

export class MeshWorker {
  readonly #worker = new Worker(new URL("worker.js", serverUrl), { type: "module" });
  readonly #takers: ((meshed: Meshed[]) => void)[] = [];
  #hasFailed = false;

  constructor() {
    this.#worker.onerror = () => this.#fail("its worker did not start");
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      if ("error" in data) this.#fail(data.error);
      this.#takers.shift()?.("error" in data ? [] : data.meshed);
    };
  }

  run(job: Uint8Array<ArrayBuffer>, take: (meshed: Meshed[]) => void): void {
    this.#takers.push(take);
    this.#worker.postMessage(job, [job.buffer]);
  }

  dispose(): void {
    this.#worker.terminate();
  }

  #fail(cause: string): void {
    if (!this.#hasFailed) toast(`The view is incomplete: ${cause}. Reload the page to try again.`, "error");
    this.#hasFailed = true;
  }
}

export interface Consumer {
  /** Lower ones come first. */
  rank(chunk: Chunk): number;
  take(meshed: Meshed[], isUrgent: boolean): void;
}

export class MeshQueue {
  readonly #waiting = new Map<string, Chunk>();
  readonly #urgent = new Map<string, Chunk>();
  /** The waiting ones with the next at the end, unless more have come since. */
  #order: Chunk[] | undefined;
  #jobs = 0;
  #isDisposed = false;

  constructor(private readonly mesher: Mesher, private readonly worker: MeshWorker, private readonly to: Consumer) {}

  get isIdle(): boolean {
    return this.#jobs === 0;
  }

  /** Takes up what has changed since the last call, and says whether anything has. */
  update(isUrgent: boolean): boolean {
    const dirty = this.mesher.dirty();
    for (const chunk of dirty) {
      const isFirst = isUrgent || this.#urgent.has(chunk.id);
      (isFirst ? this.#urgent : this.#waiting).set(chunk.id, chunk);
      if (!isFirst || this.#waiting.delete(chunk.id)) this.#order = undefined;
    }
    this.#send();
    return dirty.length > 0;
  }

  dispose(): void {
    this.#isDisposed = true;
    this.mesher.dispose();
  }

  #send(): void {
    while (this.#urgent.size > 0 && this.#jobs <= BULK_JOBS) {
      const chunks: Chunk[] = [];
      for (const chunk of this.#urgent.values()) if (chunks.push(chunk) === JOB_CHUNKS) break;
      this.#run(chunks, this.#urgent);
    }
    while (this.#waiting.size > 0 && this.#jobs < BULK_JOBS) {
      this.#order ??= [...this.#waiting.values()].map((chunk) => ({ chunk, rank: this.to.rank(chunk) }))
        .sort((a, b) => b.rank - a.rank).map(({ chunk }) => chunk);
      this.#run(this.#order.splice(-JOB_CHUNKS), this.#waiting);
    }
  }

  #run(chunks: Chunk[], from: Map<string, Chunk>): void {
    for (const { id } of chunks) from.delete(id);
    this.#jobs++;
    this.worker.run(this.mesher.pack(chunks), (meshed) => {
      if (this.#isDisposed) return;
      this.#jobs--;
      this.#send();
      this.to.take(meshed, from === this.#urgent);
    });
  }
}
