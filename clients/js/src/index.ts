// The voxsync SDK. docs/sdk.md is its manual.
export type { Asset } from "./assets.js";
export type { Events, Identity, Status, VoxelDocument } from "./document.js";
export type { Applied, Capture, Copy, Edit, Edits, Fill, NewLayer, Placement } from "./edits.js";
export { type ErrorCode, VoxsyncError } from "./error.js";
export type { Batch, Chunk, Excerpt, JobMesher, Material, Mesh, Mesher, MesherOptions } from "./mesher.js";
export type * from "./model.js";
export { type Options, connect, loadMesher, open } from "./open.js";
export type { Moment, Past } from "./past.js";
export type { Peer, PeerChanges } from "./peers.js";
export type { CellList, Reads, Source } from "./reads.js";
export type { Rejection } from "./submits.js";
export type { TokenSource } from "./tokens.js";
