/** "#rrggbb", light enough for dark text. It follows from the user alone, so all see the same, in the history too. */
export function colorOf(user: string): string {
  const hash = [...user].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0)!, 2654435761), 2166136261) >>> 0;
  const hue = 6 * hash / 2 ** 32;
  const palest = [100, 130, 160][hash % 3];
  const channels = [5, 3, 1].map((turn) => {
    const sextant = (turn + hue) % 6;
    return Math.round(250 - (250 - palest) * Math.max(0, Math.min(sextant, 4 - sextant, 1)));
  });
  return `#${channels.map((channel) => channel.toString(16)).join("")}`;
}
