// An HTTP client that follows docs/protocol.md.
import assert from "node:assert/strict";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { Refusal } from "./refusal.mjs";
import { JSON_TEXT } from "./spellings.mjs";
import { within } from "./wait.mjs";

const STATUS = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  exists: 409,
  conflict: 409,
  "too-large": 413,
  busy: 503,
  storage: 503,
};

/** Gives the decoded reply, or throws a Refusal. `body` is bytes. */
export async function http(server, method, path, { token, body, spelling = JSON_TEXT, headers, agent = false } = {}) {
  const responded = new Promise((resolve, reject) => {
    const authorization = token === undefined ? {} : { authorization: `Bearer ${token}` };
    const allHeaders = { "content-type": spelling.contentType, ...authorization, ...headers };
    request(server.url, { method, path, agent, headers: allHeaders }, resolve).on("error", reject).end(body);
  });
  const response = await within(responded, `${method} ${path}`);
  const reply = spelling.decode(await within(buffer(response), `the body of ${path}`));
  assert.equal(response.headers["content-type"].split(";")[0], spelling.contentType);
  if (response.statusCode === 200) return reply;
  assert.equal(response.statusCode, STATUS[reply.error.code], JSON.stringify(reply));
  throw new Refusal(reply.error);
}
