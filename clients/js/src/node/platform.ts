import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { WebSocket } from "ws";
import type { Platform } from "../platform.js";
import { openFileJournal } from "./journal.js";

export const platform: Platform = {
  async compile(wasm) {
    return WebAssembly.compile(new Uint8Array(await readFile(wasm ?? new URL("web/voxsync.wasm", import.meta.url))));
  },

  random: randomBytes,

  dial(url, listener) {
    const socket = new WebSocket(url, { perMessageDeflate: false });
    let reason = "the connection has closed";
    socket.on("open", () => listener.opened());
    socket.on("message", (frame) => listener.received(frame as Buffer));
    // An error that stands for several addresses has only a code.
    socket.on("error", ({ message, code }: NodeJS.ErrnoException) => (reason = message || (code ?? reason)));
    socket.on("close", () => listener.closed(reason));
    // A closing handshake with a silent server would keep the process alive for half a minute.
    return { send: (frame) => socket.send(frame), close: () => socket.terminate() };
  },

  openShelf: async ({ file }) => (file === undefined ? undefined : { own: await openFileJournal(file) }),
};
