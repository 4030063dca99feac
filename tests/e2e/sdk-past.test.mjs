// The SDK's copy of an earlier revision.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "./sdk/support.mjs";
import { at, cube } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";

test("the past shows each moment, whichever it showed before", async (t) => {
  const client = await connect(t, await startDocument(t));
  const moments = [];
  for (const edit of [
    () => client.fill("ground", { ...cube(-40, 40), blockId: 1, shape: "ellipsoid" }),
    () => client.setVoxel("ground", { position: at(3, 3, 3), blockId: 2 }),
    () => client.setVoxel("ground", { position: at(500, 3, 3), blockId: 2 }),
    () => client.cloneLayer("ground", "twin"),
    () => client.translateLayer("twin", at(21, 5, 0)),
    () => client.rebaseLayer("twin", at(-7, 0, 2)),
    () => client.transformLayer("ground", { rotation: 1 }),
    () => client.transaction(() => [client.removeLayer("twin"), client.addLayer("twin"), client.addObjectLayer("o")]),
    () => client.defineBlock({ id: 2, color: "#ff0000" }),
  ]) moments.push({ revision: (await edit()).revision });
  await client.request("snapshot.create", { name: "end" });
  moments.push({ snapshot: "end" });

  const past = await client.past();
  for (const box of [cube(-20, 20), cube(0, 50)]) {
    for (const moment of [...moments, ...[...moments].reverse(), moments[5], moments[7], moments[4], moments[1]]) {
      await past.show(moment, box);
      assert.equal(past.digest(box), (await client.request("digest", { ...moment, ...box })).digest);
    }
  }

  await assert.rejects(past.show({ revision: 999 }, cube(0, 50)), { code: "not-found" });
  assert.equal(past.getVoxel(at(3, 3, 3)).blockId, 2);
  const mesher = past.mesher();
  mesher.dirty();
  await past.show(moments[0], cube(0, 50));
  assert.deepEqual(mesher.dirty().map(({ key }) => key), [[0, 0, 0]]);
  assert.throws(() => past.removeLayer("ground"), { code: "forbidden" });
});
