// Users who make a long history, one voxel a revision. Each fills part of a site and moves on to
// another, far away. No cell is written twice, so any answer about the past can be checked.
import { encode } from "@msgpack/msgpack";
import { mintToken } from "./daemon.mjs";

export const BUILDERS = 8;
export const EDITS_PER_SITE = 2048;

const SITE = { side: 32, height: 8 };
const SITES_PER_ROW = 128;
const BLOCK_KINDS = 16;
const LAYER_HANDLE = 1;

export const builderName = (builder) => `builder-${builder}`;

/** Shuffles the numbers below 2 ** bits. Plain strides would compress better than people's edits do. */
function shuffle(number, bits, salt) {
  const mask = (1 << bits) - 1;
  let mixed = number;
  for (let round = 0; round < 3; round++) {
    mixed = Math.imul(mixed + salt, 0x9e3779b1) & mask;
    mixed ^= mixed >> (bits >> 1);
  }
  return mixed;
}

/** The cell and block of a builder's edit at one of its sites. Steps from EDITS_PER_SITE on are never made. */
export function editAt(builder, site, step) {
  const plot = shuffle(site * BUILDERS + builder, 2 * Math.log2(SITES_PER_ROW), 1);
  const cell = shuffle(step, Math.log2(SITE.side ** 2 * SITE.height), plot);
  return {
    x: (plot % SITES_PER_ROW) * SITE.side + (cell % SITE.side),
    y: Math.floor(cell / SITE.side ** 2),
    z: Math.floor(plot / SITES_PER_ROW) * SITE.side + (Math.floor(cell / SITE.side) % SITE.side),
    blockId: 1 + (shuffle(step, 16, plot) % BLOCK_KINDS),
  };
}

// Numbers that take a fixed width, so that a frame can be filled in without encoding it anew.
const WIDE = 0xffffffff;
const SUBMIT = { type: "submit", seq: WIDE, commands: [[LAYER_HANDLE, WIDE, WIDE, WIDE, WIDE, 0]] };
const SUBMIT_BYTES = Buffer.from(encode(SUBMIT));
const UINT_32 = 0xce;
const [SEQ, X, Y, Z, BLOCK] = [...SUBMIT_BYTES.keys()].filter((at) => SUBMIT_BYTES[at - 1] === UINT_32);

/** Connects a builder. `build(count)` makes its next edits, `burst` at a time; `count` is a multiple of that. */
export async function joinBuilder(daemon, folder, name, builder, burst) {
  const doc = daemon.document(name, await mintToken(folder, builderName(builder)));
  const peer = await doc.join({ clientId: "builder", area: "none" });
  const bytes = encode(Array(burst).fill(SUBMIT));
  const frame = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let sent = 0;
  const sendBurst = () => {
    for (let at = bytes.length - burst * SUBMIT_BYTES.length; at < bytes.length; at += SUBMIT_BYTES.length) {
      const { x, y, z, blockId } = editAt(builder, Math.floor(sent / EDITS_PER_SITE), sent % EDITS_PER_SITE);
      frame.setUint32(at + SEQ, ++sent);
      frame.setUint32(at + X, x);
      frame.setUint32(at + Y, y);
      frame.setUint32(at + Z, z);
      frame.setUint32(at + BLOCK, blockId);
    }
    peer.send(bytes);
    return peer.next(({ type, seq }) => type === "ack" && seq === sent);
  };
  const build = async (count) => {
    for (const until = sent + count; sent < until; ) await sendBurst();
  };
  return { build, close: peer.close };
}
