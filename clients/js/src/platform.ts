// What differs between browsers and Node.js. "#platform" is browser/platform.ts or node/platform.ts.
import type { Claims } from "./tokens.js";

export interface SocketListener {
  opened(): void;
  received(frame: Uint8Array): void;
  closed(reason: string): void;
}

export interface Socket {
  send(frame: Uint8Array<ArrayBuffer>): void;
  close(): void;
}

/** The bytes in which one replica keeps its open edits. Nobody else has them until `release`. */
export interface Journal {
  /** What the last holder has left. */
  readonly bytes: Uint8Array;
  /** Resolves if it has been taken away. */
  readonly lost?: Promise<void>;
  append(bytes: Uint8Array): Promise<void>;
  /** Wholly or not at all. */
  replace(bytes: Uint8Array): Promise<void>;
  release(hasEdits: boolean): Promise<void>;
}

export interface Collector {
  isReady(): boolean;
  take(journal: Journal): void;
}

/** Where the journals of a document are. */
export interface Shelf {
  /** For this client. */
  readonly own: Journal;
  /** Hands over the other journals that were free at the start. */
  takeLeftovers?(): Journal[];
  /** Hands over each journal that another client has left or leaves, if the collector is then ready. */
  collect?(claims: Claims, collector: Collector): void;
  close?(): void;
}

export interface ShelfOptions {
  /** The document's URL. */
  url: string;
  file: string | undefined;
  claims: Claims | undefined;
}

export interface Platform {
  compile(wasm: string | URL | undefined): Promise<WebAssembly.Module>;
  random(size: number): Uint8Array;
  dial(url: string, listener: SocketListener): Socket;
  openShelf(options: ShelfOptions): Promise<Shelf | undefined>;
}
