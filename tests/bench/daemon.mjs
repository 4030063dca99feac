// voxsyncd with its defaults, and a client for it.
import { decode, encode } from "@msgpack/msgpack";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { join } from "node:path";
import WebSocket from "ws";
import { buildFolder, LISTENING, runPinned, startServer } from "./processes.mjs";

const program = join(buildFolder, "bin/voxsyncd");

export function mintToken(folder, user) {
  return runPinned("generator", [program, "token", "--data", folder, "--user", user, "--role", "admin"]);
}

/** Not `fetch`, whose own millisecond would hide a difference between two quick calls. */
async function send(options, body) {
  const [response] = await once(request({ host: "127.0.0.1", ...options }).end(body), "response");
  const parts = [];
  await once(response.on("data", (part) => parts.push(part)), "end");
  const bytes = Buffer.concat(parts);
  if (response.statusCode !== 200) throw new Error(`${options.path}: ${response.statusCode} ${bytes}`);
  return bytes;
}

/** `onMessage` gets all but what `next(isWanted)` waits for. A refusal fails that wait. */
async function connect(url, hello, onMessage = () => {}) {
  const socket = new WebSocket(url);
  let waiter;
  const next = (isWanted) => new Promise((resolve, reject) => (waiter = { isWanted, resolve, reject }));
  const synced = next(({ type }) => type === "synced");
  socket.on("open", () => socket.send(encode({ type: "hello", ...hello })));
  socket.on("error", (error) => waiter.reject(error));
  socket.on("close", () => waiter.reject(new Error("the server closed a socket")));
  socket.on("message", (frame) => {
    for (const message of [decode(frame)].flat()) {
      if (message.type === "error" || message.type === "rejected") waiter.reject(new Error(message.message));
      else if (waiter.isWanted(message)) waiter.resolve(message);
      else onMessage(message);
    }
  });
  await synced;
  return { next, send: (bytes) => socket.send(bytes), close: () => socket.terminate() };
}

function documentOn(port, agent, name, token) {
  const path = `/v1/docs/${name}`;
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/msgpack" };
  const post = async (method, body) =>
    decode(await send({ port, agent, headers, method: "POST", path: `${path}/${method}` }, body));
  const call = (method, params = {}) => post(method, encode(params, { ignoreUndefined: true }));
  return {
    target: { path, token },
    post,
    call,
    submit: (...commands) => call("submit", { commands }),
    join: (hello, onMessage) => connect(`ws://127.0.0.1:${port}${path}`, { token, ...hello }, onMessage),
  };
}

export const addLayer = (layerId) => ({ action: "added", layerId, metadata: { name: layerId } });

/** Starts it on what `folder` holds. The connection for the first call is already open. */
export async function startDaemon(folder, env = {}) {
  const server = await startServer([program, "--data", folder, "--listen", "127.0.0.1:0"], LISTENING, env);
  const ownToken = await mintToken(folder, "bench");
  const agent = new Agent({ keepAlive: true });
  await send({ port: server.port, agent, path: "/healthz" });
  return { ...server, document: (name, token = ownToken) => documentOn(server.port, agent, name, token) };
}

/** Lends `use` a daemon, and then lets it close its files in order. */
export async function withDaemon(folder, use) {
  const daemon = await startDaemon(folder);
  try {
    const result = await use(daemon);
    await daemon.shutDown();
    return result;
  } catch (error) {
    throw new Error(`${error.message}\n${await daemon.stop()}`, { cause: error });
  }
}
