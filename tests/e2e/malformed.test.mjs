// Bad input gets an error that names the cause, changes nothing, and disturbs nobody else.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  EDGE, MAX_BLOCK_ID, addLayer, at, command, cube, dot, fill, removeLayer, setVoxel, tally, updateLayer,
} from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { Random } from "./support/random.mjs";
import { Refusal, refused } from "./support/refusal.mjs";
import { JSON_TEXT, MSGPACK, SPELLINGS } from "./support/spellings.mjs";

const ORIGIN = at(0, 0, 0);
const CELL = [0, 0, 0, 1, 0];

const patch = (cells, partners) => command("voxels-patched", "ground", { cells, partners });
const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");

/** Each is [the command, what the error must name after `commands[1]`, the code unless it is `invalid`]. */
const BAD_COMMANDS = {
  "a number": [7, ""],
  "no action": [{ layerId: "ground" }, ".action"],
  "an unknown action": [command("levitated", "ground", {}), ".action"],
  "the server's own stale": [command("stale", "ground", { handle: 1, ...cube(0, 1) }), ".action"],
  "no layerId": [{ action: "removed" }, ".layerId"],
  "a missing layer": [removeLayer("moon"), "", "not-found"],
  "a taken id": [addLayer("ground"), "", "exists"],
  "no metadata": [command("voxel-set", "ground"), ".metadata"],
  "no name": [command("added", "sky", {}), ".metadata.name"],
  "a NUL in an id": [addLayer("a\0b", { name: "Sky" }), ".layerId"],
  "a rank that ends in 0": [addLayer("sky", { rank: "a0" }), ".metadata.rank"],
  "a rank with other characters": [command("layer-moved", "ground", { rank: "a-b" }), ".metadata.rank"],
  "an empty rank": [command("layer-moved", "ground", { rank: "" }), ".metadata.rank"],
  "a number for visible": [updateLayer("ground", { visible: 1 }), ".metadata.options.visible"],
  "an unknown compositing": [updateLayer("ground", { compositing: "blend" }), ".metadata.options.compositing"],
  "a list of properties": [updateLayer("ground", { properties: [] }), ".metadata.options.properties"],
  "a move without a place": [command("position-updated", "ground", {}), ".metadata"],
  "a fraction for a coordinate": [setVoxel("ground", at(0, 0.5, 0), 1), ".metadata.position.y"],
  "a string for a coordinate": [setVoxel("ground", at("0", 0, 0), 1), ".metadata.position.x"],
  "a coordinate past the world": [setVoxel("ground", at(0, 0, EDGE), 1), ".metadata.position.z"],
  "a coordinate below the world": [setVoxel("ground", at(-EDGE - 1, 0, 0), 1), ".metadata.position.x"],
  "a coordinate that wraps in 32 bits": [setVoxel("ground", at(2 ** 32, 0, 0), 1), ".metadata.position.x"],
  "a huge coordinate": [setVoxel("ground", at(1e300, 0, 0), 1), ".metadata.position.x"],
  "air for voxel-set": [setVoxel("ground", ORIGIN, 0), ".metadata.blockId"],
  "too large a block": [setVoxel("ground", ORIGIN, MAX_BLOCK_ID + 1), ".metadata.blockId"],
  "an entry without a position": [command("voxels-set", "ground", { entries: [{}] }), ".metadata.entries[0].position"],
  "entries that are no list": [command("voxels-removed", "ground", { entries: {} }), ".metadata.entries"],
  "cells that end early": [patch([...CELL, 1]), ".metadata.cells"],
  "too large a transform": [patch([0, 0, 0, 1, 32]), ".metadata.cells"],
  "a partner of no cell": [patch(CELL, [1, 2, 0]), ".metadata.partners"],
  "partners that end early": [patch(CELL, [0, 2]), ".metadata.partners"],
  "a box inside out": [fill("ground", cube(1, 0), 1), ".metadata.max"],
  "a negative block in only": [fill("ground", cube(0, 1), 1, { only: [-1] }), ".metadata.only"],
  "an empty shorthand": [[], ""],
  "a shorthand that ends early": [["ground", 0, 0, 0, 1], ""],
  "a shorthand with a negative block": [dot(0, -1), ""],
  "a shorthand with an unknown handle": [[99, ...CELL], "", "not-found"],
};

/** Each is [the message, what the error must name]. */
const BAD_MESSAGES = {
  "a number": [7, ""],
  "an array in an array": [[[{ type: "area", area: "all" }]], ""],
  "no type": [{ seq: 1 }, "type"],
  "an unknown type": [{ type: "levitate" }, "type"],
  "a second hello": [{ type: "hello", token: "again" }, "hello"],
  "a submit without a seq": [{ type: "submit", commands: [dot(0)] }, "seq"],
  "a submit with a string for its seq": [{ type: "submit", seq: "1", commands: [dot(0)] }, "seq"],
  "a request without an id": [{ type: "request", method: "info" }, "id"],
  "a request with too long an id": [{ type: "request", id: "i".repeat(257), method: "info" }, "id"],
  "an unknown area": [{ type: "area", area: "some" }, "area"],
};

/** Each is [the spelling, the bytes]. */
const BAD_FRAMES = {
  "an empty binary frame": [MSGPACK, hex("")],
  "a byte that MessagePack does not use": [MSGPACK, hex("c1")],
  "a map that ends early": [MSGPACK, hex("82 a4 74797065")],
  "bytes after the message": [MSGPACK, hex("90 00")],
  "an array that claims 2³² items": [MSGPACK, hex("dd ffffffff")],
  "a string that claims 4 GiB": [MSGPACK, hex("db ffffffff 00")],
  "a key that is no string": [MSGPACK, hex("81 01 01")],
  "a repeated key": [MSGPACK, hex("83 a4 74797065 a4 61726561 a4 61726561 a3 616c6c a4 61726561 a3 616c6c")],
  "a string that is not UTF-8": [MSGPACK, hex("83 a4 74797065 a4 61726561 a4 61726561 a3 616c6c a1 78 a1 ff")],
  "an empty text frame": [JSON_TEXT, Buffer.from("")],
  "JSON that ends early": [JSON_TEXT, Buffer.from('{"type":"submit","seq":1,"commands":[["ground",0,0,0,1,0]]')],
  "text after the JSON": [JSON_TEXT, Buffer.from("[] []")],
  "a repeated key in JSON": [JSON_TEXT, Buffer.from('{"type":"area","area":"all","area":"all"}')],
};

/** Runs `misbehave(doc, ...case)` for each case, beside a peer that must notice nothing. */
async function besideBystander(t, cases, misbehave) {
  const doc = await startDocument(t);
  const bystander = await doc.join();
  for (const [name, details] of Object.entries(cases)) {
    await t.test(name, async () => {
      const before = await doc.call("digest");
      await misbehave(doc, ...details);
      assert.deepEqual(await doc.call("digest"), before);
      assert.equal(await bystander.submit([tally()]), before.revision + 1);
    });
  }
  await doc.assertMirroredBy(bystander);
}

async function assertEndsAsInvalid(peer, ...words) {
  await refused(peer.ending(), "invalid", ...words);
  assert.equal(peer.messages.at(-1).retry, false);
}

test("a bad command is rejected with its place, and the connection stays", (t) =>
  besideBystander(t, BAD_COMMANDS, async (doc, bad, place, code = "invalid") => {
    const commands = [dot(0, 5), bad];
    for (const spelling of SPELLINGS) {
      const peer = await doc.join({ spelling });
      await refused(peer.submit(commands), code, `commands[1]${place}`);
      await refused(doc.call("submit", { commands }, { spelling }), code, `commands[1]${place}`);
      assert.equal((await peer.call("count")).total, 0);
      await peer.drop();
    }
  }));

test("a bad message ends its connection, and what follows it is not applied", (t) =>
  besideBystander(t, BAD_MESSAGES, async (doc, message, cause) => {
    for (const spelling of SPELLINGS) {
      const peer = await doc.join({ spelling });
      peer.send(message);
      peer.post([dot(0)]);
      await assertEndsAsInvalid(peer, cause);
    }
  }));

test("a frame that cannot be decoded ends its connection, before or after the hello", (t) =>
  besideBystander(t, BAD_FRAMES, async (doc, spelling, bytes) => {
    for (const peer of [await doc.connect({ spelling }), await doc.join({ spelling })]) {
      peer.sendBytes(bytes);
      await assertEndsAsInvalid(peer);
    }
  }));

test("a bad hello ends its connection", (t) => {
  const hellos = {
    "another message first": [{ type: "submit", seq: 1, commands: [dot(0)] }, "hello"],
    "a number for clientId": [{ clientId: 7 }, "clientId"],
    "too long a clientId": [{ clientId: "c".repeat(257) }, "clientId"],
    "a resume without its revision": [{ resume: { epoch: "0123456789abcdef" } }, "resume.revision"],
    "an unknown area": [{ area: "some" }, "area"],
  };
  return besideBystander(t, hellos, async (doc, hello, cause) => assertEndsAsInvalid(await doc.greet(hello), cause));
});

test("a submit without a list of commands is rejected and settled", async (t) => {
  const peer = await (await startDocument(t)).join();
  for (const commands of [undefined, "ground", {}]) await refused(peer.submit(commands), "invalid", "commands");
  assert.equal(await peer.submit([dot(0)]), 2);
});

test("submits with random bytes changed are applied or refused, and mirrors stay true", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  const outcomes = new Set();
  for (let round = 0; round < 400; round++) {
    const spelling = random.pick(SPELLINGS);
    const body = spelling.encode({ commands: random.commands() });
    body[random.between(0, body.length)] = random.pick([random.between(0, 256), random.between(48, 58)]);
    const outcome = await doc.call("submit", undefined, { spelling, body }).catch((error) => error);
    if (outcome instanceof Error && !(outcome instanceof Refusal)) throw outcome;
    outcomes.add(outcome.code ?? "applied");
  }
  assert.ok(outcomes.has("applied") && outcomes.has("invalid"));
  assert.ok(!outcomes.has("busy") && !outcomes.has("storage"));
  await doc.assertMirroredBy(await doc.join());
});
