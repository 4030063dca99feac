/** Moves the focus among the elements that match `selector`. `steps` says how far each key goes. */
export function moveFocus(event: KeyboardEvent, selector: string, steps: Record<string, number>) {
  const step = steps[event.key];
  if (!step) return undefined;
  event.preventDefault();
  const items = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>(selector)];
  const next = items.at((items.indexOf(document.activeElement as HTMLElement) + step) % items.length);
  next?.focus();
  return next;
}
