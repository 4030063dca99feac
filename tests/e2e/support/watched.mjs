// A document with an author and a watcher, for tests of what commands do.
import assert from "node:assert/strict";
import { startDocument } from "./document.mjs";

/** Gives {doc, apply}. `apply(...commands)` submits them, checks both mirrors, and gives them as applied. */
export async function startWatched(t, spelling) {
  const doc = await startDocument(t);
  const author = await doc.join({ spelling });
  const watcher = await doc.join({ spelling });
  const apply = async (...commands) => {
    const before = watcher.mirror.revision;
    const revision = await author.submit(commands);
    await doc.assertMirroredBy(author, watcher);
    if (revision === before) return [];
    assert.equal(revision, before + 1);
    const [peer, seq, ...applied] = watcher.entries.at(-1);
    assert.deepEqual([peer, seq], [author.welcome.peer, author.seq]);
    assert.notDeepEqual(applied, []);
    return applied;
  };
  return { doc, apply };
}
