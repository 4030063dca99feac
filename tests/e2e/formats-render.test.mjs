import assert from "node:assert/strict";
import { test } from "node:test";
import { validateBytes } from "gltf-validator";
import { PNG } from "pngjs";
import { notesOf, startDesk } from "./formats/desk.mjs";
import { image, upload } from "./support/assets.mjs";
import { addLayer, at, box, defineBlock, fill, shiftLayer, times, updateLayer } from "./support/commands.mjs";

async function startScene(t, ...commands) {
  const desk = await startDesk(t);
  const doc = desk.doc("a");
  await doc.call("create");
  await doc.submit(
    addLayer("l"),
    defineBlock(1, { color: "#ff0000" }),
    defineBlock(2, { color: "#0000ff80", alphaMode: "blend" }),
    ...commands,
  );
  return { desk, doc };
}

/** Block 3 shows the right tile, which is green, of an atlas of two. */
async function addAtlas(doc, bytes) {
  const atlas = new PNG({ width: 8, height: 4 });
  times(32, (i) => atlas.data.set(i % 8 < 4 ? [255, 0, 255, 255] : [0, 255, 0, 255], 4 * i));
  const { hash } = await upload(doc, bytes ?? PNG.sync.write(atlas));
  await doc.submit(
    { action: "blockset-added", blockset: { id: "tiles", asset: hash, tileSize: 4 } },
    defineBlock(3, { defaultTexture: [1, 0], color: "#ff0000" }),
    ["l", 0, 0, 0, 3, 0],
  );
}

/** Validates the file, and gives its JSON and its primitives, with positions in the world. */
async function readGlb(bytes) {
  const { issues } = await validateBytes(new Uint8Array(bytes));
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity < 2),
    [],
  );
  const end = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, end));
  const read = (number, width, method = "readFloatLE", size = 4) => {
    const { bufferView, byteOffset, count } = json.accessors[number];
    const { byteOffset: start, byteStride = size } = json.bufferViews[bufferView];
    return times(count, (i) =>
      times(width, (n) => bytes[method](end + 8 + start + byteOffset + i * byteStride + n * size)),
    );
  };
  const primitives = (json.nodes ?? []).flatMap(({ mesh, translation }) =>
    json.meshes[mesh].primitives.map(({ attributes, indices, material }) => {
      const positions = read(attributes.POSITION, 3).map((position) =>
        position.map((n, axis) => n + translation[axis]),
      );
      return {
        material: json.materials[material],
        corners: read(indices, 1, "readUInt32LE").map(([index]) => positions[index]),
        uvs: "TEXCOORD_0" in attributes && read(attributes.TEXCOORD_0, 2),
        colors: "COLOR_0" in attributes && read(attributes.COLOR_0, 4, "readUInt16LE", 2),
      };
    }),
  );
  return { json, primitives };
}

/** The area of triangles, and the volume that they enclose if they face outwards. */
function measure(corners) {
  let [area, volume] = [0, 0];
  for (let i = 0; i < corners.length; i += 3) {
    const [u, v] = [1, 2].map((n) => corners[i + n].map((along, axis) => along - corners[i][axis]));
    const normal = times(3, (n) => u[(n + 1) % 3] * v[(n + 2) % 3] - u[(n + 2) % 3] * v[(n + 1) % 3]);
    area += Math.hypot(...normal) / 2;
    volume += (normal[0] * (corners[i][0] + corners[i + 1][0] + corners[i + 2][0])) / 6;
  }
  return [area, volume].map(Math.round);
}

test("a .glb is valid, and is the closed surface of the visible layers across tiles", async (t) => {
  const { desk } = await startScene(
    t,
    addLayer("moved"),
    addLayer("off"),
    updateLayer("off", { visible: false }),
    shiftLayer("moved", at(5, 3, -7)),
    fill("l", box([-20, -2, -3], [100, 2, 3]), 1),
    fill("moved", box([100, -2, -3], [280, 2, 3]), 1),
    fill("off", box([0, 50, 0], [9, 59, 9]), 1),
    ["l", 0, 9, 0, 2, 0],
  );
  const cornersOf = ({ primitives }, mode) =>
    primitives.filter(({ material }) => material.alphaMode === mode).flatMap(({ corners }) => corners);
  const bytes = await desk.export("a", "a.glb");
  const whole = await readGlb(bytes);
  assert.deepEqual(measure(cornersOf(whole, "OPAQUE")), [2 * (300 * 4 + 300 * 6 + 4 * 6), 300 * 4 * 6]);
  assert.deepEqual(measure(cornersOf(whole, "BLEND")), [6, 1]);
  assert.deepEqual([...new Set(whole.primitives.flatMap(({ colors }) => colors.map(String)))].sort(), [
    "0,0,65535,32896",
    "65535,0,0,65535",
  ]);
  assert.ok((await desk.export("a", "b.glb")).equals(bytes));
  const cut = await readGlb(await desk.export("a", "a.glb", "--min", "258,0,0", "--max", "260,9,9"));
  assert.deepEqual(measure(cornersOf(cut, "OPAQUE")), [32, 12]);
  assert.deepEqual(
    (await readGlb(await desk.export("a", "a.glb", "--min", "0,99,0", "--max", "1,100,1"))).primitives,
    [],
  );
});

test("a .glb carries the atlas, and its faces lie within their tile", async (t) => {
  const { desk, doc } = await startScene(t);
  await addAtlas(doc);
  const {
    json,
    primitives: [{ uvs, material }],
  } = await readGlb(await desk.export("a", "a.glb"));
  assert.deepEqual(
    [json.images[0].mimeType, material.pbrMetallicRoughness.baseColorTexture],
    ["image/png", { index: 0 }],
  );
  assert.deepEqual([...new Set(uvs.map((uv) => uv.map((n) => n.toFixed(1)).join()))].sort(), [
    "0.5,0.0",
    "0.5,1.0",
    "1.0,0.0",
    "1.0,1.0",
  ]);
});

function readPicture(bytes) {
  const { width, height, data } = PNG.sync.read(bytes);
  return { size: [width, height], at: (x, y) => [...data.subarray(4 * (y * width + x)).subarray(0, 4)] };
}

test("a picture from above has north up, and shows tiles, colours and what lies under glass", async (t) => {
  const { desk, doc } = await startScene(t, ["l", 2, 0, 0, 1, 0, 0, 0, 2, 1, 0, 0, 3, 2, 2, 0]);
  await addAtlas(doc);
  const picture = readPicture(await desk.export("a", "a.png", "--view", "top"));
  assert.deepEqual(picture.size, [112, 112]);
  assert.deepEqual(
    [
      [0, 0],
      [2, 0],
      [0, 2],
      [2, 2],
    ].map(([x, z]) => picture.at(24 + 32 * x, 24 + 32 * z)),
    [
      [0, 255, 0, 255],
      [255, 0, 0, 255],
      [127, 0, 128, 255],
      [0, 0, 0, 0],
    ],
  );
});

test("an isometric picture shows three sides in their own light, and the nearer voxel", async (t) => {
  const { desk } = await startScene(t, defineBlock(3, { color: "#00ff00" }), ["l", 0, 0, 0, 3, 0, 2, 2, 2, 1, 0]);
  const bytes = await desk.export("a", "a.png");
  assert.ok((await desk.export("a", "b.png")).equals(bytes));
  const picture = readPicture(bytes);
  const [top, left, right] = [
    [104, 88],
    [88, 112],
    [120, 112],
  ].map(([x, y]) => picture.at(x, y));
  assert.ok(top[0] === 255 && top[0] > left[0] && left[0] > right[0] && right[0] > 0, `${top} ${left} ${right}`);
  assert.deepEqual([top[1], left[1], right[1], picture.at(60, 104)[3]], [0, 0, 0, 0]);
});

test("an atlas that is no good image gives way to colours, and that is said", async (t) => {
  const { desk, doc } = await startScene(t);
  await addAtlas(doc, image(500));
  const bytes = await desk.export("a", "a.png", "--view", "top");
  assert.deepEqual(
    [readPicture(bytes).at(24, 24), notesOf(bytes)],
    [[255, 0, 0, 255], { "atlases left out for their format or size": 1 }],
  );
  assert.equal((await readGlb(await desk.export("a", "a.glb"))).json.images, undefined);
});
