// Shows a document with an atlas of its own. A click adds a brick, and with Shift removes a voxel.
//
// Set SERVER, serve clients/examples/ with any web server, and open three/#document=NAME&token=TOKEN.
import * as THREE from "three";

const SERVER = "http://127.0.0.1:7464";
const [GRASS, BRICK] = [1, 2];

const { connect } = await import(`${SERVER}/sdk/voxsync.js`);
const settings = new URLSearchParams(location.hash.slice(1));
const output = document.querySelector("output");
const doc = await connect({ url: SERVER, document: settings.get("document"), token: settings.get("token") })
  .catch((error) => {
    output.textContent = error.message;
    throw error;
  });

/** Three tiles of 16 texels: grass, dirt and brick. */
function paintAtlas() {
  const pen = new OffscreenCanvas(48, 16).getContext("2d");
  for (let x = 0; x < 48; x++) {
    for (let y = 0; y < 16; y++) {
      const isMortar = x >= 32 && (y % 4 === 3 || (x + (y & 4)) % 8 === 0);
      const hue = [105, 30, 5][x >> 4];
      pen.fillStyle = isMortar ? "#ddd" : `hsl(${hue} 55% ${36 + ((x * x * 7 + y * y * 13 + x * y) % 11)}%)`;
      pen.fillRect(x, y, 1, 1);
    }
  }
  return pen.canvas.convertToBlob();
}

if (doc.info().blocksets.length === 0) {
  const { hash } = await doc.uploadAsset(await paintAtlas());
  await doc.transaction(() => {
    doc.addBlockset({ id: "atlas", asset: hash, tileSize: 16, cols: 3, rows: 1 });
    doc.defineBlock({ id: GRASS, name: "grass", defaultTexture: [1, 0], faceTextures: { top: [0, 0] } });
    doc.defineBlock({ id: BRICK, name: "brick", defaultTexture: [2, 0] });
    doc.addLayer("island");
    doc.fill("island", { min: { x: -8, y: -2, z: -8 }, max: { x: 8, y: 0, z: 8 }, blockId: GRASS, shape: "cylinder" });
    doc.fill("island", { min: { x: -4, y: 0, z: -4 }, max: { x: 0, y: 4, z: 0 }, blockId: BRICK });
  });
}

const [{ asset, cols, rows }] = doc.info().blocksets;
const map = new THREE.CanvasTexture(await createImageBitmap(await doc.fetchAsset(asset)));
map.colorSpace = THREE.SRGBColorSpace;
map.magFilter = map.minFilter = THREE.NearestFilter;
const material = new THREE.MeshLambertMaterial({ map });

const renderer = new THREE.WebGLRenderer({ canvas: document.querySelector("canvas") });
const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight);
const scene = new THREE.Scene().add(new THREE.HemisphereLight("white", "#543", 3));
renderer.setSize(innerWidth, innerHeight);
renderer.setClearColor("skyblue");
camera.position.set(14, 12, 18);
camera.lookAt(0, 0, 0);

function geometryOf({ indices, positions, normals, uvs, tiles }) {
  // A hair inside its tile, so that the next one does not bleed in.
  const atlasUvs = uvs.map((uv, i) => (tiles[i] + 0.002 + 0.996 * uv) / (i % 2 ? rows : cols));
  return new THREE.BufferGeometry()
    .setIndex(new THREE.BufferAttribute(indices, 1))
    .setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(normals, 3, true))
    .setAttribute("uv", new THREE.BufferAttribute(atlasUvs, 2));
}

const mesher = doc.mesher();
const shown = new Map();

function draw() {
  for (const chunk of mesher.dirty()) {
    shown.get(chunk.id)?.object.removeFromParent().geometry.dispose();
    shown.delete(chunk.id);
    const mesh = mesher.mesh(chunk);
    if (mesh) shown.set(chunk.id, { ...chunk, object: new THREE.Mesh(geometryOf(mesh), material) });
  }
  // A layer that has moved keeps its meshes.
  const positions = new Map(doc.layers().map(({ handle, position }) => [handle, position]));
  for (const { handle, key, object } of shown.values()) {
    object.position.fromArray(key).multiplyScalar(16).add(positions.get(handle));
    scene.add(object);
  }
  renderer.render(scene, camera);
}

function showStatus({ state, openEdits }) {
  output.textContent = `${state}, ${doc.count().total} voxels, ${openEdits} open edits`;
}

function update() {
  draw();
  showStatus(doc.status);
}

doc.on("changes", update);
doc.on("status", showStatus);
doc.on("rejected", ({ error }) => alert(error.message));
update();

renderer.domElement.onclick = ({ offsetX, offsetY, shiftKey }) => {
  const pointer = new THREE.Vector3((2 * offsetX) / innerWidth - 1, 1 - (2 * offsetY) / innerHeight, 0);
  const direction = pointer.unproject(camera).sub(camera.position);
  const hit = doc.raycast({ origin: camera.position, direction, maxDistance: 100 });
  if (!hit) return;
  if (shiftKey) doc.removeVoxel(hit.layerId, { position: hit.position });
  else doc.setVoxel(hit.layerId, { position: new THREE.Vector3().copy(hit.position).add(hit.normal), blockId: BRICK });
};
