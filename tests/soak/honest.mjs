// What users do in passing, and what an admin does. Each deed takes a document and the crowd.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertServes, hashOf, image, upload } from "../e2e/support/assets.mjs";
import { ORIGIN, UNDO, addLayer, cube, fill, removeLayer } from "../e2e/support/commands.mjs";
import { exchange, http, outcomeOf } from "../e2e/support/http.mjs";
import { Mirror } from "../e2e/support/mirror.mjs";
import { Peer } from "../e2e/support/peer.mjs";
import { SPELLINGS } from "../e2e/support/spellings.mjs";
import { anyArea, unlessOutrun } from "./editor.mjs";

const VISITORS = 5;
const NEAR = cube(-24, 24);

const socketUrl = (doc) => `ws://127.0.0.1:${doc.server.port}/v1/docs/${doc.name}`;

const visitorsToken = (doc, random) =>
  doc.server.token({ user: `visitor-${random.between(0, VISITORS)}`, role: "editor" });

/** Has a peer of the end-to-end tests, which checks all that it gets, do `deed`, and then drops it. */
async function visit(doc, { random }, { mirror, ...hello }, deed) {
  const kept = mirror ?? new Mirror({ area: hello.area });
  const peer = new Peer(socketUrl(doc), { spelling: random.pick(SPELLINGS), mirror: kept });
  try {
    await peer.opened;
    peer.send({ type: "hello", token: visitorsToken(doc, random), ...hello });
    await deed(peer);
  } finally {
    await peer.drop();
  }
  return peer;
}

export const VISITS = {
  "visits that look around": (doc, crowd) => visit(doc, crowd, { area: anyArea(crowd.random) }, async (peer) => {
    await peer.message("synced");
    peer.show({ cursor: crowd.random.point(0, 9) });
    await peer.changeArea(anyArea(crowd.random));
  }),

  "visits that leave while joining": (doc, crowd) => visit(doc, crowd, {}, (peer) => peer.message("welcome")),

  "visits that leave with open submits": (doc, crowd) => visit(doc, crowd, { area: "none" }, async (peer) => {
    await peer.message("synced");
    for (const { id } of peer.mirror.layers) peer.post([crowd.random.scatter(id, 20, 24)]);
    peer.post([UNDO]);
    peer.send({ type: "request", id: 1, method: "read", params: NEAR });
    await crowd.pause(crowd.random.between(0, 10));
  }),

  "visits that resume": async (doc, crowd) => {
    const synced = (peer) => peer.message("synced");
    const { mirror, resumePoint } = await visit(doc, crowd, { area: "none" }, synced);
    await crowd.pause(crowd.random.between(0, 2000));
    await visit(doc, crowd, { area: "none", mirror, resume: resumePoint }, synced);
  },

  "reads over HTTP": (doc, { random }) => {
    const [method, params] = random.pick([
      ["info"], ["count", NEAR], ["chunks", NEAR], ["read", cube(-8, 8)], ["history", { limit: 50, ...NEAR }],
      ["blame", { position: ORIGIN }],
    ]);
    return doc.call(method, params, { token: visitorsToken(doc, random), spelling: random.pick(SPELLINGS) });
  },
};

export const CHORES = {
  digests: async (doc, { sightings }) => sightings.push({ doc, ...(await doc.call("digest")) }),

  "reads of the past": async (doc, { random, sightings }) => {
    const seen = random.pick(sightings);
    if (!seen) return;
    assert.equal(await seen.doc.digest({ revision: seen.revision }), seen.digest);
    await seen.doc.call("diff", { from: seen.revision });
  },

  checkpoints: (doc) => doc.call("checkpoint"),

  compactions: (doc) => unlessOutrun(doc.call("compact")),

  snapshots: async (doc, { random }) => {
    const name = `snapshot-${random.between(0, 4)}`;
    await unlessOutrun(doc.submit({ action: "restored", snapshot: name, ...NEAR }));
    await unlessOutrun(doc.call("snapshot.delete", { name }));
    await doc.call("snapshot.create", { name });
  },

  stages: async (doc) => {
    const stage = await doc.call("stage.open");
    const id = stage.stage;
    await doc.call("stage.put", { ...stage, commands: [addLayer(id), fill(id, cube(0, 40), 1)] });
    await doc.call("stage.commit", stage);
    await unlessOutrun(doc.submit(removeLayer(id)));
  },

  "forks with an export and an import": async (doc) => {
    const options = { token: doc.server.token() };
    await doc.call("fork", { name: "fork" });
    const query = "format=schem&min=-16,-16,-16&max=16,16,16";
    const { status, body } = await exchange(doc.server, "GET", `/v1/docs/fork/export?${query}`, options);
    if (status === 200) outcomeOf(await exchange(doc.server, "PUT", "/v1/docs/fork/import", { ...options, body }));
    else assert.equal(status, 400, `${body}`); // There may be no voxels there.
    for (const method of ["delete", "purge"]) await http(doc.server, "POST", `/v1/docs/fork/${method}`, options);
  },

  assets: async (doc, { random }) => {
    const bytes = image(random.between(1000, 600_000), random.between(0, 1e6));
    await upload(doc, bytes);
    await assertServes(doc, bytes);
    await doc.call("asset.delete", { hash: hashOf(bytes) });
  },

  backups: ({ server }) => {
    const body = JSON.stringify({ path: join(server.folder, "backup") });
    return http(server, "POST", "/v1/admin/backup", { token: server.token(), body });
  },

  "health checks": async ({ server }) => {
    await http(server, "GET", "/healthz");
    await http(server, "GET", "/v1/docs", { token: server.token() });
  },
};
