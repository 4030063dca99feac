// The voxsync SDK. docs/sdk.md is its manual.
export type { Asset } from "./assets.js";
export type { Events, Identity, Status, VoxelDocument } from "./document.js";
export type { Applied, Capture, Copy, Edit, Edits, Fill, NewLayer, Placement } from "./edits.js";
export { type ErrorCode, VoxsyncError } from "./error.js";
export type { Batch, Chunk, Material, Mesh, Mesher, MesherOptions } from "./mesher.js";
export type * from "./model.js";
export { type Options, connect, open } from "./open.js";
export type { Peer, PeerChanges } from "./peers.js";
export type { CellList, Source } from "./reads.js";
export type { Rejection } from "./submits.js";
export type { TokenSource } from "./tokens.js";
