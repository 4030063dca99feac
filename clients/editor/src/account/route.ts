// The address bar. Only its fragment is used, which a browser sends to nobody.
import { signal } from "@preact/signals";
import { withStorage } from "../session/storage.js";

/** An invite outlasts a reload of the page that asks for a name, though the address no longer has it. */
const ARRIVAL_NAME = "voxsync.arrival";

export const DOCUMENT_NAME = /^[\w-][\w.-]{0,63}$/;

/** What a link has brought: `#invite=CODE[&name=NAME]` or `#token=TOKEN[&doc=NAME]`. */
export interface Arrival { invite?: string; name?: string; token?: string; doc?: string }

/** The open document, or undefined on the documents page. */
export const openName = signal<string | undefined>(undefined);
export const arrival = signal<Arrival | undefined>(undefined);

export const linkTo = (name?: string) => (name ? `#/doc/${name}` : "#/");

export function readArrival(fragment: string): Arrival | undefined {
  const fields: Arrival = Object.fromEntries(new URLSearchParams(fragment));
  return fields.invite === undefined && fields.token === undefined ? undefined : fields;
}

/** Ends the arrival, and shows a document or the list in its place. */
export function settleAt(name?: string): void {
  history.replaceState(null, "", linkTo(name));
  follow();
}

function follow(): void {
  const fragment = location.hash.slice(1);
  if (readArrival(fragment)) {
    history.replaceState(null, "", location.pathname);
    withStorage(() => sessionStorage.setItem(ARRIVAL_NAME, fragment));
  } else if (fragment) {
    withStorage(() => sessionStorage.removeItem(ARRIVAL_NAME));
  }
  const name = /^\/doc\/(.*)/.exec(fragment)?.[1];
  arrival.value = readArrival(fragment || (withStorage(() => sessionStorage.getItem(ARRIVAL_NAME)) ?? ""));
  openName.value = name && DOCUMENT_NAME.test(name) ? name : undefined;
}

addEventListener("hashchange", follow);
follow();
