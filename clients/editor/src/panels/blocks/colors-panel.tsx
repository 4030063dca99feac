import type { TargetedPointerEvent } from "preact";
import { useMemo, useState } from "preact/hooks";
import { colorBlock, colorId, isColorBlock } from "../../session/colors.js";
import { useSession } from "../../session/session.js";
import { selectAll } from "../parts.js";
import { Grid } from "./grid.js";
import { type Hsv, hexToHsv, hsvToHex } from "./hsv.js";

const HUES = [2, 24, 46, 95, 145, 182, 215, 262, 322];
const TONES = [[0.35, 1], [0.68, 0.95], [0.75, 0.58]];
const PRESETS = [
  ...HUES.map((_, index) => ({ hue: 0, saturation: 0, value: 1 - index / HUES.length })),
  ...TONES.flatMap(([saturation, value]) => HUES.map((hue) => ({ hue, saturation, value }))),
].map((hsv) => colorId(hsvToHex(hsv)));

const KEY_STEPS: Record<string, number[] | undefined> = {
  ArrowLeft: [-0.04, 0], ArrowRight: [0.04, 0], ArrowUp: [0, 0.04], ArrowDown: [0, -0.04],
};

const clamp = (fraction: number) => Math.max(0, Math.min(fraction, 1));
const percent = (fraction: number) => `${Math.round(fraction * 100)}%`;

function ShadeSquare({ hsv, onChange }: { hsv: Hsv; onChange: (hsv: Hsv) => void }) {
  const { hue, saturation, value } = hsv;
  const follow = ({ currentTarget, pointerId, clientX, clientY, type }: TargetedPointerEvent<HTMLElement>) => {
    if (type === "pointerdown") currentTarget.setPointerCapture(pointerId);
    else if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, bottom, width, height } = currentTarget.getBoundingClientRect();
    onChange({ hue, saturation: clamp((clientX - left) / width), value: clamp((bottom - clientY) / height) });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = KEY_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    onChange({ hue, saturation: clamp(saturation + step[0]), value: clamp(value + step[1]) });
  };
  return (
    <div class="shade-square" role="slider" tabIndex={0} aria-label="Shade" aria-valuenow={Math.round(value * 100)}
      aria-valuetext={`${percent(saturation)} saturated, ${percent(value)} bright`}
      style={{ backgroundColor: `hsl(${hue} 100% 50%)` }} onPointerDown={follow} onPointerMove={follow}
      onKeyDown={onKeyDown}>
      <i style={{ left: percent(saturation), top: percent(1 - value), background: hsvToHex(hsv) }} />
    </div>
  );
}

export function ColorsPanel() {
  const session = useSession();
  const { id: activeId, color = "#ffffff" } = session.activeBlock.value;
  // Greys have no hue and black no saturation, so the picker remembers where it was put.
  const [picked, setPicked] = useState<Hsv>();
  const [typed, setTyped] = useState<string>();
  const hsv = picked && colorId(hsvToHex(picked)) === activeId ? picked : hexToHsv(color);
  const pick = (next: Hsv) => {
    setPicked(next);
    session.chooseBlock(colorId(hsvToHex(next)));
  };
  const type = (text: string) => {
    setTyped(text);
    const digits = /^#?([\da-f]{6})$/i.exec(text.trim())?.[1];
    if (digits) session.chooseBlock(colorId(`#${digits}`));
  };
  const blocks = session.blocks.value;
  const ids = useMemo(() => [...new Set([...PRESETS, ...blocks.filter(isColorBlock).map(({ id }) => id)])], [blocks]);
  const colorAt = (index: number) => colorBlock(ids[index])!.color!;
  return (
    <>
      <div class="color-picker">
        <ShadeSquare hsv={hsv} onChange={pick} />
        <input type="range" class="hue" aria-label="Hue" min={0} max={359} value={hsv.hue}
          onInput={({ currentTarget }) => pick({ ...hsv, hue: currentTarget.valueAsNumber })} />
        <input aria-label="Hex colour" spellcheck={false} value={typed ?? color.slice(0, 7)} onFocus={selectAll}
          onInput={({ currentTarget }) => type(currentTarget.value)} onBlur={() => setTyped(undefined)} />
      </div>
      <Grid label="Colours" side={29} count={ids.length} chosen={ids.indexOf(activeId)} nameAt={colorAt}
        onChoose={(index) => session.chooseBlock(ids[index])}
        cellAt={(index) => <i class="swatch" style={{ background: colorAt(index) }} />} />
    </>
  );
}
