// Sends the journals that other clients have left behind, such as closed tabs. Each needs a replica of
// its own, since its edits are numbered under its own `clientId`.
import { EventKind, type ReplicaEvent } from "./core.js";
import { ignore } from "./error.js";
import { Host, type Target } from "./host.js";
import type { Journal, Shelf } from "./platform.js";

export class Couriers {
  readonly #target: Target;
  readonly #shelf: Shelf | undefined;
  readonly #main: Host;
  readonly #rejected: (event: ReplicaEvent) => void;
  readonly #hosts = new Set<Host>();

  constructor(target: Target, shelf: Shelf | undefined, main: Host, rejected: (event: ReplicaEvent) => void) {
    this.#target = target;
    this.#shelf = shelf;
    this.#main = main;
    this.#rejected = rejected;
  }

  get openEdits(): number {
    let count = 0;
    for (const { core } of this.#hosts) count += core.exports.openSubmits();
    return count;
  }

  /**
   * For each time that the document comes online. While it is not, a journal is better left to the
   * tab that is being reloaded, which puts its new edits behind the old.
   */
  collect(): void {
    const { claims } = this.#target.tokens;
    const isOnline = () => this.#main.state === "online";
    // A journal that cannot be read stays where it is.
    if (claims) this.#shelf?.collect?.(claims, isOnline, (journal) => void this.#deliver(journal).catch(ignore));
  }

  async close(): Promise<void> {
    this.#shelf?.close?.();
    for (const host of this.#hosts) host.stop("the document was closed");
    await Promise.all(Array.from(this.#hosts, ({ ended }) => ended));
  }

  async #deliver(journal: Journal): Promise<void> {
    const host = await Host.create(this.#target, { mirrors: false, area: "none" }, journal);
    const stopIfDone = () => {
      const isDone = host.core.exports.openSubmits() === 0 || this.#main.state === "stopped";
      if (isDone && host.state !== "stopped") host.stop("there is nothing left to send");
    };
    this.#hosts.add(host);
    stopIfDone();
    host.run({
      take: (event) => {
        if (event.kind === EventKind.Submitted && event.error) this.#rejected(event);
      },
      look: () => {
        stopIfDone();
        this.#main.wake();
      },
    });
    await host.ended;
    this.#hosts.delete(host);
  }
}
