// Numbers and times as people read them.
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]] as const;

export const spellNumber = (number: number) => number.toLocaleString("en");

/** "1 edit", "2,048 edits". */
export const counted = (count: number, noun: string) => `${spellNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

/** "5 minutes ago" or "in 7 days". */
export function fromNow(time: number): string {
  const seconds = (time - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length * 0.99);
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / unit[1]), unit[0]);
}

export const spellTime = (time: number) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function spellBytes(bytes: number): string {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
