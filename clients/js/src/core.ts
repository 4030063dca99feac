// An instance of the WebAssembly module, which holds one replica. wasm/binding.h has the rules.
import { type ErrorCode, VoxsyncError } from "./error.js";
import { type Address, Values } from "./values.js";

/** The address of a value or of some words, or 0 after a failure. */
type Result = Address;

/** These three follow sync/replica/replica.h and doc/layer.h. */
export const enum EventKind {
  Dial, HangUp, Token, Status, Welcome, Synced, Submitted, Answered, Revision, Skipped, Diverged, Peers,
}
export const enum Saving { Nothing, Append, Replace }
export const enum LayerKind { Voxels, Template, Objects }

interface Exports {
  memory: WebAssembly.Memory;
  _initialize: () => void;
  allocate: (size: number) => Address;
  dropArguments: () => void;
  failureCode: () => Address;
  failureMessage: () => Address;

  start: (options: Address) => Result;
  stop: (message: Address) => void;
  tick: (nowMs: number) => number;
  opened: (connection: number) => void;
  takeFrame: (connection: number, frame: Address) => void;
  closed: (connection: number, message: Address) => void;
  canSend: () => number;
  nextFrame: () => Result;
  setToken: (token: Address) => void;
  restore: (bytes: Address) => Result;
  save: () => Saving;
  bytesToSave: () => Result;
  saved: (succeeded: boolean) => void;

  submit: (commands: Address, group: Address, tag: number) => Result;
  draft: (commands: Address) => Result;
  request: (method: Address, params: Address, tag: number) => Result;
  setArea: (area: Address) => Result;
  setPresence: (state: Address) => Result;
  isSynced: () => number;
  isClipped: () => number;
  revision: () => number;
  openSubmits: () => number;
  read: (method: Address, params: Address) => Result;
  changes: () => Result;
  layers: () => Result;
  layer: (kind: LayerKind, id: Address) => Result;
  layerPosition: (id: Address) => Result;
  cellAt: (x: number, y: number, z: number, source: Address) => Result;
  cellsIn: (params: Address) => Result;
  takeState: (state: Address) => Result;
  takeChunks: (message: Address) => Result;

  newMesher: (greedy: boolean, occlusion: boolean) => Result;
  freeMesher: (mesher: Address) => void;
  dirtyChunks: (mesher: Address, only: Address) => Result;
  packJob: (mesher: Address, places: Address) => Result;
  unpackJob: (mesher: Address, job: Address) => Result;
  meshChunk: (mesher: Address, handle: number, x: number, y: number, z: number) => Result;
  material: (material: Address) => Result;
}

export interface ReplicaEvent {
  kind: EventKind;
  /** The status, or the connection. */
  detail: number;
  tag: number;
  revision: number;
  leftAlone: number;
  peer: number;
  value: unknown;
  error: VoxsyncError | undefined;
}

/** `snprintf` brings in imports for files, which it never calls. Each gives ENOSYS. */
const NO_SYSTEM = new Proxy({}, { get: () => () => 52 });

export class Core {
  readonly exports: Exports;
  readonly values: Values;
  /** Events wait here, so that no listener runs, or throws, in the middle of the replica's work. */
  readonly events: ReplicaEvent[] = [];
  wantsRevisions = false;

  static async instantiate(module: WebAssembly.Module): Promise<Core> {
    const notify = (...event: Parameters<Core["notify"]>) => core.notify(...event);
    const imports = { host: { notify }, wasi_snapshot_preview1: NO_SYSTEM };
    const core: Core = new Core(await WebAssembly.instantiate(module, imports));
    return core;
  }

  private constructor(instance: WebAssembly.Instance) {
    this.exports = instance.exports as unknown as Exports;
    this.exports._initialize();
    this.values = new Values(this.exports);
  }

  /** Throws the cause if the call that gave `result` has failed. */
  check(result: Result): Address {
    if (result === 0) throw this.#error(this.exports.failureCode(), this.exports.failureMessage());
    return result;
  }

  take(result: Result): unknown {
    return this.values.read(this.check(result));
  }

  /** Hands one or two values to a function of the module, and gives its result. */
  call(work: (first: Address, second: Address) => Result, first: unknown, second?: unknown): unknown {
    const { values } = this;
    return values.scope(() => this.take(work(values.write(first), values.write(second))));
  }

  /** Hands over one value, and gives what the function does. */
  tell<T>(work: (value: Address) => T, value: unknown): T {
    return this.values.scope(() => work(this.values.write(value)));
  }

  private notify(
    kind: EventKind, detail: number, tag: number, revision: number, leftAlone: number, peer: number,
    valueAt: Address, code: Address, message: Address,
  ): void {
    if (kind === EventKind.Revision && !this.wantsRevisions) return;
    const value = valueAt === 0 ? null : this.values.read(valueAt);
    const error = code === 0 ? undefined : this.#error(code, message);
    this.events.push({ kind, detail, tag, revision, leftAlone, peer, value, error });
  }

  #error(code: Address, message: Address): VoxsyncError {
    return new VoxsyncError(this.values.text(code) as ErrorCode, this.values.text(message));
  }
}
