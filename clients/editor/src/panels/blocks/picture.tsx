import { useLayoutEffect, useRef } from "preact/hooks";
import type { Block } from "voxsync";
import { useSession } from "../../session/session.js";
import { type Textures, drawBlock, penFor } from "./draw.js";

/** Twice the screen's, which smooths the edges. */
const pixelsFor = (size: number) => Math.round(size * Math.max(2, devicePixelRatio));

/** With its state, since that is all that tells many Minecraft blocks apart. */
export function nameOf({ id, name, state }: Block): string {
  const traits = Object.entries(state ?? {}).map(([key, value]) => `${key}=${value}`).join(", ");
  return `${name?.replace(/^minecraft:/, "") ?? `Block ${id}`}${traits && ` (${traits})`}`;
}

interface PictureProps {
  size: number;
  /** It is drawn anew when this or a texture changes. */
  of: unknown;
  draw: (pen: CanvasRenderingContext2D, textures: Textures) => void;
}

export function Picture({ size, of, draw }: PictureProps) {
  const session = useSession();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [blocksets, atlases] = [session.blocksets.value, session.atlases.value];
  useLayoutEffect(() => {
    draw(penFor(canvas.current!, pixelsFor(size)), { blocksets, atlases });
  }, [of, blocksets, atlases]);
  return <canvas ref={canvas} class="picture" style={{ width: `${size}px`, height: `${size}px` }} />;
}

export function BlockPicture({ block, size }: { block: Block; size: number }) {
  return <Picture size={size} of={block} draw={(pen, textures) => drawBlock(pen, block, textures)} />;
}
