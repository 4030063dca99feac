import type { Box, Edits } from "voxsync";
import { newId } from "../../session/ids.js";
import { WORLD_LIMIT, pointOf } from "../../view/space.js";

/** A corner of the world, out of the way of protections and of peers' areas. */
const ASIDE = pointOf(() => -WORLD_LIMIT);

/** The command takes one layer, so these, from the bottom up, meet in one that lasts only for the transaction. */
export function captureBox(edits: Edits, layerIds: string[], box: Box, name: string): void {
  const targetLayerId = newId();
  void edits.transaction(() => {
    void edits.addLayer(targetLayerId);
    for (const id of layerIds) void edits.copy(id, { ...box, to: ASIDE, targetLayerId });
    void edits.captureTemplate(targetLayerId, { templateId: newId(), name });
    void edits.removeLayer(targetLayerId);
  });
}
