// The journals of an origin, in IndexedDB. Each live client holds the lock of one. A new client takes
// the latest that is free, and live ones take those that are left over.
import { ignore } from "../error.js";
import type { Journal, Shelf, ShelfOptions } from "../platform.js";
import type { Claims } from "../tokens.js";
import { outcome, write } from "./database.js";
import { type Lock, lock } from "./lock.js";

const DATABASE = "voxsync";
/** Of labels, by name. */
const LABELS = "labels";
/** Of bytes, by [name, number]. */
const PIECES = "pieces";

/** How much longer than a lock that is known to be free another may take. */
const GRACE_MS = 100;

interface Label {
  name: string;
  url: string;
  /** Unknown until there has been a token. */
  user: string | undefined;
  openedAt: number;
}

const piecesOf = (name: string) => IDBKeyRange.bound([name, 0], [name, Infinity]);

/** A viewer's connection would have the edits rejected, and another user's would make them again. */
const maySend = (claims: Claims, { user }: Label) => claims.role !== "viewer" && (user ?? claims.sub) === claims.sub;

class BrowserShelf implements Shelf {
  own!: Journal;
  #label!: Label;
  readonly #database: IDBDatabase;
  readonly #url: string;
  /** Tells of new journals, so that somebody waits for each. */
  readonly #news: BroadcastChannel;
  /** The journals that it has, waits for or has had. */
  readonly #known = new Set<string>();
  /** Of the database: the shelf itself, and each journal. */
  #users = 1;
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
    const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const [name, held] = await this.#firstFree(usable.map((label) => label.name), fresh);
    try {
      this.#label = { name, url: this.#url, user, openedAt: Date.now() };
      await this.#relabel();
      this.own = await this.#journal(name, held);
    } catch (error) {
      held.release();
      throw error;
    }
    this.#known.add(name);
    this.#news.postMessage(name);
  }

  collect(claims: Claims, isWanted: () => boolean, take: (journal: Journal) => void): void {
    const seek = async ({ name }: Label) => {
      this.#known.add(name);
      const held = await lock(name);
      if (isWanted()) return take(await this.#journal(name, held).catch((error: Error) => {
        held.release();
        throw error;
      }));
      this.#known.delete(name);
      held.release();
    };
    const look = async () => {
      const labels = (await this.#labels()).filter((label) => !this.#known.has(label.name) && maySend(claims, label));
      await Promise.all(labels.map(seek));
    };
    // Trouble with the database shows in the saves of the client's own journal.
    this.#news.onmessage = () => void look().catch(ignore);
    look().catch(ignore);
    if (this.#label.user !== undefined) return;
    this.#label.user = claims.sub;
    this.#relabel().catch(ignore);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#news.close();
    this.#leave();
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

  /** Locks the first of `names` that nobody holds, or else `fresh`. */
  async #firstFree(names: string[], fresh: string): Promise<[string, Lock]> {
    const startMs = performance.now();
    const tries = names.map((name) => {
      let onHeld = ignore;
      const isHeld = new Promise<void>((resolve) => (onHeld = () => resolve()));
      return { name, isHeld, granted: lock(name, onHeld) };
    });
    const freshLock = await lock(fresh);
    // A lock that another tab waits for gives no answer at all.
    const silence = new Promise<void>((resolve) => setTimeout(resolve, performance.now() - startMs + GRACE_MS));
    const locks = await Promise.all(tries.map(({ isHeld, granted }) => Promise.race([granted, isHeld, silence])));
    const index = locks.findIndex(Boolean);
    tries.forEach(({ granted }, other) => other !== index && void granted.then((held) => held.release(), ignore));
    const found = locks[index];
    if (!found) return [fresh, freshLock];
    freshLock.release();
    return [names[index], found];
  }

  /** One that has been removed in the meantime is empty. */
  async #journal(name: string, held: Lock): Promise<Journal> {
    const database = this.#database;
    const reading = database.transaction(PIECES).objectStore(PIECES).getAll(piecesOf(name));
    const pieces = (await outcome(reading)) as BlobPart[];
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
    const bytes = new Uint8Array(await new Blob(pieces).arrayBuffer());
    this.#users++;
    return {
      bytes,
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
