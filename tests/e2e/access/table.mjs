// The least role that may do each thing, with a valid example of it.
import { join } from "node:path";
import { TWO_DOTS } from "../formats/samples.mjs";
import { hashOf, image, upload } from "../support/assets.mjs";
import * as make from "../support/commands.mjs";
import { admin, mint } from "./support.mjs";

const { ORIGIN, REDO, UNDO, at, command, cube, dot, objectCommand } = make;
const BOX = cube(0, 2);
const IMAGE = image(100);
const INVITE = { role: "viewer", ttl: 600 };

export const ROLES = ["viewer", "editor", "admin"];

/** What a document needs for each example of COMMANDS to change it. It is submitted as revision 2. */
export const FIXTURE = [
  dot(0),
  dot(1, 2),
  make.addLayer("upper", { options: { generator: { name: "flat", seed: 1 } } }),
  make.addLayer("spare"),
  make.addObjectLayer("props"),
  make.addObjectLayer("more"),
  make.addObject("props", "door"),
  make.capture("ground", "hut"),
  make.defineBlock(1),
  make.defineBlock(2),
  { action: "blockset-added", blockset: { id: "atlas", src: "a.png" } },
  { action: "material-group-defined", group: { id: "m" } },
  { action: "blend-group-defined", group: { id: "b" } },
  { action: "protection-defined", protection: { id: "far", ...cube(500, 501) } },
];

/** `first` are submits that the same peer makes before. One that is `alone` cannot be staged. */
export const COMMANDS = [
  ...[
    command("voxel-set", "ground", { position: ORIGIN, blockId: 3 }),
    command("voxel-removed", "ground", { position: ORIGIN }),
    command("voxels-set", "ground", { entries: [{ position: ORIGIN, blockId: 3 }] }),
    command("voxels-removed", "ground", { entries: [{ position: ORIGIN }] }),
    command("voxels-patched", "ground", { cells: [0, 0, 0, 3, 0] }),
    make.fill("ground", BOX, 3),
    command("box-copied", "ground", { ...BOX, to: at(5, 0, 0) }),
    make.replaceChunks("ground", [[0, 0, 0, null]]),
    command("terrain-generated", "upper", BOX),
    make.addLayer("new"),
    make.cloneLayer("ground", "new"),
    make.removeLayer("spare"),
    make.updateLayer("ground", { visible: false }),
    command("layer-moved", "ground", { rank: "z" }),
    make.tally(),
    command("position-rebased", "ground", { position: at(1, 0, 0) }),
    command("layer-transformed", "ground", { flipX: true }),
    command("merged", "spare", { targetLayerId: "ground" }),
    make.addObjectLayer("new"),
    objectCommand("object-layer-updated", "props", { patch: { visible: false } }),
    objectCommand("object-layer-removed", "more"),
    make.addObject("props", "new"),
    objectCommand("object-updated", "props", { objectId: "door", patch: { x: 1 } }),
    objectCommand("object-removed", "props", { objectId: "door" }),
    objectCommand("object-moved", "props", { objectId: "door", fromLayerName: "props", toLayerName: "more" }),
    { action: "template-defined", template: { id: "new", name: "new", chunkSize: 16, palette: [], chunks: [] } },
    { action: "template-updated", templateId: "hut", patch: { name: "shed" } },
    { action: "template-removed", templateId: "hut" },
    make.capture("ground", "new"),
    command("template-placed", "ground", { templateId: "hut", position: at(9, 0, 0) }),
    make.defineBlock(3),
    { action: "block-removed", blockId: 1 },
    { action: "block-moved", blockId: 1, toIndex: 1 },
    { action: "blockset-added", blockset: { id: "new", src: "b.png" } },
    { action: "blockset-removed", blocksetId: "atlas" },
    { action: "material-group-defined", group: { id: "new" } },
    { action: "material-group-removed", groupId: "m" },
    { action: "blend-group-defined", group: { id: "new" } },
    { action: "blend-group-removed", groupId: "b" },
  ].map((example) => ({ role: "editor", example })),
  { role: "editor", example: UNDO, alone: true, first: [dot(7)] },
  { role: "editor", example: REDO, alone: true, first: [dot(7), UNDO] },
  { role: "admin", example: { action: "protection-defined", protection: { id: "new", layerId: "spare" } } },
  { role: "admin", example: { action: "protection-removed", protectionId: "far" } },
  { role: "admin", example: { action: "restored", revision: 1 }, alone: true },
  { role: "admin", example: { action: "reverted", revision: 2 }, alone: true },
  { role: "admin", example: { action: "rolled-back", users: ["ada"], since: 2 }, alone: true },
];

const staged = (more) => async (call) => ({ ...(await call("stage.open")), ...more });
const after = (method, params) => (call) => call(method, params).then(() => params);

/** [role, params]. `params` may be a function that makes them, by the caller's own `call`. */
export const REQUESTS = {
  "info": ["viewer"],
  "get": ["viewer", { position: ORIGIN }],
  "read": ["viewer", BOX],
  "count": ["viewer"],
  "digest": ["viewer"],
  "chunks": ["viewer", { layerId: "ground" }],
  "raycast": ["viewer", { origin: ORIGIN, direction: at(1, 0, 0), maxDistance: 5 }],
  "collide": ["viewer", BOX],
  "history": ["viewer"],
  "blame": ["viewer", { position: ORIGIN }],
  "diff": ["viewer", { from: 0, to: 1 }],
  "snapshot.list": ["viewer"],
  "asset.list": ["viewer"],
  "submit": ["editor", { commands: [dot(0)] }],
  "stage.open": ["editor"],
  "stage.put": ["editor", staged({ commands: [dot(1)] })],
  "stage.commit": ["editor", staged()],
  "stage.abort": ["editor", staged()],
  "checkpoint": ["admin"],
  "compact": ["admin"],
  "configure": ["admin", { frozen: true }],
  "snapshot.create": ["admin", { name: "one" }],
  "snapshot.delete": ["admin", after("snapshot.create", { name: "two" })],
  "asset.delete": ["admin", (call, doc) => upload(doc, IMAGE)],
  "invite.create": ["admin", INVITE],
  "invite.list": ["admin"],
  "invite.revoke": ["admin", (call) => call("invite.create", INVITE)],
  "audit": ["admin"],
  "fork": ["admin", (call, doc) => ({ name: `${doc.name}-fork` })],
  "delete": ["admin"],
  "undelete": ["admin", after("delete")],
  "purge": ["admin", after("delete")],
  "create": ["admin"],
};

/** The params of each. All need an admin whose token covers every document. */
export const ADMIN_METHODS = {
  status: () => ({}),
  backup: (server) => ({ path: join(server.folder, "backup") }),
  compact: () => ({}),
  peers: () => ({}),
  kick: () => ({ user: "eve" }),
  revoke: (server) => ({ token: mint(server) }),
  readmit: (server) => admin(server, "revoke", { user: "eve" }),
  revocations: () => ({}),
  audit: () => ({}),
};

/**
 * `route` is how daemon/http.c spells it. Without a `role` it needs no token. `isWide` needs one for all
 * documents. CODE stands for an invite's.
 */
export const ENDPOINTS = [
  { route: '"/healthz"', method: "GET", path: "/healthz" },
  { route: "INVITES_PATH", method: "POST", path: "/v1/invites", body: '{"code":"CODE"}' },
  { route: 'INVITES_PATH "/"', method: "POST", path: "/v1/invites/CODE" },
  { route: "VX_DOCS_PATH", method: "GET", path: "/v1/docs", role: "viewer" },
  { route: 'VX_DOCS_PATH "/"', method: "POST", path: "/v1/docs/world/info", role: "viewer" },
  { route: '"assets"', method: "PUT", path: "/v1/docs/world/assets", body: IMAGE, role: "editor" },
  { route: '"assets/"', method: "GET", path: `/v1/docs/world/assets/${hashOf(IMAGE)}`, role: "viewer" },
  { route: '"import"', method: "PUT", path: "/v1/docs/world/import", body: TWO_DOTS, role: "editor" },
  { route: '"import"', method: "PUT", path: "/v1/docs/world2/import", body: TWO_DOTS, role: "admin" },
  { route: '"export"', method: "GET", path: "/v1/docs/world/export?format=vox", role: "viewer" },
  { route: "VX_ADMIN_PATH", method: "POST", path: "/v1/admin/peers", role: "admin", isWide: true },
  { route: "VX_METRICS_PATH", method: "GET", path: "/metrics", role: "admin", isWide: true },
];
