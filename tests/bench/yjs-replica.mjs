// A Y.Doc that is kept in step with Hocuspocus. It has one entry for each chunk, of a byte a cell.
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import WebSocket from "ws";
import { messageYjsSyncStep2, readSyncMessage, writeSyncStep1, writeUpdate } from "y-protocols/sync";
import * as Y from "yjs";

const [SYNC, AUTH] = [0, 2];
const AUTH_TOKEN = 0;
const FROM_SERVER = Symbol("from the server");
const PATIENCE_MS = 60_000;

export const chunksOf = (doc) => doc.getMap("chunks");

export function countVoxels(doc) {
  let voxels = 0;
  for (const cells of chunksOf(doc).values()) {
    for (let index = 0; index < cells.length; index++) if (cells[index] !== 0) voxels++;
  }
  return voxels;
}

/** Resolves when the document has all that the server has. */
export async function joinYjs(port, name) {
  const doc = new Y.Doc();
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  let connection, waiter;
  const send = (type, write) => {
    const encoder = encoding.createEncoder();
    encoding.writeVarString(encoder, name);
    encoding.writeVarUint(encoder, type);
    write(encoder);
    socket.send(encoding.toUint8Array(encoder));
  };
  /** Waits for a sync message after which `holds(step)`. */
  const until = (holds) =>
    new Promise((resolve, reject) => {
      waiter = { holds, resolve, reject };
      setTimeout(() => waiter.resolve === resolve && socket.terminate(), PATIENCE_MS).unref();
    }).finally(() => (waiter = {}));
  const sync = () => {
    send(SYNC, (encoder) => writeSyncStep1(encoder, doc));
    return until((step) => step === messageYjsSyncStep2);
  };
  socket.on("upgrade", (response) => (connection = response.socket));
  socket.on("close", () => waiter.reject?.(new Error("Hocuspocus hung up, or did not answer in time")));
  socket.on("message", (frame) => {
    const decoder = decoding.createDecoder(frame);
    decoding.readVarString(decoder);
    if (decoding.readVarUint(decoder) !== SYNC) return;
    const step = readSyncMessage(decoder, encoding.createEncoder(), doc, FROM_SERVER);
    if (waiter.holds?.(step)) waiter.resolve();
  });
  await new Promise((resolve, reject) => socket.on("open", resolve).on("error", reject));
  send(AUTH, (encoder) => {
    encoding.writeVarUint(encoder, AUTH_TOKEN);
    encoding.writeVarString(encoder, "");
  });
  await sync();
  /** Listens only meanwhile, since Yjs would otherwise encode again each update that it applies. */
  const edit = (change) => {
    doc.once("update", (update) => send(SYNC, (encoder) => writeUpdate(encoder, update)));
    doc.transact(change);
  };
  return { doc, socket, edit, sync, until, receivedBytes: () => connection.bytesRead };
}
