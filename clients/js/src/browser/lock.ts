// A lock across tabs that goes when its tab does. Pages on plain HTTP have no Web Locks, and a lease
// would run out in a tab that is merely asleep. But a database cannot be deleted while a connection
// to it is open. So whoever deletes an empty database and creates it again holds the lock, for as
// long as that connection lasts.
import { outcome } from "./database.js";

export interface Lock {
  /** Resolves if the browser has closed the connection. */
  lost: Promise<void>;
  release(): void;
}

/** Waits its turn, and cannot be called off. */
export async function lock(name: string): Promise<Lock> {
  const database = `voxsync-lock-${name}`;
  for (;;) {
    let isCreator = false;
    indexedDB.deleteDatabase(database);
    const opening = indexedDB.open(database);
    opening.onupgradeneeded = () => (isCreator = true);
    const connection = await outcome(opening);
    if (isCreator) {
      return {
        lost: new Promise((resolve) => (connection.onclose = () => resolve())),
        release() {
          indexedDB.deleteDatabase(database);
          connection.close();
        },
      };
    }
    connection.close();
  }
}
