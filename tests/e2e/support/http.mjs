// An HTTP client that follows docs/protocol.md.
import assert from "node:assert/strict";
import { request } from "node:http";
import { request as requestSecurely } from "node:https";
import { buffer } from "node:stream/consumers";
import { urlToHttpOptions } from "node:url";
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

/** Gives {status, headers, body}. Both bodies are bytes. */
export async function exchange(server, method, path, { token, body, headers, agent = false } = {}) {
  const responded = new Promise((resolve, reject) => {
    const authorization = token === undefined ? {} : { authorization: `Bearer ${token}` };
    // Given a URL as well, Node 18's https would ignore `path`.
    const { hostname, port, pathname } = urlToHttpOptions(new URL(server.url));
    const place = { hostname, port, path: pathname.replace(/\/$/, "") + path };
    const options = { ...place, method, agent, ca: server.ca, headers: { ...authorization, ...headers } };
    (server.ca ? requestSecurely : request)(options, resolve).on("error", reject).end(body);
  });
  const response = await within(responded, `${method} ${path}`);
  const received = await within(buffer(response), `the body of ${path}`);
  return { status: response.statusCode, headers: response.headers, body: received };
}

/** Gives the decoded reply of an exchange, or throws a Refusal. */
export function outcomeOf({ status, headers, body }, spelling = JSON_TEXT) {
  const reply = spelling.decode(body);
  assert.equal(headers["content-type"].split(";")[0], spelling.contentType);
  if (status === 200) return reply;
  assert.equal(status, STATUS[reply.error.code], JSON.stringify(reply));
  throw new Refusal(reply.error);
}

/** Both at once. */
export async function http(server, method, path, { spelling = JSON_TEXT, ...options } = {}) {
  const headers = { "content-type": spelling.contentType, ...options.headers };
  return outcomeOf(await exchange(server, method, path, { ...options, headers }), spelling);
}
