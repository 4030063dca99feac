// The tokens that this browser holds. Its tabs share them.
import { signal } from "@preact/signals";
import type { Role } from "voxsync";
import { withStorage } from "../session/storage.js";

const STORAGE_NAME = "voxsync.keys";
const RANKS: Role[] = ["viewer", "editor", "admin"];

interface Stored {
  token: string;
  /** Where it came from, so that the same link gives the same person again. */
  invite?: { code: string; doc: string };
  /** What the server said when it last refused it. */
  refusal?: string;
}

/** The claims are unverified. They only pick a token and describe it. */
export interface Key extends Stored { user: string; name: string; role: Role; docs: string; expires: number }

export function readKey({ token, invite, refusal }: Stored): Key | undefined {
  if (!/^[\w-]+\.[\w-]+\.[\w-]+$/.test(token)) return undefined;
  try {
    const payload = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    const text = new TextDecoder().decode(Uint8Array.from(payload, (letter) => letter.charCodeAt(0)));
    const { sub, name, role, doc, exp } = JSON.parse(text) as Record<string, unknown>;
    const known = RANKS.find((rank) => rank === role);
    if (typeof sub !== "string" || typeof doc !== "string" || typeof exp !== "number" || !known) return undefined;
    const shown = typeof name === "string" && name ? name : sub;
    return { token, invite, refusal, user: sub, name: shown, role: known, docs: doc, expires: exp * 1000 };
  } catch {
    return undefined;
  }
}

function load(): Key[] {
  try {
    return (JSON.parse(localStorage.getItem(STORAGE_NAME) ?? "[]") as Stored[]).flatMap((one) => readKey(one) ?? []);
  } catch {
    return [];
  }
}

/** The newest first. */
export const keys = signal(load());

addEventListener("storage", ({ key }) => {
  if (key === STORAGE_NAME || key === null) keys.value = load();
});

function store(held: Key[]): void {
  keys.value = held;
  const stored = held.map(({ token, invite, refusal }) => ({ token, invite, refusal }));
  // A browser that keeps nothing stays signed in until the page is closed.
  withStorage(() => localStorage.setItem(STORAGE_NAME, JSON.stringify(stored)));
}

/** It takes the place of those for the same documents that have stopped working. */
export function hold(key: Key): void {
  const stays = (other: Key) => other.token !== key.token && !(other.refusal && other.docs === key.docs);
  store([key, ...keys.peek().filter(stays)]);
}

export const release = (...gone: Key[]) =>
  store(keys.peek().filter((key) => !gone.some(({ token }) => token === key.token)));

export function noteRefusal(token: string, refusal: string | undefined): void {
  const isNews = (key: Key) => key.token === token && key.refusal !== refusal;
  if (keys.peek().some(isNews)) store(keys.peek().map((key) => (isNews(key) ? { ...key, refusal } : key)));
}

/** As the server's fnmatch, without its escapes and character classes. */
function covers({ docs }: Key, name: string): boolean {
  const pattern = docs.replace(/\[!?[^\]]+\]|\W/g, (part) =>
    (part.length > 1 ? part.replace("[!", "[^") : { "*": ".*", "?": "." }[part] ?? `\\${part}`));
  try {
    return new RegExp(`^${pattern}$`).test(name);
  } catch {
    return false;
  }
}

/** The one that allows the most in a document, and of those the newest. A dead one is the last resort. */
export function keyFor(name: string): Key | undefined {
  const worth = ({ role, refusal, expires }: Key) =>
    RANKS.indexOf(role) + (refusal || expires < Date.now() ? 0 : RANKS.length);
  return keys.value.filter((key) => covers(key, name)).sort((a, b) => worth(b) - worth(a))[0];
}
