// Sends the journals that other clients have left behind, such as closed tabs. Each needs a replica of
// its own, since its edits are numbered under its own `clientId`.
import { EventKind, type ReplicaEvent } from "./core.js";
import { Host, type Target } from "./host.js";
import type { Journal, Shelf } from "./platform.js";

/** A journal that cannot be read gives none, and stays where it is. */
export async function createCouriers(target: Target, journals: Journal[]): Promise<Host[]> {
  const creating = journals.map((journal) => Host.create(target, { mirrors: false, area: "none" }, journal));
  return (await Promise.allSettled(creating)).flatMap((result) => (result.status === "fulfilled" ? result.value : []));
}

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
    if (!claims) return;
    this.#shelf?.collect?.(claims, {
      isReady: () => this.#main.state === "online",
      take: (journal) => void createCouriers(this.#target, [journal]).then((hosts) => this.deliver(hosts)),
    });
  }

  async close(): Promise<void> {
    this.#shelf?.close?.();
    for (const host of this.#hosts) host.stop("the document was closed");
    await Promise.all(Array.from(this.#hosts, ({ ended }) => ended));
  }

  async deliver(hosts: Host[]): Promise<void> {
    await Promise.all(hosts.map((host) => this.#run(host)));
  }

  async #run(host: Host): Promise<void> {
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
