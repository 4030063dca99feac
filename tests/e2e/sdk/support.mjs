// The SDK as `./dev build` leaves it in clients/js/dist.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import * as sdk from "../../../clients/js/dist/node.js";
import { within } from "../support/wait.mjs";

export const inProject = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export const optionsFor = ({ server, name }, more) =>
  ({ url: server.url, document: name, token: server.token(), ...more });

async function start(t, starting) {
  const client = await within(starting, "the SDK to start");
  t.after(() => within(client.close(), "the SDK to close"));
  return client;
}

/** Each gives a client of the Document `doc`, which is closed when the test `t` ends. */
export const connect = (t, doc, options) => start(t, sdk.connect(optionsFor(doc, options)));
export const open = (t, doc, options) => start(t, sdk.open(optionsFor(doc, options)));

/** Gives an array that collects the events of that name. */
export function record(client, name) {
  const events = [];
  client.on(name, (event) => events.push(event));
  return events;
}

/** Once both are quiet. */
export async function assertAgrees(client, doc) {
  await within(client.settled(), "open edits");
  const { digest } = await client.request("digest");
  await within(client.synced(), "chunks");
  assert.equal(digest, await doc.digest());
  assert.equal(client.digest(), digest);
}

/** The x of each layer's position, which `tally` counts up. */
export async function tallies(doc) {
  return Object.fromEntries((await doc.call("info")).layers.map(({ id, position }) => [id, position.x]));
}
