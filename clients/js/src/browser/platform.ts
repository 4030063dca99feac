import { VoxsyncError, explain } from "../error.js";
import type { Platform } from "../platform.js";
import { openBrowserShelf } from "./shelf.js";

export const platform: Platform = {
  async compile(wasm) {
    const response = await fetch(wasm ?? new URL("./voxsync.wasm", import.meta.url));
    if (!response.ok) throw new Error(`${response.url} gives status ${response.status}`);
    // Compiling the stream would insist on a media type that not every web server knows.
    return WebAssembly.compile(await response.arrayBuffer());
  },

  random: (size) => crypto.getRandomValues(new Uint8Array(size)),

  dial(url, listener) {
    const socket = new WebSocket(url);
    let reason = "cannot connect";
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      reason = "the connection has closed";
      listener.opened();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) =>
      listener.received(typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data));
    socket.onclose = () => listener.closed(reason);
    return socket;
  },

  async openShelf(options) {
    if (options.file !== undefined) throw new VoxsyncError("invalid", "file: browsers keep open edits in IndexedDB");
    return openBrowserShelf(options).catch((cause: unknown) => {
      throw explain("storage", "cannot keep open edits in IndexedDB (`keep: false` does without)", cause);
    });
  },
};
