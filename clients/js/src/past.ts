// A copy of a part of the document as it once was.
import { platform } from "#platform";
import { Core } from "./core.js";
import { VoxsyncError } from "./error.js";
import type { Target } from "./host.js";
import type { Box, ChunkKey, Info, Layer, Point } from "./model.js";
import { Reads } from "./reads.js";

export type Moment = { revision: number } | { snapshot: string };

type Request = <Result>(method: string, params: object) => Promise<Result>;

interface Difference extends Partial<Box> { layerId?: string; change: string; fields?: string[] }
interface Page { chunks: [...ChunkKey, Uint8Array][]; cursor?: string }

const each = (axis: (name: keyof Point) => number): Point => ({ x: axis("x"), y: axis("y"), z: axis("z") });

const keysOf = ({ min, max }: Box, position: Point): Box => ({
  min: each((axis) => Math.floor((min[axis] - position[axis]) / 16)),
  max: each((axis) => Math.ceil((max[axis] - position[axis]) / 16)),
});

/** The part of the box in which a layer is not as it was, if there is one. */
function staleIn(box: Box, difference: Difference | undefined): Box | undefined {
  if (difference?.change === "added" || difference?.fields?.includes("position")) return box;
  const { min: low, max: high } = difference ?? {};
  if (!low || !high) return undefined;
  const min = each((axis) => Math.max(low[axis], box.min[axis]));
  const max = each((axis) => Math.min(high[axis], box.max[axis]));
  return min.x < max.x && min.y < max.y && min.z < max.z ? { min, max } : undefined;
}

function refuse(): never {
  throw new VoxsyncError("forbidden", "the past cannot be edited");
}

/** It has all reads, and meshers. Its templates are empty. */
export class Past extends Reads {
  readonly #core: Core;
  readonly #request: Request;
  #shown: { from: number | string; box: string } | undefined;
  #latest: Promise<unknown> = Promise.resolve();

  /** @internal */
  static async create({ module, document }: Target, request: Request): Promise<Past> {
    const core = await Core.instantiate(module);
    core.call(core.exports.start, { document, mirrors: true, random: platform.random(16) });
    return new Past(core, request);
  }

  private constructor(core: Core, request: Request) {
    super(core, { submit: refuse, transaction: refuse, showDraft() {} });
    this.#core = core;
    this.#request = request;
  }

  /** Makes it that box at that moment, all at once. With the box of the last call, it fetches only what differs. */
  show(moment: Moment, box: Box): Promise<void> {
    const show = () => this.#show(moment, box);
    return (this.#latest = this.#latest.then(show, show));
  }

  async #show(moment: Moment, box: Box): Promise<void> {
    const next = { from: "revision" in moment ? moment.revision : moment.snapshot, box: JSON.stringify(box) };
    const shown = this.#shown;
    this.#shown = undefined;
    const [info, diff] = await Promise.all([
      this.#request<Info>("info", moment),
      shown?.box === next.box && this.#request<{ changes: Difference[] }>("diff", { from: shown.from, to: next.from }),
    ]);
    const messages = await Promise.all(info.layers.map(async (layer) => {
      const isOfLayer = ({ layerId, change }: Difference) => layerId === layer.id && change !== "removed";
      const stale = diff ? staleIn(box, diff.changes.find(isOfLayer)) : box;
      return stale ? [await this.#fetch(moment, layer, stale)] : [];
    }));
    // Unlike a state, `info` has no handles for object layers.
    let nextHandle = 1 + Math.max(0, ...[...info.layers, ...info.templates].map(({ handle }) => handle));
    const objectLayers = info.objectLayers.map((layer) => ({ ...layer, handle: nextHandle++ }));
    const core = this.#core;
    core.call(core.exports.takeState, { area: box, document: { ...info, objectLayers, nextHandle } });
    for (const message of messages.flat()) core.call(core.exports.takeChunks, message);
    this.#shown = next;
  }

  /** Gives it as the protocol's message `chunks`. */
  async #fetch(moment: Moment, { id: layerId, position }: Layer, box: Box): Promise<object> {
    const pages: Page[] = [];
    do pages.push(await this.#request<Page>("chunks", { ...moment, ...box, layerId, cursor: pages.at(-1)?.cursor }));
    while (pages.at(-1)?.cursor);
    return { layerId, ...keysOf(box, position), chunks: pages.flatMap(({ chunks }) => chunks) };
  }
}
