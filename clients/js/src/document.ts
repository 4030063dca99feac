import { platform } from "#platform";
import { type Asset, fetchAsset, uploadAsset } from "./assets.js";
import { expect, expectObject } from "./checks.js";
import { EventKind, type ReplicaEvent } from "./core.js";
import { Couriers } from "./couriers.js";
import { Deferred } from "./deferred.js";
import { Edits } from "./edits.js";
import { Emitter, type Listener } from "./emitter.js";
import type { VoxsyncError } from "./error.js";
import type { Host, State, Target } from "./host.js";
import type { Area, Change, Command, Properties, Role } from "./model.js";
import { Past } from "./past.js";
import { type Peer, type PeerChanges, type PeerMessage, Peers } from "./peers.js";
import type { Shelf } from "./platform.js";
import { Reads } from "./reads.js";
import { type Rejection, Submits } from "./submits.js";

export interface Status {
  /** "connecting" until a connection has caught up, and "stopped" once trying again cannot help. */
  state: State;
  /** Why it is not online, unless this is the first attempt. */
  cause: VoxsyncError | undefined;
  /** How many edits the server has not settled yet. */
  openEdits: number;
  /** Whether it has all of the area that was last asked for. */
  synced: boolean;
  /** Whether that area is so wide that terrain is generated only around its centre. */
  clipped: boolean;
  /** Set while open edits cannot be stored. */
  storageError: VoxsyncError | undefined;
}

export interface Identity { peer: number; user: string; role: Role }

export interface Events {
  /** Any field of `status` has changed. */
  status: Status;
  /** What reads give has changed, through anybody's edits or as chunks arrive. */
  changes: Change[];
  /** An edit has been taken back. */
  rejected: Rejection;
  /** A peer's edit, as it was applied. `revision` is 0 unless the area is "all". */
  revision: { revision: number; peer: number; commands: Command[] };
  peers: PeerChanges;
  /** The peers whose `presence` has changed. */
  presence: Peer[];
  /** The local copy has turned out wrong, which is a bug. It is being fetched again. */
  diverged: { revision: number; error: VoxsyncError | undefined };
}

const EVENTS: Record<keyof Events, true> = {
  status: true, changes: true, rejected: true, revision: true, peers: true, presence: true, diverged: true,
};

/** A live copy of a document. `connect` and `open` give one. */
export class VoxelDocument extends Reads {
  readonly name: string;
  readonly #target: Target;
  readonly #host: Host;
  readonly #submits: Submits;
  readonly #couriers: Couriers;
  readonly #events = new Emitter<Events>();
  readonly #peers = new Peers();
  #identity: Identity | undefined;
  #announced: Status;
  /** Of restored edits, which have no promise to tell. */
  readonly #unheard: Rejection[] = [];
  #nextLook: Deferred<void> | undefined;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(target: Target, host: Host, shelf: Shelf | undefined, couriers: Host[]) {
    const submits = new Submits(host, (rejection) => this.#report(rejection));
    super(host.core, submits);
    this.name = target.document;
    this.#target = target;
    this.#host = host;
    this.#submits = submits;
    this.#couriers = new Couriers(target, shelf, host, (event) => submits.settled(event));
    // What earlier clients have left is older than any new edit, and must not overwrite it.
    void host.holdUntil(this.#couriers.deliver(couriers));
    this.#announced = this.status;
    host.run({ take: (event) => this.#take(event), look: () => this.#look() });
  }

  get status(): Status {
    const { core: { exports }, state, cause, keeper } = this.#host;
    return {
      state,
      cause: (state === "connecting" && this.#target.tokens.error) || cause,
      openEdits: exports.openSubmits() + this.#couriers.openEdits,
      synced: exports.isSynced() !== 0,
      clipped: exports.isClipped() !== 0,
      storageError: keeper?.error,
    };
  }

  /** The last of the server's revisions that it has. */
  get revision(): number {
    return this.#host.core.exports.revision();
  }

  /** Who the server took this client for, the last time that it connected. */
  get identity(): Identity | undefined {
    return this.#identity;
  }

  /** Who is in the document, this client included, by number. Empty unless it is online. */
  get peers(): ReadonlyMap<number, Peer> {
    return this.#peers.byNumber;
  }

  /** Gives a function that removes the listener again. */
  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): () => void {
    const { core } = this.#host;
    expect(Object.hasOwn(EVENTS, name), "event", `one of ${Object.keys(EVENTS).join(", ")}`);
    expect(typeof listener === "function", "listener", "a function");
    // Changes are only worked out for listeners, so the first one starts the count.
    if (name === "changes" && !this.#events.has(name)) core.check(core.exports.changes());
    this.#events.on(name, listener);
    core.wantsRevisions = this.#events.has("revision");
    this.#host.wake();
    return () => this.off(name, listener);
  }

  off<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): void {
    this.#events.off(name, listener);
    this.#host.core.wantsRevisions = this.#events.has("revision");
  }

  /** All edits made through the result undo as one step, unless others of this client come between. */
  stroke(): Edits {
    return new Edits(this.#submits, btoa(String.fromCharCode(...platform.random(6))));
  }

  /** Any request of docs/requests.md, answered by the server after all earlier edits. */
  request<Result = unknown>(method: string, params?: object): Promise<Result> {
    return this.#submits.request(method, params) as Promise<Result>;
  }

  /** An empty copy, which can show any earlier revision. */
  past(): Promise<Past> {
    return Past.create(this.#target, (method, params) => this.request(method, params));
  }

  /** Chunks outside it go, and those inside come, nearest first. `synced` waits for them. */
  setArea(area: Area): void {
    this.#host.expectRunning();
    this.#host.core.call(this.#host.core.exports.setArea, area);
    this.#host.wake();
  }

  /** Shows other peers a small map, such as a cursor. The latest wins. */
  setPresence(state: Properties): void {
    this.#host.expectRunning();
    this.#host.core.call(this.#host.core.exports.setPresence, expectObject(state, "presence"));
    this.#host.wake();
  }

  uploadAsset(image: Blob | Uint8Array): Promise<Asset> {
    return uploadAsset(this.#target, image);
  }

  fetchAsset(hash: string): Promise<Blob> {
    return fetchAsset(this.#target, hash);
  }

  /** Resolves once it is online and has its whole area. */
  synced(): Promise<void> {
    return this.#until(({ state, synced }) => state === "online" && synced);
  }

  /** Resolves once no edit is open: each has been applied or rejected. */
  settled(): Promise<void> {
    return this.#until(({ state, openEdits }) => state !== "stopped" && openEdits === 0);
  }

  /** Resolves once all edits so far would outlast a restart. */
  async saved(): Promise<void> {
    this.#host.expectRunning();
    await (this.#host.keeper?.saved() ?? this.settled());
  }

  /** While it is online, it first waits for its open edits. Reads still work afterwards. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    await this.#until(({ state, openEdits, storageError }) => state !== "online" || !openEdits || !!storageError);
    this.#host.stop("the document was closed");
    await this.#host.ended;
    await this.#couriers.close();
  }

  async #until(holds: (status: Status) => boolean): Promise<void> {
    while (!holds(this.status)) {
      this.#host.expectRunning();
      await (this.#nextLook ??= new Deferred()).promise;
    }
  }

  #take(event: ReplicaEvent): void {
    const { revision, peer, value, error } = event;
    switch (event.kind) {
      case EventKind.Submitted: return this.#submits.settled(event);
      case EventKind.Answered: return this.#submits.answered(event);
      case EventKind.Revision: return this.#events.emit("revision", { revision, peer, commands: value as Command[] });
      case EventKind.Diverged: return this.#events.emit("diverged", { revision, error });
      case EventKind.Peers: return this.#takePeers(value as PeerMessage);
      case EventKind.Welcome: return this.#takeWelcome(value as Identity);
      case EventKind.Status: return this.#takeState();
      default:
    }
  }

  #takeWelcome({ peer, user, role }: Identity): void {
    this.#identity = { peer, user, role };
  }

  #takeState(): void {
    const { state } = this.#host;
    if (state === "online") return this.#couriers.collect();
    if (state === "stopped") void this.#couriers.close();
    if (this.peers.size > 0) this.#takePeers({ type: "peers", all: true });
  }

  #takePeers(message: PeerMessage): void {
    if (message.type === "peers") this.#events.emit("peers", this.#peers.update(message));
    else this.#events.emit("presence", this.#peers.notePresence(message));
  }

  #report(rejection: Rejection): boolean {
    const isHeard = this.#events.has("rejected");
    if (!isHeard && rejection.restored) this.#unheard.push(rejection);
    this.#events.emit("rejected", rejection);
    return isHeard;
  }

  #look(): void {
    const { core } = this.#host;
    if (this.#events.has("rejected")) this.#unheard.splice(0).forEach((rejection) => this.#report(rejection));
    const changes = this.#events.has("changes") && (core.take(core.exports.changes()) as Change[] | null);
    if (changes) this.#events.emit("changes", changes);
    const { status } = this;
    if ((Object.keys(status) as (keyof Status)[]).some((field) => status[field] !== this.#announced[field])) {
      this.#announced = status;
      this.#events.emit("status", status);
    }
    this.#nextLook?.resolve();
    this.#nextLook = undefined;
  }
}
