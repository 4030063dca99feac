// A client that reconnects and resends as docs/protocol.md says, with submits that show afterwards
// whether each was applied exactly once.
import assert from "node:assert/strict";
import { assertCells } from "./cells.mjs";
import { addLayer, removeLayer, tally, times } from "./commands.mjs";
import { SPELLINGS } from "./spellings.mjs";

/** Some submits are meant to fail, as their outcome must last too. */
const isDoomed = (seq) => seq % 7 === 0;

export class TallyWriter {
  /** Its latest connection. */
  peer;
  #written = 0;
  #rejected = new Set();

  static async create(doc, number) {
    const writer = new TallyWriter(doc, number);
    await doc.submit(addLayer(writer.id));
    return writer;
  }

  constructor(doc, number) {
    this.doc = doc;
    this.number = number;
    /** Its clientId, and the id of its layer. */
    this.id = `writer${number}`;
  }

  /** Connects or resumes, and resends what is not settled. */
  async connect() {
    const old = this.peer;
    const hello = { clientId: this.id, spelling: SPELLINGS[this.number % 2] };
    // The new connection goes on with the mirror, so the old one must not touch it any more.
    old?.socket.removeAllListeners("message");
    this.#noteRejections(old?.all("rejected") ?? []);
    this.peer = await (old ? this.doc.resume(old, hello) : this.doc.join(hello));
    const { seq, rejected } = this.peer.welcome;
    assert.ok(seq >= (old?.settled ?? 0), "a settled submit stays settled");
    if (old) assert.deepEqual(this.peer.all("state"), [], "the revision that a peer saw stays on the history");
    this.#noteRejections(rejected);
    this.write(0);
  }

  write(count) {
    this.#written += count;
    while (this.peer.seq < this.#written) this.peer.post(this.#commandsOf(this.peer.seq + 1));
  }

  /** Settles all that was written, checks its traces, and gives the number of revisions that it made. */
  async assertAppliedOnce() {
    await this.connect();
    await this.peer.settle();
    this.#noteRejections(this.peer.all("rejected"));
    const seqs = times(this.#written, (index) => index + 1);
    assert.deepEqual([...this.#rejected].sort((a, b) => a - b), seqs.filter(isDoomed));
    const applied = seqs.filter((seq) => !isDoomed(seq));
    const cells = applied.map((seq, index) => [`${applied.length - index},${this.number},0`, `${seq}/0`]);
    assertCells(await this.doc.cells({ layerId: this.id }), new Map(cells));
    return applied.length;
  }

  /** Each submit drops a voxel with its seq and moves the layer on, which leaves the seqs in a row. */
  #commandsOf(seq) {
    return [[this.id, 0, this.number, 0, seq, 0], tally(this.id), ...(isDoomed(seq) ? [removeLayer("moon")] : [])];
  }

  #noteRejections(rejections) {
    for (const { seq } of rejections) this.#rejected.add(seq);
  }
}
