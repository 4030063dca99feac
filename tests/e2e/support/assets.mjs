// Images, and their way to a document and back.
import assert from "node:assert/strict";
import { createCipheriv, createHash } from "node:crypto";
import { exchange, outcomeOf } from "./http.mjs";

export const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Begins as a PNG, and goes on with noise that is the same for the same `seed`. */
export function image(size, seed = 0) {
  const key = createHash("md5").update(`${seed}`).digest();
  const bytes = createCipheriv("aes-128-ctr", key, key).update(Buffer.alloc(size));
  bytes.write("\x89PNG\r\n\x1a\n", "latin1");
  return bytes;
}

const assets = (doc, method, rest, options) =>
  exchange(doc.server, method, `/v1/docs/${doc.name}/assets${rest}`, { token: doc.server.token(), ...options });

export const upload = async (doc, body, options) => outcomeOf(await assets(doc, "PUT", "", { body, ...options }));

/** Gives {headers, body}, or throws a Refusal. */
export async function download(doc, hash, options) {
  const reply = await assets(doc, "GET", `/${hash}`, options);
  return reply.status === 200 ? reply : outcomeOf(reply);
}

export async function assertServes(doc, bytes) {
  assert.ok((await download(doc, hashOf(bytes))).body.equals(bytes), `${doc.name} serves other bytes`);
}
