// The journals of an origin, in IndexedDB. Each live client holds the lock of one. A new client takes
// all that are free and goes on with the latest. Live clients take those that become free.
import { ignore } from "../error.js";
import type { Collector, Journal, Shelf, ShelfOptions } from "../platform.js";
import type { Claims } from "../tokens.js";
import { outcome, write } from "./database.js";
import { type Lock, lock } from "./lock.js";

const DATABASE = "voxsync";
/** Of labels, by name. */
const LABELS = "labels";
/** Of bytes, by [name, number]. */
const PIECES = "pieces";

/** A lock counts as held if it takes this much longer than a new one. After a reload, it may be about to go. */
const GRACE_MS = 200;

interface Label {
  name: string;
  url: string;
  /** Unknown until there has been a token. */
  user: string | undefined;
  isViewer: boolean;
  openedAt: number;
}

const piecesOf = (name: string) => IDBKeyRange.bound([name, 0], [name, Infinity]);

const readPieces = async (database: IDBDatabase, name: string) =>
  (await outcome(database.transaction(PIECES).objectStore(PIECES).getAll(piecesOf(name)))) as Uint8Array[];

function concatenate(pieces: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(pieces.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

const isViewer = (claims: Claims | undefined) => claims?.role === "viewer";

/** A viewer's connection would have an editor's edits rejected, and another user's would make them again. */
const maySend = (claims: Claims, label: Label) =>
  (label.isViewer || !isViewer(claims)) && (label.user ?? claims.sub) === claims.sub;

/** Locks those of `names` that nobody holds, or else a new name. */
async function lockFree(names: string[]): Promise<[name: string, held: Lock][]> {
  const startMs = performance.now();
  const tries = names.map(lock);
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const freshLock = await lock(fresh);
  const silence = new Promise<void>((resolve) => setTimeout(resolve, performance.now() - startMs + GRACE_MS));
  const locks = await Promise.all(tries.map((granted) => Promise.race([granted, silence])));
  const free: [string, Lock][] = [];
  locks.forEach((held, index) => {
    if (held) free.push([names[index], held]);
    else tries[index].then((late) => late.release(), ignore);
  });
  if (free.length === 0) return [[fresh, freshLock]];
  freshLock.release();
  return free;
}

class BrowserShelf implements Shelf {
  own!: Journal;
  #label!: Label;
  #leftovers: Journal[] = [];
  readonly #database: IDBDatabase;
  readonly #url: string;
  /** Tells of new journals, so that somebody waits for each. */
  readonly #news: BroadcastChannel;
  /** The journals that it has, waits for or has had. */
  readonly #known = new Set<string>();
  /** Of the database: the shelf itself, and each journal. */
  #users = 1;
  #collector: Collector | undefined;
  #isClosed = false;

  constructor(database: IDBDatabase, url: string) {
    this.#database = database;
    this.#url = url;
    this.#news = new BroadcastChannel(`${DATABASE} ${url}`);
  }

  async takeOwn(claims: Claims | undefined): Promise<void> {
    const labels = (await this.#labels()).sort((a, b) => b.openedAt - a.openedAt);
    // Without a token nobody can have signed in, so it is still the last user.
    const user = claims?.sub ?? labels[0]?.user;
    const usable = labels.filter((label) => (claims ? maySend(claims, label) : label.user === user));
    const [[name, held], ...others] = await lockFree(usable.map((label) => label.name));
    try {
      this.#label = { name, url: this.#url, user, isViewer: isViewer(claims), openedAt: Date.now() };
      await this.#relabel();
      this.own = await this.#journal(name, held);
      this.#leftovers = await Promise.all(others.map((other) => this.#journal(...other)));
    } catch (error) {
      for (const each of [held, ...others.map((other) => other[1])]) each.release();
      throw error;
    }
    this.#news.postMessage(name);
  }

  takeLeftovers(): Journal[] {
    return this.#leftovers.splice(0);
  }

  collect(claims: Claims, collector: Collector): void {
    const look = async () => {
      const labels = (await this.#labels()).filter((label) => !this.#known.has(label.name) && maySend(claims, label));
      await Promise.all(labels.map(({ name }) => this.#seek(name)));
    };
    this.#collector = collector;
    // Trouble with the database shows in the saves of the client's own journal.
    this.#news.onmessage = () => void look().catch(ignore);
    look().catch(ignore);
    if (this.#label.user === claims.sub && this.#label.isViewer === isViewer(claims)) return;
    this.#label = { ...this.#label, user: this.#label.user ?? claims.sub, isViewer: isViewer(claims) };
    this.#relabel().catch(ignore);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    // A wait for a lock may outlast the document, and must not keep it in memory.
    this.#collector = undefined;
    this.#news.close();
    for (const journal of this.takeLeftovers()) journal.release(true).catch(ignore);
    this.#leave();
  }

  async #seek(name: string): Promise<void> {
    this.#known.add(name);
    const held = await lock(name);
    const collector = this.#collector;
    if (collector?.isReady()) return collector.take(await this.#journal(name, held));
    this.#known.delete(name);
    held.release();
  }

  #leave(): void {
    if (--this.#users === 0) this.#database.close();
  }

  async #labels(): Promise<Label[]> {
    const labels = (await outcome(this.#database.transaction(LABELS).objectStore(LABELS).getAll())) as Label[];
    return labels.filter(({ url }) => url === this.#url);
  }

  #relabel(): Promise<void> {
    return write(this.#database, (transaction) => transaction.objectStore(LABELS).put(this.#label));
  }

  /** One that has been removed in the meantime is empty. */
  async #journal(name: string, held: Lock): Promise<Journal> {
    const database = this.#database;
    const pieces = await readPieces(database, name).catch((error: unknown) => {
      held.release();
      throw error;
    });
    let count = pieces.length;
    const put = (bytes: Uint8Array, replaces: boolean) => write(database, (transaction) => {
      const store = transaction.objectStore(PIECES);
      if (replaces) {
        store.delete(piecesOf(name));
        count = 0;
      }
      store.put(bytes, [name, count++]);
    });
    const remove = () => write(database, (transaction) => {
      transaction.objectStore(LABELS).delete(name);
      transaction.objectStore(PIECES).delete(piecesOf(name));
    });
    this.#users++;
    this.#known.add(name);
    return {
      bytes: concatenate(pieces),
      lost: held.lost,
      append: (more) => put(more, false),
      replace: (all) => put(all, true),
      release: (hasEdits) => (hasEdits ? Promise.resolve() : remove()).finally(() => {
        held.release();
        this.#leave();
      }),
    };
  }
}

export async function openBrowserShelf({ url, claims }: ShelfOptions): Promise<Shelf> {
  const opening = indexedDB.open(DATABASE, 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore(LABELS, { keyPath: "name" });
    opening.result.createObjectStore(PIECES);
  };
  const shelf = new BrowserShelf(await outcome(opening), url);
  try {
    await shelf.takeOwn(claims);
    return shelf;
  } catch (error) {
    shelf.close();
    throw error;
  }
}
