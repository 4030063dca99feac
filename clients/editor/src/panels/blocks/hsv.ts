import { channelsOf, hexOf } from "../../session/colors.js";

/** A hue in degrees, and the others from 0 to 1. */
export interface Hsv { hue: number; saturation: number; value: number }

export function hsvToHex({ hue, saturation, value }: Hsv): string {
  return hexOf([5, 3, 1].map((offset) => {
    const sector = (offset + hue / 60) % 6;
    return 255 * value * (1 - saturation * Math.max(0, Math.min(sector, 4 - sector, 1)));
  }));
}

export function hexToHsv(hex: string): Hsv {
  const [red, green, blue] = channelsOf(hex);
  const most = Math.max(red, green, blue);
  const range = most - Math.min(red, green, blue);
  const [start, lean] = most === red ? [6, green - blue] : most === green ? [2, blue - red] : [4, red - green];
  return { hue: range && ((start + lean / range) * 60) % 360, saturation: most && range / most, value: most / 255 };
}
