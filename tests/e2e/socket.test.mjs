// The conversation on a document's socket.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { assertCells } from "./support/cells.mjs";
import { at, dot, removeLayer, times, updateLayer } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { refused } from "./support/refusal.mjs";
import { JSON_TEXT, MSGPACK, SPELLINGS } from "./support/spellings.mjs";

for (const spelling of SPELLINGS) {
  describe(`the socket in ${spelling.name}`, () => {
    test("a hello gets the welcome, the state, the chunks, synced and the peers", async (t) => {
      const doc = await startDocument(t);
      await doc.submit(dot(-1, 7));
      const peer = await doc.join({ spelling, token: doc.server.token({ user: "grace", role: "editor" }) });
      await peer.message("peers");
      assert.match(peer.messages.map(({ type }) => type).join(" "), /^welcome state (chunks )+synced peers$/);
      const { peer: number, epoch, limits, ...welcome } = peer.welcome;
      assert.deepEqual(welcome, { type: "welcome", user: "grace", role: "editor", revision: 2, seq: 0, rejected: [] });
      assert.deepEqual([typeof number, typeof epoch], ["number", "string"]);
      const { frameBytes, ...inbound } = limits;
      assert.deepEqual(inbound, { messageBytes: 2 ** 24, nesting: 64, submitsInFlight: 1024, presenceBytes: 4096 });
      assert.ok(frameBytes <= 2 ** 20);
      const [{ document }] = peer.all("state");
      const lists = {
        objectLayers: [], templates: [], blocks: [], blocksets: [], materialGroups: [], blendGroups: [],
        protections: [],
      };
      assert.deepEqual(document, { nextHandle: 2, layers: peer.mirror.layers, ...lists });
      assertCells(peer.mirror.world(), { "-1,0,0": "7/0" });
    });

    test("messages may follow the hello at once, and a request sees the submits before it", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.greet({ spelling });
      peer.post([dot(0)]);
      const count = (id) => ({ type: "request", id, method: "count" });
      peer.send([count(1), { type: "submit", seq: 2, commands: [dot(1)] }, count(2)]);
      await peer.message("response", ({ id }) => id === 2);
      assert.deepEqual(peer.all("response").map(({ result }) => result.total), [1, 2]);
    });

    test("responses keep the order and the ids of their requests, slow or quick", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.join({ spelling });
      const requests = [
        { id: "i".repeat(256), method: "checkpoint" },
        { id: 0, method: "levitate" },
        { id: -7, method: "digest", params: { revision: 1 } },
        { id: 2 ** 40, method: "submit", params: { commands: [dot(1)] } },
        { id: "last", method: "get", params: { position: at(0, 0, 0) } },
      ];
      peer.post([dot(0)]);
      peer.send(requests.map((request) => ({ type: "request", ...request })));
      await peer.message("response", ({ id }) => id === "last");
      assert.deepEqual(peer.all("response").map(({ id }) => id), requests.map(({ id }) => id));
    });

    test("a rejection comes before its ack, and the submits around it are applied", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.join({ spelling });
      [dot(0), removeLayer("moon"), dot(1)].forEach((command) => peer.post([command]));
      await peer.settle();
      assert.deepEqual(peer.all("rejected").map(({ seq, code }) => [seq, code]), [[2, "not-found"]]);
      assert.deepEqual(peer.entries.map(([, seq]) => seq), [1, 3]);
      assert.deepEqual(peer.all("ack").at(-1), { type: "ack", seq: 3, revision: 3 });
    });

    test("a submit with ifRevision is a conflict once the document has moved on", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.join({ spelling });
      assert.equal(await peer.submit([dot(0)], { ifRevision: 1 }), 2);
      await refused(peer.submit([dot(1)], { ifRevision: 1 }), "conflict");
      assert.equal(await peer.submit([dot(1)], { ifRevision: 2 }), 3);
    });

    test("nil stands for an absent field, and unknown fields are ignored", async (t) => {
      const doc = await startDocument(t);
      const peer = await doc.join({ spelling, clientId: null, resume: null, area: null, mood: { sunny: [true] } });
      const metadata = { position: { ...at(1, 2, 3), w: 4 }, blockId: 5, rotation: null, merge: null, colour: "red" };
      await peer.submit([{ action: "voxel-set", layerId: "ground", metadata, note: 1 }], { ifRevision: null, tag: 1 });
      assertCells(peer.mirror.world(), { "1,2,3": "5/0" });
    });

    test("a message may come in fragments", async (t) => {
      const peer = await (await startDocument(t)).join({ spelling });
      const bytes = spelling.encode({ type: "submit", seq: 1, commands: [dot(0)] });
      for (const byte of bytes) peer.socket.send(Buffer.of(byte), { binary: spelling.binary, fin: false });
      peer.sendBytes(Buffer.alloc(0));
      assert.equal((await peer.message("ack")).revision, 2);
    });
  });
}

test("whole numbers may come as floats, and each frame in either spelling", async (t) => {
  const peer = await (await startDocument(t)).join({ spelling: MSGPACK });
  peer.socket.send(encode({ type: "submit", seq: 1, commands: [[1, -3, 0, 0, 7, 1]] }, { forceIntegerToFloat: true }));
  peer.socket.send('{"type":"submit","seq":2.0,"commands":[[1.0,1e2,0,0,7.0,0]]}');
  await peer.settle(2);
  assertCells(peer.mirror.world(), { "-3,0,0": "7/1", "100,0,0": "7/0" });
});

test("bytes in properties are base64 for a JSON peer", async (t) => {
  const doc = await startDocument(t);
  const [binary, text] = [await doc.join({ spelling: MSGPACK }), await doc.join({ spelling: JSON_TEXT })];
  const options = { properties: { icon: Buffer.of(0, 255, 16, 1) } };
  await text.reach(await binary.submit([updateLayer("ground", options)]));
  assert.deepEqual([...binary.mirror.layers[0].properties.icon], [0, 255, 16, 1]);
  assert.deepEqual(text.mirror.layers[0].properties, { icon: "AP8QAQ==" });
});

test("a submit request without a seq goes out with seq 0", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join();
  await peer.reach(await doc.submit(dot(0)));
  assert.deepEqual(peer.entries.map((entry) => entry.slice(1)), [[0, [1, 0, 0, 0, 1, 0]]]);
});

test("peers that edit at random and at once see the same revisions and the same world", async (t) => {
  const doc = await startDocument(t);
  const peers = await Promise.all(times(4, (index) => doc.join({ spelling: SPELLINGS[index % 2] })));
  const random = new Random();
  for (let round = 0; round < 6; round++) {
    for (let submit = 0; submit < 200; submit++) random.pick(peers).post(random.commands());
    await Promise.all(peers.map((peer) => peer.settle()));
    const latecomer = await doc.join();
    await doc.assertMirroredBy(...peers, latecomer);
    assertCells(await doc.cells(), latecomer.mirror.world());
    await latecomer.drop();
  }
  assert.ok(peers[0].entries.length > 300);
  for (const peer of peers) assert.deepEqual(peer.entries, peers[0].entries);
});
