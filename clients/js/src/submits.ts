// Hands edits and requests to the replica, and settles their promises.
import type { ReplicaEvent } from "./core.js";
import { Deferred } from "./deferred.js";
import type { Applied, Edit, Submitter } from "./edits.js";
import { VoxsyncError, ignore } from "./error.js";
import type { Host } from "./host.js";
import type { Command } from "./model.js";
import type { Address } from "./values.js";

export interface Rejection {
  commands: Command[];
  error: VoxsyncError;
  /** It was made before a restart, or in a tab that has closed. */
  restored: boolean;
}

/** The replica settles submits in their order, so they wait in a list and all have the same tag. */
class Open extends Deferred<Applied> {
  next: Open | undefined;
}

const OWN_TAG = 1;

export class Submits implements Submitter {
  readonly #host: Host;
  readonly #report: (rejection: Rejection) => boolean;
  #first: Open | undefined;
  #last: Open | undefined;
  #transaction: { open: Open; commands: Address[] } | undefined;
  /** How many of the transaction's commands reads show. */
  #drafted = 0;
  readonly #requests = new Map<number, Deferred<unknown>>();
  #lastRequest = 0;
  /** From a refusal to the next turn of the event loop. */
  #pause: Promise<void> | undefined;

  /** `report` says whether anybody has listened. */
  constructor(host: Host, report: (rejection: Rejection) => boolean) {
    this.#host = host;
    this.#report = report;
  }

  submit(command: Command, group: string): Edit {
    const { values } = this.#host.core;
    const transaction = this.#transaction;
    if (!transaction) return values.scope(() => this.#send(new Open(), values.write([command]), group));
    transaction.commands.push(values.write(command));
    return transaction.open.promise;
  }

  transaction(work: () => unknown, group: string): Edit {
    const { values } = this.#host.core;
    const outer = this.#transaction;
    const { open, commands } = (this.#transaction ??= { open: new Open(), commands: [] });
    const before = commands.length;
    return values.scope(() => {
      try {
        const result = work();
        if (result instanceof Promise && result !== open.promise) {
          throw new VoxsyncError("invalid", "a transaction cannot wait: its function must not be async");
        }
      } catch (error) {
        commands.length = before;
        if (!outer) fail(open, error, true);
        throw error;
      } finally {
        this.#transaction = outer;
        if (!outer || commands.length < this.#drafted) this.#dropDraft();
      }
      return outer ? open.promise : this.#send(open, values.join(commands), group);
    });
  }

  /** Before a read. A transaction that reads nothing thus pays nothing for this. */
  showDraft(): void {
    const commands = this.#transaction?.commands;
    if (!commands || commands.length === this.#drafted) return;
    const { core } = this.#host;
    core.check(core.exports.draft(core.values.join(commands.slice(this.#drafted))));
    this.#drafted = commands.length;
  }

  async request(method: string, params: unknown): Promise<unknown> {
    const { core } = this.#host;
    const tag = ++this.#lastRequest;
    const answer = new Deferred<unknown>();
    this.#host.expectRunning();
    core.call((name, values) => core.exports.request(name, values, tag), method, params);
    this.#requests.set(tag, answer);
    this.#host.wake();
    return answer.promise;
  }

  answered({ tag, value, error }: ReplicaEvent): void {
    const answer = this.#requests.get(tag);
    this.#requests.delete(tag);
    if (error) answer?.reject(error);
    else answer?.resolve(value);
  }

  settled({ tag, revision, leftAlone, value, error }: ReplicaEvent): void {
    const open = tag === OWN_TAG ? this.#first : undefined;
    if (open) this.#first = open.next;
    if (!error) return open?.resolve({ revision, leftAlone });
    const isKept = error.code === "abandoned" && this.#host.keeper !== undefined && !this.#host.keeper.error;
    const isKnown = isKept || this.#report({ commands: value as Command[], error, restored: !open });
    if (open) fail(open, error, isKnown);
  }

  #dropDraft(): void {
    this.#host.core.exports.draft(0);
    this.#drafted = 0;
  }

  #send(open: Open, commands: Address, group: string): Edit {
    const { core } = this.#host;
    try {
      this.#host.expectRunning();
      core.check(core.exports.submit(commands, core.values.write(group), OWN_TAG));
    } catch (error) {
      const rejection = { commands: core.take(commands) as Command[], error: error as VoxsyncError, restored: false };
      void this.#refuse(open, rejection);
      return open.promise;
    }
    if (this.#first && this.#last) this.#last.next = open;
    else this.#first = open;
    this.#last = open;
    this.#host.wake();
    return open.promise;
  }

  /** Without the pause, a listener that tries each edit again would keep sockets and timers from ever running. */
  async #refuse(open: Open, rejection: Rejection): Promise<void> {
    await this.#pause;
    this.#pause ??= new Promise((resolve) => setTimeout(resolve)).then(() => (this.#pause = undefined));
    fail(open, rejection.error, this.#report(rejection));
  }
}

/** A failure that the application knows of does not count as an unhandled rejection. */
function fail(open: Open, error: unknown, isKnown: boolean): void {
  if (isKnown) open.promise.catch(ignore);
  open.reject(error);
}
