// Who is in the document, from the messages `peers` and `presence`.
import type { Properties, Role } from "./model.js";

export interface Peer {
  /** The lasting number of a user and a client in this document. */
  peer: number;
  user: string;
  name: string;
  role: Role;
  /** What it has last given to `setPresence`. */
  presence: Properties | null;
}

export interface PeerChanges { joined: Peer[]; left: Peer[] }

export type PeerMessage =
  | { type: "peers"; all?: boolean; joined?: Omit<Peer, "presence">[]; left?: number[] }
  | { type: "presence"; states: [peer: number, state: Properties | null][] };

export class Peers {
  readonly byNumber = new Map<number, Peer>();

  update({ all, joined = [], left = [] }: Extract<PeerMessage, { type: "peers" }>): PeerChanges {
    const gone = (all ? [...this.byNumber.keys()] : left).flatMap((number) => this.byNumber.get(number) ?? []);
    for (const { peer } of gone) this.byNumber.delete(peer);
    const came = joined.map((fields) => ({ ...fields, presence: this.byNumber.get(fields.peer)?.presence ?? null }));
    for (const peer of came) this.byNumber.set(peer.peer, peer);
    return { joined: came, left: gone };
  }

  notePresence({ states }: Extract<PeerMessage, { type: "presence" }>): Peer[] {
    return states.flatMap(([number, presence]) => {
      const peer = this.byNumber.get(number);
      return peer ? Object.assign(peer, { presence }) : [];
    });
  }
}
