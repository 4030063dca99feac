// From a token or an invite to a key that this browser holds.
import { messageOf } from "../ui/index.js";
import { allowRefusal, ask, isRefusal, list } from "./api.js";
import { type Key, hold, keys, readKey } from "./keys.js";

const DAY_MS = 24 * 3600 * 1000;

const WORDS = {
  invite: {
    expired: "This invite has expired. Ask for a new link.",
    revoked: "This invite has been revoked. Ask for a new link.",
    wrong: "This server knows no such invite. Check that you have the whole link.",
  },
  token: {
    expired: "This access has expired. Ask for a new link or token.",
    revoked: "An admin has revoked this access.",
    wrong: "This is not a token of this server. Check that you have all of it.",
  },
};

/** The server's reason for refusing a token or an invite, with what to do about it. */
export function explainRefusal(what: keyof typeof WORDS, refusal: string): string {
  const { expired, revoked, wrong } = WORDS[what];
  if (refusal.includes("expired")) return expired;
  if (refusal.includes("revoked")) return revoked;
  return /no such|JWT/.test(refusal) ? wrong : `The server refuses it: ${refusal}.`;
}

const explained = (what: keyof typeof WORDS) => (error: unknown): never => {
  throw new Error(isRefusal(error) ? explainRefusal(what, error.message) : messageOf(error));
};

/** So that a dead one is never chosen over the one that comes next. */
export const checkKeys = () => Promise.all(keys.peek().map(({ token }) => list(token).catch(allowRefusal)));

export async function signIn(token: string): Promise<void> {
  const key = readKey({ token });
  if (!key) throw new Error(WORDS.token.wrong);
  await Promise.all([list(token).catch(explained("token")), checkKeys()]);
  hold(key);
}

/** The document of an invite that this browser has accepted, while that access lasts. */
export async function recall(code: string): Promise<string | undefined> {
  await checkKeys();
  return keys.peek().find(({ invite, refusal }) => invite?.code === code && !refusal)?.invite?.doc;
}

const isSamePerson = (held: Key, { name, role, docs }: Key) => held.name === name && held.role === role
  && held.docs === docs && !held.refusal && held.expires > Date.now() + DAY_MS;

/**
 * Gives the invite's document. With `keepsIdentity`, a key for the same name and rights stays in use: each
 * `./dev serve` prints a new link, and its owner is still the same person.
 */
export async function redeem(code: string, name: string, keepsIdentity: boolean): Promise<string> {
  const body = JSON.stringify({ code, name });
  const { token, doc } = await ask<{ token: string; doc: string }>("invites", { method: "POST", body })
    .catch(explained("invite"));
  const key = readKey({ token, invite: { code, doc } })!;
  const known = keepsIdentity && keys.peek().find((held) => isSamePerson(held, key));
  hold(known ? { ...known, invite: key.invite } : key);
  return doc;
}
