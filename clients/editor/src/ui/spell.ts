// Numbers and times as people read them.
import { counted } from "./words.js";

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]] as const;

const relative = new Intl.RelativeTimeFormat("en");
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const spellNumber = (number: number) => number.toLocaleString("en");

/** "5 minutes ago" or "in 7 days". */
export function fromNow(time: number): string {
  const seconds = (time - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length * 0.99);
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return relative.format(Math.round(seconds / unit[1]), unit[0]);
}

/** A token may claim a time that no Date holds. */
export const spellTime = (time: number) => (Math.abs(time) < 8e15 ? absolute.format(time) : "never");

export function spellBytes(bytes: number): string {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
