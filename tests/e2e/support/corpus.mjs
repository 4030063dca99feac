// Public files with values that other programs have computed. They are not part of the repository.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const DEFAULT_FOLDER = fileURLToPath(new URL("../../../../shared/corpus", import.meta.url));
const folder = resolve(process.env.VOXSYNC_CORPUS ?? DEFAULT_FOLDER);

export const corpusPath = (name) => join(folder, name);

const isPresent = existsSync(corpusPath("expected.json"));
assert.ok(isPresent || !process.env.VOXSYNC_CORPUS, `there is no corpus in ${folder}`);

/** Why it cannot be used, or false. */
export const NO_CORPUS = !isPresent && `there is no ${folder}, and no VOXSYNC_CORPUS`;

/** The options of a test that needs it. */
export const NEEDS_CORPUS = { skip: NO_CORPUS };

/** [name, expected values] of each file of a kind. */
export const corpusFiles = (wanted) =>
  Object.entries(JSON.parse(readFileSync(corpusPath("expected.json"))).files).filter(([, { kind }]) => kind === wanted);

const crc32 = (text) => gzipSync(text).subarray(-8).readInt32LE();

/** Asserts the count, bounds and digest of the cells that `each(visit)` gives as (x, y, z, value). */
export function assertTally(each, expected) {
  const crcs = new Map();
  const [min, max] = [Infinity, -Infinity].map((far) => [far, far, far]);
  let [count, digest] = [0, 0];
  each((x, y, z, value) => {
    if (!crcs.has(value)) crcs.set(value, crc32(value));
    let hash = Math.imul(x, 73856093) ^ Math.imul(y, 19349663) ^ Math.imul(z, 83492791);
    hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
    digest = (digest + Math.imul((hash ^ (hash >>> 13)) | 1, crcs.get(value))) >>> 0;
    count++;
    [x, y, z].forEach((n, axis) => {
      min[axis] = Math.min(min[axis], n);
      max[axis] = Math.max(max[axis], n);
    });
  });
  assert.deepEqual(
    [count, count ? { min, max } : null, crcs.size, digest.toString(16).padStart(8, "0")],
    [expected.count, expected.bounds, expected.distinct_values, expected.digest],
  );
}
