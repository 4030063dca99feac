import { Stamp } from "lucide-preact";
import type { Box, Template } from "voxsync";
import { type Session, useSession } from "../../session/session.js";
import { type Textures, drawBlock, penFor, project } from "../blocks/draw.js";
import { Picture } from "../blocks/picture.js";

const SIZE = 40;
/** More would hold up the page. */
const MOST_VOXELS = 20_000;

function drawTemplate(pen: CanvasRenderingContext2D, session: Session, id: string, bounds: Box, textures: Textures) {
  const { cells } = session.doc.read({ ...bounds, templateId: id });
  const voxels = Array.from({ length: cells.length / 5 }, (_, index) => {
    const [x, y, z, blockId] = cells.subarray(5 * index);
    return { blockId, depth: x + y + z, at: project([x, y, z]) };
  }).sort((a, b) => a.depth - b.depth);
  const spans = [0, 1].map((axis) => voxels.map(({ at }) => at[axis]))
    .map((all) => [Math.min(...all), Math.max(...all)]);
  const side = 1 + Math.max(...spans.map(([low, high]) => high - low));
  const [left, top] = spans.map(([low, high]) => (low + high + 1 - side) / 2);
  const sprites = new Map([...new Set(voxels.map(({ blockId }) => blockId))].map((blockId) => {
    const sprite = penFor(document.createElement("canvas"), Math.max(8, Math.ceil(pen.canvas.width / side)));
    drawBlock(sprite, session.blocksById.peek().get(blockId) ?? { id: blockId }, textures);
    return [blockId, sprite.canvas];
  }));
  pen.scale(1 / side, 1 / side);
  for (const { blockId, at: [x, y] } of voxels) pen.drawImage(sprites.get(blockId)!, x - left, y - top, 1, 1);
}

export function Thumbnail({ template }: { template: Template }) {
  const session = useSession();
  const { id, localBounds, voxelCount } = template;
  if (!localBounds || voxelCount > MOST_VOXELS) return <span class="no-thumbnail"><Stamp size={20} /></span>;
  return (
    <Picture size={SIZE} of={JSON.stringify([voxelCount, localBounds])}
      draw={(pen, textures) => drawTemplate(pen, session, id, localBounds, textures)} />
  );
}
