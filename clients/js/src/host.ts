// The host that sync/replica/replica.h asks for: a replica's socket, clock, tokens and journal.
import { platform } from "#platform";
import { Core, EventKind, type ReplicaEvent } from "./core.js";
import { Deferred } from "./deferred.js";
import { type VoxsyncError, explain, ignore } from "./error.js";
import { Keeper } from "./keeper.js";
import type { Area } from "./model.js";
import type { Journal, Socket } from "./platform.js";
import type { Tokens } from "./tokens.js";

/** As enum vx_status. */
const STATES = ["connecting", "online", "stopped"] as const;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type State = (typeof STATES)[number];

/** What all replicas of a document share. */
export interface Target {
  module: WebAssembly.Module;
  document: string;
  /** Of the document, over HTTP. */
  url: string;
  tokens: Tokens;
}

interface ReplicaOptions { mirrors: boolean; area?: Area; clientId?: string; checkMs?: number }

export interface Application {
  take(event: ReplicaEvent): void;
  /** After each round of events. */
  look(): void;
}

export class Host {
  readonly core: Core;
  state: State = "connecting";
  /** Why it is not online. */
  cause: VoxsyncError | undefined;
  readonly keeper: Keeper | undefined;
  readonly #target: Target;
  readonly #ended = new Deferred<void>();
  readonly #sockets = new Map<number, Socket>();
  #latest = 0;
  #application: Application | undefined;
  #isDue = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerDueMs = Infinity;
  #isEnding = false;
  #isHeld = false;
  #owesHello = false;

  /** It releases the journal, also if this fails. Nothing happens before `run`. */
  static async create(target: Target, options: ReplicaOptions, journal: Journal | undefined): Promise<Host> {
    try {
      const { document, tokens } = target;
      const core = await Core.instantiate(target.module);
      core.call(core.exports.start, {
        ...options,
        document,
        token: tokens.current,
        asksForTokens: tokens.canRefresh,
        keeps: journal !== undefined,
        random: platform.random(16),
      });
      if (journal) core.call(core.exports.restore, journal.bytes);
      return new Host(core, target, journal);
    } catch (error) {
      await journal?.release(true).catch(ignore);
      throw error;
    }
  }

  private constructor(core: Core, target: Target, journal: Journal | undefined) {
    this.core = core;
    this.#target = target;
    this.keeper = journal && new Keeper(core, journal, this.wake);
    void journal?.lost?.then(() => this.stop("the browser has closed the store of open edits"));
  }

  /** Resolves once it has stopped and let go of its journal. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  run(application: Application): void {
    this.#application = application;
    this.wake();
  }

  /** Until then it connects and reads, but sends nothing of its own. */
  async holdUntil(ready: Promise<void>): Promise<void> {
    this.#isHeld = true;
    await ready;
    this.#isHeld = false;
    this.wake();
  }

  stop(reason: string): void {
    this.core.tell(this.core.exports.stop, reason);
    this.wake();
  }

  /** Throws why it has stopped, if it has. */
  expectRunning(): void {
    if (this.state === "stopped" && this.cause) throw this.cause;
  }

  /** To be called after each use of the replica. All edits of one turn then share a frame. */
  readonly wake = (): void => {
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(this.#work);
  };

  readonly #work = (): void => {
    const { exports, events } = this.core;
    const application = this.#application;
    this.#isDue = false;
    if (!application) return;
    const nowMs = Math.floor(performance.now());
    const dueMs = exports.tick(nowMs);
    for (const event of events.splice(0)) this.#take(event, application);
    if (this.state === "stopped") {
      this.#end();
    } else {
      this.keeper?.save();
      this.#send();
      this.#setTimer(nowMs, dueMs);
    }
    application.look();
    if (events.length > 0) this.wake();
  };

  #take(event: ReplicaEvent, application: Application): void {
    switch (event.kind) {
      case EventKind.Dial: return this.#dial(event.detail);
      case EventKind.HangUp: return this.#hangUp(event.detail);
      case EventKind.Token: return void this.#fetchToken();
      case EventKind.Status:
        this.state = STATES[event.detail];
        this.cause = event.error;
        break;
      default:
    }
    application.take(event);
  }

  #dial(connection: number): void {
    const { core } = this;
    // Whatever goes wrong with a connection ends it: going on without a frame would be worse.
    const attempt = (work: () => void) => {
      try {
        work();
      } catch (cause) {
        this.#lose(connection, explain("network", "the connection has failed", cause).message);
      }
      this.wake();
    };
    this.#latest = connection;
    this.#owesHello = true;
    attempt(() => this.#sockets.set(connection, platform.dial(this.#target.url.replace(/^http/, "ws"), {
      opened: () => attempt(() => core.exports.opened(connection)),
      received: (frame) => attempt(() => core.tell((bytes) => core.exports.takeFrame(connection, bytes), frame)),
      closed: (reason) => this.#lose(connection, reason),
    })));
  }

  #hangUp(connection: number): void {
    this.#sockets.get(connection)?.close();
    this.#sockets.delete(connection);
  }

  #lose(connection: number, reason: string): void {
    this.#hangUp(connection);
    this.core.tell((message) => this.core.exports.closed(connection, message), `${this.#target.url}: ${reason}`);
    this.wake();
  }

  async #fetchToken(): Promise<void> {
    this.core.tell(this.core.exports.setToken, await this.#target.tokens.refresh());
    this.wake();
  }

  #send(): void {
    const { exports } = this.core;
    while ((this.#owesHello || !this.#isHeld) && exports.canSend()) {
      this.#owesHello = false;
      const frame = exports.nextFrame();
      if (frame === 0) return this.#lose(this.#latest, "out of memory");
      this.#sockets.get(this.#latest)?.send(this.core.take(frame) as Uint8Array<ArrayBuffer>);
    }
  }

  /** An early tick does no harm, so a timer is only ever moved forward. */
  #setTimer(nowMs: number, dueMs: number): void {
    if (dueMs >= this.#timerDueMs) return;
    clearTimeout(this.#timer);
    this.#timerDueMs = dueMs;
    this.#timer = setTimeout(() => {
      this.#timerDueMs = Infinity;
      this.wake();
    }, Math.min(dueMs - nowMs, LONGEST_TIMER_MS));
  }

  #end(): void {
    if (this.#isEnding) return;
    this.#isEnding = true;
    clearTimeout(this.#timer);
    void Promise.resolve(this.keeper?.finish()).then(this.#ended.resolve);
  }
}
