// Builds a tower in a layer of its own, and moves it.
//
//   VOXSYNC_TOKEN=… node tower.mjs DOCUMENT
import { connect } from "voxsync";

const doc = await connect({
  url: process.env.VOXSYNC_URL ?? "http://127.0.0.1:7464",
  document: process.argv[2],
  token: process.env.VOXSYNC_TOKEN,
});
const layerId = `tower ${doc.identity.peer}`;

await doc.transaction(() => {
  doc.addLayer(layerId);
  doc.fill(layerId, { min: { x: 0, y: 0, z: 0 }, max: { x: 7, y: 12, z: 7 }, blockId: 4, shape: "cylinder" });
  doc.setVoxel(layerId, { position: { x: 3, y: 12, z: 3 }, blockId: 14 });
});

// An edit shows at once. Its promise resolves when the server has it on disk.
const moving = doc.translateLayer(layerId, { x: 20, y: 0, z: 0 });
console.log("its centre is at", doc.worldCenter(layerId));
console.log("as of revision", (await moving).revision);

await doc.close();
