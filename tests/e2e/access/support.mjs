// What the tests of access share.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { admin } from "../backup/support.mjs";
import { voxsync } from "../cli/program.mjs";
import { http } from "../support/http.mjs";
import { secretOf, sign } from "../support/jwt.mjs";
import { refused } from "../support/refusal.mjs";
import { eventually } from "../support/wait.mjs";

export { admin };

export const claimsOf = (token) => JSON.parse(Buffer.from(token.split(".")[1], "base64url"));

let minted = 0;

/** A new token, without starting a program. `claims` replace those of an admin's. */
export const mint = (server, claims) => sign(secretOf(server), { jti: String(minted++), ...claims });

/** The admin log, oldest first. */
export const auditOf = async (server, params) => (await admin(server, "audit", params)).entries.reverse();

/** Sends SIGHUP, and gives the line of the log that tells what became of the secret. */
export function reload(server) {
  const from = server.stderr.length;
  process.kill(server.pid, "SIGHUP");
  return eventually(() => /event=reload\S+ what=secret.*/.exec(server.stderr.slice(from))?.[0], "the reload");
}

export const redeem = (server, params) => http(server, "POST", "/v1/invites", { body: JSON.stringify(params) });

export const assertLetIn = (doc, token) => doc.call("info", undefined, { token });

/** By HTTP and by socket, where it gets nothing but the error. */
export async function assertShutOut(doc, token, code, ...words) {
  await refused(doc.call("info", undefined, { token }), code, ...words);
  const peer = await doc.greet({ token });
  await refused(peer.ending(), code, ...words);
  assert.deepEqual(peer.messages.map(({ type }) => type), ["error"]);
}

/** The standard output of a `voxsync` that must succeed. */
export async function printed(t, server, ...args) {
  const { status, stdout, stderr } = await voxsync(t, server, args);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** The paths of all files and folders in a folder. */
export const everythingIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
