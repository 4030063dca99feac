// One document of a test's server, and the ways to reach it.
import assert from "node:assert/strict";
import { assertCells, cellsOf } from "./cells.mjs";
import { WORLD, addLayer } from "./commands.mjs";
import { http } from "./http.mjs";
import { Mirror } from "./mirror.mjs";
import { Peer } from "./peer.mjs";
import { startServer } from "./server.mjs";
import { MSGPACK, SPELLINGS } from "./spellings.mjs";

const LAYER_FIELDS = ["id", "handle", "name", "rank", "visible", "compositing", "position", "properties"];

export class Document {
  #peers = [];

  /** It need not exist. The test `t` fails if one of its peers sees a breach of the protocol. */
  constructor(t, server, name) {
    this.server = server;
    this.name = name;
    t.after(() => {
      this.#peers.forEach((peer) => peer.socket.terminate());
      this.#peers.forEach((peer) => assert.ifError(peer.fault));
    });
  }

  /** A request over HTTP, by an admin unless the options have a `token`. */
  call(method, params, { spelling = MSGPACK, ...options } = {}) {
    const body = params === undefined ? undefined : spelling.encode(params);
    const path = `/v1/docs/${this.name}/${method}`;
    return http(this.server, "POST", path, { token: this.server.token(), spelling, body, ...options });
  }

  /** Submits the commands over HTTP, and gives the revision. */
  async submit(...commands) {
    return (await this.call("submit", { commands })).revision;
  }

  async revision() {
    return (await this.call("info")).revision;
  }

  /** The results of a `read` and of all its cursors. `caller` is a document or a peer. */
  async pages(params, caller = this) {
    const pages = [];
    do {
      pages.push(await caller.call("read", { ...WORLD, ...params, cursor: pages.at(-1)?.cursor }));
    } while (pages.at(-1).cursor !== undefined);
    return pages;
  }

  async cells(params) {
    return cellsOf(...(await this.pages(params)));
  }

  /** An open socket that has said nothing yet. The options are a Peer's. */
  async connect(options) {
    const peer = new Peer(`ws://127.0.0.1:${this.server.port}/v1/docs/${this.name}`, options);
    this.#peers.push(peer);
    await peer.opened;
    return peer;
  }

  /** A peer that has sent its hello. Options that are not a Peer's or a Mirror's are fields of the hello. */
  async greet({ spelling, socket, skipsAwaited, mirror, ...hello } = {}) {
    const kept = mirror ?? new Mirror({ area: hello.area, skipsAwaited });
    const peer = await this.connect({ spelling, socket, mirror: kept });
    peer.send({ type: "hello", token: this.server.token(), ...hello });
    return peer;
  }

  /** A peer that is synced. */
  async join(options) {
    const peer = await this.greet(options);
    await peer.message("synced");
    return peer;
  }

  /** A new connection that carries on from where `peer` was. */
  resume(peer, options) {
    const { spelling, mirror, resumePoint } = peer;
    return this.join({ spelling, mirror, area: mirror.area, resume: resumePoint, ...options });
  }

  /** Waits for the peers to catch up, and asserts that their mirrors hold what the server reads. */
  async assertMirroredBy(...peers) {
    const { revision, layers } = await this.call("info");
    const fields = layers.map((layer) => Object.fromEntries(LAYER_FIELDS.map((name) => [name, layer[name]])));
    for (const peer of peers) {
      await peer.reach(revision);
      assert.deepEqual(peer.mirror.layers, fields);
    }
    for (const { id, voxelCount } of layers) {
      const cells = await this.cells({ layerId: id });
      assert.equal(cells.size, voxelCount);
      for (const peer of peers) assertCells(peer.mirror.cells(id), cells);
    }
  }
}

/** Creates a document with the empty layer "ground", whose handle is 1. It is then at revision 1. */
export async function createDocument(t, server, name) {
  const doc = new Document(t, server, name);
  await doc.call("create");
  await doc.submit(addLayer("ground"));
  return doc;
}

/** The same, named "world", on a server of its own. */
export async function startDocument(t, serverOptions) {
  return createDocument(t, await startServer(t, serverOptions), "world");
}

/** The four ways to send a request. `open(doc)` gives something with `call(method, params)`. */
export const WAYS = SPELLINGS.flatMap((spelling) => [
  { name: `${spelling.name} on the socket`, open: (doc) => doc.join({ spelling }) },
  {
    name: `${spelling.name} over HTTP`,
    open: (doc) => ({ call: (method, params) => doc.call(method, params, { spelling }) }),
  },
]);
