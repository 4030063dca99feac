// Seeded edits. VOXSYNC_SEED picks other ones.
import {
  MAX_BLOCK_ID, addLayer, at, command, fill, removeLayer, setVoxel, shiftLayer, times, updateLayer,
} from "./commands.mjs";

const SEED = Number(process.env.VOXSYNC_SEED ?? 1);

export class Random {
  #state;

  /** Each `stream` gives other numbers. */
  constructor(stream = 0) {
    this.#state = Math.imul(SEED * 1000 + stream, 0x9e3779b1) || 1;
  }

  /** An integer in [from, to), by xorshift. */
  between(from, to) {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return from + Math.floor(((this.#state >>> 0) / 2 ** 32) * (to - from));
  }

  pick(choices) {
    return choices[this.between(0, choices.length)];
  }

  point(from, to) {
    return at(...times(3, () => this.between(from, to)));
  }

  /** Up to `count` voxels in a cube about the origin, in the shorthand. They compress badly. */
  scatter(layerId, count, reach) {
    const cells = [layerId];
    for (let made = 0; made < count; made++) {
      const { x, y, z } = this.point(-reach, reach);
      cells.push(x, y, z, this.between(1, MAX_BLOCK_ID), this.between(0, 32));
    }
    return cells;
  }

  /**
   * Any command, within `reach` of the origin, where chunks and regions meet. One for the layers
   * "a" and "b" is rejected at times, as those come and go.
   */
  command(reach = 6) {
    const layerId = this.pick(["ground", "ground", "a", "b"]);
    const passing = this.pick(["a", "b"]);
    const block = (least) => this.between(least, 5);
    const position = () => this.point(-reach, reach);
    const voxel = () => ({ rotation: this.between(0, 4), merge: this.pick([false, true]) });
    const bounds = (min) => ({ min, max: at(...Object.values(min).map((from) => from + this.between(1, 9))) });
    return this.pick([
      () => this.pick([removeLayer(passing), ...times(3, () => addLayer(passing, { name: "Twin" }))]),
      () => updateLayer(layerId, { visible: this.pick([true, true, false]), properties: { n: block(0) } }),
      () => command("layer-moved", layerId, { rank: this.pick(["1", "A", "Az", "z"]) }),
      () => shiftLayer(layerId, this.point(-2, 3)),
      () => setVoxel(layerId, position(), block(1), voxel()),
      () => command("voxel-removed", layerId, { position: position() }),
      () => command("voxels-set", layerId, {
        entries: times(20, () => ({ position: position(), blockId: block(1), ...voxel() })),
      }),
      () => command("voxels-removed", layerId, { entries: times(20, () => ({ position: position() })) }),
      () => this.scatter(layerId, 10, reach),
      () => fill(layerId, bounds(position()), block(0), { transform: 0 }),
      () => fill(layerId, bounds(position()), block(0), { only: [block(0), block(0)] }),
    ])();
  }

  /** The commands of one submit. */
  commands(reach) {
    return times(this.between(1, 4), () => this.command(reach));
  }
}
