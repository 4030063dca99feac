// The commands of voxsyncd that look at a data folder, and a folder for them to look at.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { cube, dot, fill } from "./commands.mjs";
import { startDocument } from "./document.mjs";
import { run } from "./server.mjs";

function report(args) {
  const { status, stdout, stderr } = run("voxsyncd", [...args, "--json"]);
  return { status, stderr, ...(stdout && JSON.parse(stdout)) };
}

export const fsck = (server, ...flags) => report(["fsck", "--data", server.data, ...flags]);
export const inspect = (path) => report(["inspect", path]);

/** A hash of each file below a folder, by its path. */
export function contentsOf(folder) {
  const hashOf = (path) => (statSync(path).isFile() ? createHash("sha1").update(readFileSync(path)).digest("hex") : "");
  return Object.fromEntries(readdirSync(folder, { recursive: true }).map((name) => [name, hashOf(join(folder, name))]));
}

/** A running server whose log can replay all of "world": the snapshot "early" at 2, and a checkpoint at 3. */
export async function startSaved(t) {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", cube(1, 20), 77));
  await doc.call("snapshot.create", { name: "early" });
  await doc.submit(dot(0));
  await doc.call("checkpoint");
  const digests = async () => [await doc.digest({ snapshot: "early" }), await doc.digest(), await doc.cells()];
  const file = join(doc.server.data, "regions/1/1.vxr");
  return { doc, server: doc.server, file, digests, expected: await digests() };
}
