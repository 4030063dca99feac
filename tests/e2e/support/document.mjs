// One document of a test's server, and the ways to reach it.
import assert from "node:assert/strict";
import { assertCells, cellsOf } from "./cells.mjs";
import { decodeChunks } from "./chunk.mjs";
import { WORLD, addLayer, at } from "./commands.mjs";
import { http } from "./http.mjs";
import { LISTS } from "./mirror-document.mjs";
import { extrasOf } from "./mirror-layer.mjs";
import { Mirror } from "./mirror.mjs";
import { Peer } from "./peer.mjs";
import { startServer } from "./server.mjs";
import { MSGPACK, SPELLINGS } from "./spellings.mjs";

const LAYER_FIELDS = ["id", "handle", "name", "rank", "visible", "compositing", "position", "generator", "properties"];
const TEMPLATE_FIELDS = ["id", "handle", "name", "pivot", "properties"];

const pick = (object, names) =>
  Object.fromEntries(names.filter((name) => name in object).map((name) => [name, object[name]]));

const outlineOf = (info) => ({
  ...pick(info, ["objectLayers", ...LISTS]),
  layers: info.layers.map((layer) => pick(layer, LAYER_FIELDS)),
  templates: info.templates.map((template) => pick(template, TEMPLATE_FIELDS)),
});

/** The cells of the chunks that a box touches of a layer at `position`. */
function wholeChunks({ min, max }, position) {
  const snap = (corner, round) =>
    at(...["x", "y", "z"].map((axis) => position[axis] + 16 * round((corner[axis] - position[axis]) / 16)));
  return { min: snap(min, Math.floor), max: snap(max, Math.ceil) };
}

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

  async digest(params) {
    return (await this.call("digest", params)).digest;
  }

  /** The results of a request and of all its cursors. `caller` is a document or a peer. */
  async pages(params, caller = this, method = "read") {
    const pages = [];
    do {
      pages.push(await caller.call(method, { ...WORLD, ...params, cursor: pages.at(-1)?.cursor }));
    } while (pages.at(-1).cursor !== undefined);
    return pages;
  }

  async cells(params) {
    return cellsOf(...(await this.pages(params)));
  }

  /** Decoded, each with its `key`. */
  async chunks(params) {
    return (await this.pages(params, this, "chunks")).flatMap(({ chunks }) => decodeChunks(chunks, MSGPACK));
  }

  /** An open socket that has said nothing yet. The options are a Peer's. */
  async connect(options) {
    const { url, ca } = this.server;
    const socket = { ca, ...options?.socket };
    const peer = new Peer(`${url.replace("http", "ws")}/v1/docs/${this.name}`, { ...options, socket });
    this.#peers.push(peer);
    await peer.opened;
    return peer;
  }

  /** A peer that has sent its hello. Options that are not a Peer's or a Mirror's are fields of the hello. */
  async greet({ spelling, socket, skipsAwaited, mirror, ...hello } = {}) {
    const kept = mirror ?? new Mirror({ area: hello.area ?? "all", effects: hello.effects, skipsAwaited });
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
    return this.join({ spelling, mirror, area: mirror.area, effects: mirror.effects, resume: resumePoint, ...options });
  }

  /** Waits for the peers to catch up, and asserts that their mirrors hold what the server reads. */
  async assertMirroredBy(...peers) {
    const info = await this.call("info");
    for (const peer of peers) {
      await peer.reach(info.revision);
      assert.deepEqual(peer.mirror.document.outline, outlineOf(info));
    }
    const mirrors = peers.map(({ mirror }) => mirror).filter(({ area }) => area !== "none");
    const whole = mirrors.filter(({ area }) => area === "all");
    for (const { id, voxelCount, position } of info.layers) {
      await this.#assertVoxels({ layerId: id }, whole, voxelCount);
      for (const mirror of mirrors.filter(({ area }) => area !== "all")) {
        await this.#assertVoxels({ layerId: id, ...wholeChunks(mirror.area, position) }, [mirror]);
      }
    }
    for (const { id, voxelCount } of info.templates) await this.#assertVoxels({ templateId: id }, mirrors, voxelCount);
  }

  async #assertVoxels(name, mirrors, voxelCount) {
    if (mirrors.length === 0) return;
    const [cells, chunks] = await Promise.all([this.cells(name), this.chunks(name)]);
    if (!name.min) assert.equal(cells.size, voxelCount);
    const extras = extrasOf(chunks);
    for (const volume of mirrors.map(({ document }) => document.volume(name))) {
      assertCells(volume.cells(), cells);
      assert.deepEqual(volume.extras, extras);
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

/** A document "world" on a server of its own, just as `create` leaves it. */
export async function startBlank(t, params) {
  const doc = new Document(t, await startServer(t), "world");
  await doc.call("create", params);
  return doc;
}

/** One peer for each way in which revisions can arrive. */
export const joinEveryKind = (doc, connect = (options) => doc.join(options)) =>
  Promise.all([
    ...SPELLINGS.flatMap((spelling) => [true, false].map((effects) => ({
      spelling, effects, skipsAwaited: effects === spelling.binary,
    }))),
    ...SPELLINGS.map((spelling) => ({ spelling, area: "none" })),
  ].map(connect));

/** The four ways to send a request. `open(doc)` gives something with `call(method, params)`. */
export const WAYS = SPELLINGS.flatMap((spelling) => [
  { name: `${spelling.name} on the socket`, open: (doc) => doc.join({ spelling }) },
  {
    name: `${spelling.name} over HTTP`,
    open: (doc) => ({ call: (method, params) => doc.call(method, params, { spelling }) }),
  },
]);
