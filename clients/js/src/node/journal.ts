// A journal in a file. It stays when it holds no edits, as it may still name the client.
import { constants } from "node:fs";
import { open, readFile, realpath, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { explain } from "../error.js";
import type { Journal } from "../platform.js";
import { lock } from "./lock.js";

const PRIVATE = 0o600;

async function writeSynced(path: string, flags: string | number, bytes?: Uint8Array): Promise<void> {
  const file = await open(path, flags, PRIVATE);
  try {
    if (bytes) await file.writeFile(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function take(given: string): Promise<Journal> {
  await writeFile(given, "", { flag: "a", mode: PRIVATE });
  // Through any link, it has one lock.
  const path = await realpath(given);
  const unlock = await lock(path);
  return {
    bytes: await readFile(path).catch((error: Error) => unlock().then(() => Promise.reject(error))),
    append: (bytes) => writeSynced(path, constants.O_WRONLY | constants.O_APPEND, bytes),
    async replace(bytes) {
      await writeSynced(`${path}.new`, "w", bytes);
      await rename(`${path}.new`, path);
      // Windows cannot sync a folder.
      if (process.platform !== "win32") await writeSynced(dirname(path), "r");
    },
    release: unlock,
  };
}

export const openFileJournal = (path: string): Promise<Journal> =>
  take(path).catch((cause: unknown) => Promise.reject(explain("storage", `cannot keep open edits in ${path}`, cause)));
