// What the tests of backups share.
import { cpSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dot, times } from "../support/commands.mjs";
import { Document, startDocument } from "../support/document.mjs";
import { http } from "../support/http.mjs";
import { Random } from "../support/random.mjs";
import { startServer } from "../support/server.mjs";

export const admin = (server, method, params, token = server.token()) =>
  http(server, "POST", `/v1/admin/${method}`, { token, body: JSON.stringify(params) });

export const backUp = (server, path) => admin(server, "backup", { path });

/** A checkpointed world at revision 2, whose first chunk takes some kilobytes, and a path for its backup. */
export async function startWorld(t) {
  const doc = await startDocument(t);
  const random = new Random();
  const cells = times(4096, (i) => [i % 16, (i >> 4) % 16, i >> 8, random.between(1, 200), 0]);
  await doc.submit(["ground", ...cells.flat()]);
  await doc.call("checkpoint");
  return { doc, server: doc.server, path: join(doc.server.folder, "backup") };
}

export async function saveDot(doc, x) {
  await doc.submit(dot(x, 999));
  await doc.call("checkpoint");
}

/** A stopped server, whose `data` a test may fill or point elsewhere. */
async function spareServer(t) {
  const server = await startServer(t);
  await server.stop();
  rmSync(server.data, { recursive: true });
  return server;
}

/** The world of a server on the folder itself. */
export async function serve(t, path) {
  const server = await spareServer(t);
  server.data = path;
  await server.start();
  return new Document(t, server, "world");
}

/** The world of a server on a copy of the folder. */
export async function serveCopy(t, path) {
  const server = await spareServer(t);
  cpSync(path, server.data, { recursive: true });
  await server.start();
  return new Document(t, server, "world");
}

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile()).sort();

export function flipBit(path, offset) {
  const bytes = readFileSync(path);
  bytes[offset] ^= 1;
  writeFileSync(path, bytes);
}
