// Peers that send rubbish, and peers that stall. They write bytes, and have a viewer's token at most.
import { once } from "node:events";
import { createConnection } from "node:net";
import { cube, nested, times } from "../e2e/support/commands.mjs";
import { JSON_TEXT, MSGPACK, SPELLINGS } from "../e2e/support/spellings.mjs";
import { within } from "../e2e/support/wait.mjs";

/** Longer than the server waits for any of them. */
const LONGEST_STALL_MS = 120_000;

const TEXT = 0x81;
const BINARY = 0x82;
const UNFINISHED = 0x02;

const noise = (random, size) => Buffer.from(times(size, () => random.between(0, 256)));
const tokenOf = (doc) => doc.server.token({ user: "pest", role: "viewer" });

function spoiled(random, bytes) {
  const copy = Buffer.from(bytes);
  for (let left = random.between(1, 4); left > 0; left--) copy[random.between(0, copy.length)] = random.between(0, 256);
  return copy;
}

/** A WebSocket frame with a mask of zeros. It may claim another `size` than it has. */
function frame(kind, bytes, size = bytes.length) {
  const head = Buffer.alloc(size < 126 ? 6 : size < 2 ** 16 ? 8 : 14);
  head[0] = kind;
  head[1] = 0x80 | { 6: size, 8: 126, 14: 127 }[head.length];
  if (head.length === 8) head.writeUInt16BE(size, 2);
  if (head.length === 14) head.writeUInt32BE(size, 6);
  return Buffer.concat([head, bytes]);
}

const spelled = (message, spelling = MSGPACK) =>
  frame(spelling.binary ? BINARY : TEXT, Buffer.from(spelling.encode(message)));

const hello = (doc, area = "none") => spelled({ type: "hello", token: tokenOf(doc), area });

const head = (line, ...headers) => Buffer.from([`${line} HTTP/1.1`, "Host: soak", ...headers, "", ""].join("\r\n"));

const upgrade = (doc) => head(`GET /v1/docs/${doc.name}`, "Upgrade: websocket", "Connection: Upgrade",
  "Sec-WebSocket-Version: 13", `Sec-WebSocket-Key: ${Buffer.alloc(16).toString("base64")}`);

const post = (doc, method, size) =>
  head(`POST /v1/docs/${doc.name}/${method}`, `Authorization: Bearer ${tokenOf(doc)}`, `Content-Length: ${size}`);

const read = { type: "request", id: 1, method: "chunks", params: cube(-64, 64) };

/** Sends `opening`, and after the answer to that the `frames`. It hangs up after a while, at times with a reset. */
async function intrude({ server }, crowd, { opening, frames, stalls = false }) {
  const socket = createConnection(server.port, "127.0.0.1").on("error", () => {});
  const closed = new Promise((resolve) => socket.on("close", resolve));
  await within(once(socket, "connect"), "a connection");
  socket.write(opening);
  if (frames) {
    await within(once(socket, "data"), "the upgrade");
    for (const bytes of frames) socket.write(bytes);
  }
  if (stalls) socket.pause();
  else socket.resume();
  await crowd.pause(crowd.random.between(0, stalls ? crowd.random.pick([5000, 5000, LONGEST_STALL_MS]) : 200));
  if (crowd.random.pick([true, false]) && !socket.destroyed) socket.resetAndDestroy();
  else socket.destroy();
  await closed;
}

const overHttp = (make, options) => (doc, crowd) =>
  intrude(doc, crowd, { opening: make(doc, crowd.random), ...options });

const overSocket = (make, options) => (doc, crowd) =>
  intrude(doc, crowd, { opening: upgrade(doc), frames: make(doc, crowd.random), ...options });

export const PESTS = {
  "noise for HTTP": overHttp((doc, random) => noise(random, random.between(1, 5000))),
  "spoiled upgrades": overHttp((doc, random) => spoiled(random, upgrade(doc))),
  "spoiled calls": overHttp((doc, random) => {
    const body = Buffer.from(JSON_TEXT.encode(cube(-9, 9)));
    return spoiled(random, Buffer.concat([post(doc, "read", body.length), body]));
  }),
  "calls too large": overHttp((doc, random) => Buffer.concat([post(doc, "info", 2 ** 30), noise(random, 999)])),
  "noise for frames": overSocket((doc, random) => [noise(random, random.between(1, 5000))]),
  "spoiled hellos": overSocket((doc, random) => [spoiled(random, hello(doc))]),
  "spoiled messages": overSocket((doc, random) => [hello(doc), ...times(20, () => {
    const message = random.pick([read, { type: "presence", state: { a: nested(9) } }, { type: "check" }]);
    return spoiled(random, spelled(message, random.pick(SPELLINGS)));
  })]),
  "refused submits": overSocket((doc, random) =>
    [hello(doc), ...times(50, (i) => spelled({ type: "submit", seq: i + 1, commands: [random.command()] }))]),
  "messages too deep or too large": overSocket((doc, random) => [
    hello(doc),
    random.between(0, 8) ? spelled(nested(99), JSON_TEXT) : frame(BINARY, Buffer.alloc(17 << 20)),
  ]),
};

const STALLING = { stalls: true };

export const STALLS = {
  "stalls in a header": overHttp((doc, random) => upgrade(doc).subarray(0, random.between(0, 60)), STALLING),
  "stalls in a body": overHttp((doc) => Buffer.concat([post(doc, "info", 2 ** 20), Buffer.alloc(50_000)]), STALLING),
  "stalls before the hello": overSocket(() => [], STALLING),
  "stalls in a frame": overSocket((doc) => [hello(doc), frame(UNFINISHED, Buffer.alloc(99_999), 2 ** 20)], STALLING),
  "stalls in reading the world": overSocket((doc) => [hello(doc, "all")], STALLING),
  "stalls in reading replies": overSocket((doc) => [hello(doc), spelled(times(100, () => read))], STALLING),
};
