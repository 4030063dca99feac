// What an operator sees of a server: its log, its health and its metrics.
import assert from "node:assert/strict";
import { exchange, http } from "../support/http.mjs";
import { eventually } from "../support/wait.mjs";

export const JSON_LOG = ["--log-format", "json"];

/** The lines so far, of a server with JSON_LOG. */
export const events = (server, name) =>
  server.stderr
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line))
    .filter(({ event }) => name === undefined || event === name);

/** Waits for an event, the first of its name unless `earlier` counts others. */
export const logged = (server, name, earlier = 0) =>
  eventually(() => events(server, name)[earlier], `the event ${name}`);

export async function health(server) {
  const { status: code, body } = await exchange(server, "GET", "/healthz");
  const reply = JSON.parse(body);
  assert.deepEqual([code, Object.keys(reply)], [reply.status === "ok" ? 200 : 503, ["status"]]);
  return reply.status;
}

export const becomes = (server, word) => eventually(async () => (await health(server)) === word, word);

export const status = (server) => http(server, "POST", "/v1/admin/status", { token: server.token() });

export const scraperToken = (server) => server.token({ user: "prometheus", role: "viewer", doc: "/metrics" });

export async function scrape(server) {
  const { status: code, headers, body } = await exchange(server, "GET", "/metrics", { token: scraperToken(server) });
  assert.deepEqual([code, headers["content-type"]], [200, "text/plain; version=0.0.4; charset=utf-8"], `${body}`);
  return body.toString();
}

/** By name, with the labels as they are written. */
export async function metrics(server) {
  const samples = (await scrape(server)).split("\n").filter((line) => /^\w/.test(line));
  return Object.fromEntries(samples.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]));
}
