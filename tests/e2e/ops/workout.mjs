// What must work however the server is reached. `doc.server` may be a proxy.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { box, dot, fill, heavyLayers, times } from "../support/commands.mjs";
import { Document } from "../support/document.mjs";
import { exchange, outcomeOf } from "../support/http.mjs";
import { buildFolder } from "../support/server.mjs";

export async function assertSyncs(doc) {
  const [ada, bob] = [await doc.join(), await doc.join()];
  await bob.reach(await ada.submit([dot(0)]));
  await doc.assertMirroredBy(ada, bob);
}

/** More than the sockets' buffers hold goes to a peer that does not read for a while. */
export async function assertCarriesLargeFrames(doc) {
  const [writer, slow] = [await doc.join({ area: "none" }), await doc.join({ area: "none" })];
  slow.socket.pause();
  const submit = (round) => ({ type: "submit", seq: ++writer.seq, commands: heavyLayers(12, { prefix: `${round}.` }) });
  writer.send(times(12, submit));
  await writer.settle();
  assert.deepEqual(writer.all("rejected"), []);
  slow.socket.resume();
  await doc.assertMirroredBy(writer, slow);
  assert.ok(slow.bytes > 144 * 60_000);
}

export async function assertTransfersFiles(t, doc) {
  const { server } = doc;
  const token = server.token();
  await doc.submit(fill("ground", box([0, 0, 0], [100, 100, 60]), 1));
  const file = await exchange(server, "GET", `/v1/docs/${doc.name}/export?format=vox`, { token });
  assert.ok(file.body.length > 2 << 20);
  outcomeOf(await exchange(server, "PUT", "/v1/docs/again/import?format=vox", { token, body: file.body }));
  assert.equal((await new Document(t, server, "again").call("count")).total, 600_000);
}

export async function assertServesFiles(server) {
  for (const [path, file] of [["/", "index.html"], ["/sdk/voxsync.wasm", "sdk/voxsync.wasm"]]) {
    const { body } = await exchange(server, "GET", path);
    assert.ok(body.equals(readFileSync(join(buildFolder, "share/voxsync/web", file))), path);
  }
}
