// Servers on loopback for what a healthy daemon does not do on demand.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { decode, encode } from "@msgpack/msgpack";
import { WebSocketServer } from "ws";

async function listen(t, server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => socket.destroy())));
  t.after(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** Answers HTTP and upgrades alike with `respond(response)`. Gives {url, requests}. */
export async function startWebServer(t, respond) {
  const requests = [];
  const server = createHttpServer((request, response) => {
    requests.push(request);
    respond(response, request);
  });
  return { url: await listen(t, server), requests };
}

/** Passes bytes to and from the daemon, and cuts a connection where `cuts(bytesFromDaemon)` says so. */
export async function startRelay(t, daemon, cuts = () => false) {
  const relay = { bytesFromDaemon: 0 };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: daemon.port, host: "127.0.0.1", noDelay: true });
    client.on("close", () => upstream.destroy()).pipe(upstream);
    upstream.on("error", () => client.destroy()).on("close", () => client.end());
    upstream.on("data", (bytes) => {
      relay.bytesFromDaemon += bytes.length;
      if (cuts(bytes)) client.destroy();
      else client.write(bytes);
    });
  });
  relay.url = await listen(t, server);
  return relay;
}

/** Puts TLS in front of the daemon, with a new certificate for localhost. Gives {port, certificate}, a path. */
export async function startTlsFront(t, daemon) {
  const [key, certificate] = ["key.pem", "certificate.pem"].map((name) => join(daemon.folder, name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], { stdio: "pipe" });
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (client) =>
    pipeline(client, connect(daemon.port, "127.0.0.1"), client, () => {}),
  );
  return { port: new URL(await listen(t, server)).port, certificate };
}

export const welcome = (fields) => ({
  type: "welcome",
  peer: 1,
  user: "ada",
  epoch: "e1",
  revision: 0,
  seq: 0,
  rejected: [],
  limits: { messageBytes: 2 ** 24, submitsInFlight: 1024 },
  ...fields,
});

/** What admits a peer at revision 0. */
export const admission = (hello, fields) => [
  welcome(fields),
  ...(hello.resume ? [] : [{ type: "state", revision: 0, document: {} }]),
  { type: "synced", revision: 0 },
];

/** Speaks the protocol as `answer(messages, socket, size)` says: it gets each frame and gives the reply, if any. */
export async function startScriptedServer(t, answer) {
  const server = createHttpServer();
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.on("error", () => socket.terminate());
    socket.on("message", (frame) => {
      const reply = answer([decode(frame)].flat(), socket, frame.length);
      if (reply) socket.send(encode(reply));
    });
  });
  return { url: await listen(t, server) };
}
