import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { startDesk } from "./minecraft/desk.mjs";
import { blocksOf, eachOfRegion } from "./minecraft/read.mjs";
import { defineBlock } from "./support/commands.mjs";

const HEAD = 12;
const COLUMN = 24 * 4096;

test("files survive pack, an Anvil export, an import and unpack", async (t) => {
  const desk = await startDesk(t);
  for (const size of [0, 1, COLUMN - HEAD, 3_500_000]) {
    const content = randomBytes(size);
    await desk.run("pack", `packed${size}`, desk.write("file", content));
    await desk.run("export", `packed${size}`, `world${size}`);
    await desk.run("import", `back${size}`, `world${size}`);
    await desk.run("unpack", `back${size}`, "copy");
    assert.ok(desk.read("copy").equals(content), `${size} bytes`);
  }
});

test("bytes run along X, Z and Y from 0, -64, 0, and then into the next column", async (t) => {
  const desk = await startDesk(t);
  const content = Buffer.alloc(COLUMN, 1);
  const marks = { "15,-64,0": 15, "0,-64,1": 16, "0,-63,0": 256, "15,319,15": COLUMN - 1, "16,-64,0": COLUMN };
  Object.values(marks).forEach((offset) => (content[offset - HEAD] = 14));
  await desk.run("pack", "doc", desk.write("file", content));
  await desk.run("export", "doc", "out.mca");
  const blocks = Object.entries(blocksOf(eachOfRegion(desk.read("out.mca"))));
  assert.equal(blocks.length, HEAD + COLUMN);
  const marked = blocks.filter(([, state]) => state === "minecraft:red_concrete").map(([cell]) => cell);
  assert.deepEqual(marked.sort(), Object.keys(marks).sort());
});

test("a foreign, missing or swapped block is an error, and an existing file stays", async (t) => {
  const desk = await startDesk(t);
  const doc = desk.doc("doc");
  await desk.run("pack", "doc", desk.write("file", Buffer.alloc(5000)));
  desk.write("copy", "as it was");
  const other = (await doc.call("info")).blocks.find(({ name }) => name === "minecraft:red_wool").id;
  const faults = [
    [900, /minecraft:sand at 3,-60,2 stands for no byte/],
    [0, /length is 5000 bytes, but the blocks end after 1047, at 3,-60,2/],
    [other, /checksum does not match/],
  ];
  for (const [blockId, cause] of faults) {
    await doc.submit(defineBlock(900, { name: "minecraft:sand" }), ["file", 3, -60, 2, blockId, 0]);
    await desk.fails(cause, "unpack", "doc", "copy");
  }
  await desk.doc("empty").call("create");
  await desk.fails(/holds no packed file: 0,-64,0 is empty/, "unpack", "empty", "copy");
  assert.equal(desk.read("copy").toString(), "as it was");
  await desk.run("unpack", "doc", "copy", "--at", "1");
  assert.deepEqual(desk.read("copy"), Buffer.alloc(5000));
});
