/** Light enough for dark text, and clear against grass and sky. */
const COLORS = [
  "#ff8a80", "#ffb066", "#f5d65b", "#b4e05c", "#5fdcb0", "#5cd3ea", "#8fb4ff", "#c3a1ff", "#f59ae6", "#ff9fba",
];

/** "#rrggbb". It follows from the user alone, so all see the same, in the history too. */
export function colorOf(user: string): string {
  const hash = [...user].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0)!, 16777619), 2166136261);
  return COLORS[(hash >>> 8) % COLORS.length];
}
