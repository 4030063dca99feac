// Hocuspocus with SQLite, as its manual sets it up: node hocuspocus-server.mjs DATABASE SETTINGS_AS_JSON
import { SQLite } from "@hocuspocus/extension-sqlite";
import { Server } from "@hocuspocus/server";
import * as Y from "yjs";

const [database, settings] = process.argv.slice(2);
let loaded;

const server = new Server({
  ...JSON.parse(settings),
  address: "127.0.0.1",
  port: 0,
  quiet: true,
  extensions: [new SQLite({ database })],
  // A document stays loaded after its peers have left, for the next join or to be asked what it holds.
  async afterLoadDocument({ instance, documentName }) {
    loaded = instance.openDirectConnection(documentName);
  },
});

server.httpServer.removeAllListeners("request").on("request", async (_, response) => {
  const { document } = await loaded;
  const clocks = [...Y.decodeStateVector(Y.encodeStateVector(document)).values()];
  const edits = clocks.reduce((sum, clock) => sum + clock, 0);
  response.end(JSON.stringify({ edits, cells: document.getMap("v").size }));
});

await server.listen();
console.log(`listening on ${server.httpURL}`);
