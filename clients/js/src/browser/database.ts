// IndexedDB, with promises.

export function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("the request has failed"));
  });
}

/** Resolves once what `work` writes is on disk. */
export function write(database: IDBDatabase, work: (transaction: IDBTransaction) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction([...database.objectStoreNames], "readwrite", { durability: "strict" });
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error ?? new Error("the transaction was aborted"));
    try {
      work(transaction);
    } catch (error) {
      transaction.abort();
      throw error;
    }
    // Otherwise the browser would first come back to the page, which may be closing.
    transaction.commit();
  });
}
