// Every command of docs/commands.md, drawn from a seed. Ids come from small sets, so they collide.
import { encodeChunk } from "./chunk.mjs";
import {
  addLayer, addObject, addObjectLayer, at, capture, cloneLayer, command, defineBlock, fill, objectCommand,
  removeLayer, replaceChunks, shiftLayer, times, updateLayer,
} from "./commands.mjs";

const REACH = 20;

class Draw {
  /** `outline` is a mirror's, so that most commands name something that is there. */
  constructor(random, outline) {
    this.random = random;
    this.outline = outline;
  }

  number(from, to) {
    return this.random.between(from, to);
  }

  flag() {
    return this.number(0, 2) === 1;
  }

  /** Some of the fields. */
  some(fields) {
    return Object.fromEntries(Object.entries(fields).filter(() => this.flag()));
  }

  name(prefix) {
    return `${prefix}${this.number(0, 5)}`;
  }

  known(list, field = "id") {
    return this.random.pick(this.outline[list])?.[field] ?? "missing";
  }

  layer() {
    return this.known("layers");
  }

  point() {
    return this.random.point(-REACH, REACH);
  }

  /** One in four has more cells than effects may list. */
  box() {
    const [least, most] = this.number(0, 4) === 0 ? [16, 22] : [1, 12];
    const min = this.random.point(-REACH, 4);
    return { min, max: at(...Object.values(min).map((from) => from + this.number(least, most))) };
  }

  transform() {
    return this.some({ transform: this.number(0, 32) });
  }

  turn() {
    return this.some({ rotation: this.number(0, 4), flipX: this.flag(), flipY: this.flag(), flipZ: this.flag() });
  }

  rank() {
    return this.random.pick(["1", "A", "Az", "z"]);
  }

  properties() {
    return this.some({ a: this.number(0, 3), b: [0.5, "é"] });
  }

  options() {
    const compositing = this.random.pick(["composite", "replace"]);
    return this.some({ visible: this.flag(), compositing, properties: this.properties() });
  }

  voxel() {
    return { position: this.random.point(-2, 2), blockId: this.number(1, 5), ...this.turn(), merge: this.flag() };
  }

  chunk() {
    const cell = () => ({
      voxel: this.number(1, 5) * 256,
      partner: this.random.pick([0, 0, 9 * 256]),
      ...this.some({ data: this.name("chest") }),
    });
    const cells = new Map(times(this.number(1, 30), () => [this.number(0, 4096), cell()]));
    const bytes = encodeChunk({ cells, ...this.some({ attachment: this.name("biome") }) });
    return [...times(3, () => this.number(-1, 1)), this.number(0, 4) === 0 ? null : bytes];
  }

  object() {
    const layer = this.random.pick(this.outline.objectLayers);
    return { layerName: layer?.name ?? "missing", objectId: this.random.pick(layer?.objects ?? [])?.id ?? "missing" };
  }
}

const LAYERS = [
  (draw) => addLayer(draw.name("layer"), { name: "Twin", options: draw.options() }),
  (draw) => addLayer(draw.name("layer"), { rank: draw.rank() }),
  (draw) => removeLayer(draw.layer()),
  (draw) => updateLayer(draw.layer(), { ...draw.options(), ...draw.some({ name: "Twin" }) }),
  (draw) => command("layer-moved", draw.layer(), { rank: draw.rank() }),
  (draw) => cloneLayer(draw.layer(), draw.name("layer"), draw.some({ rank: draw.rank(), options: draw.options() })),
  (draw) => shiftLayer(draw.layer(), draw.random.point(-3, 4)),
  (draw) => command("position-rebased", draw.layer(), { position: draw.point() }),
  (draw) => command("layer-transformed", draw.layer(), draw.turn()),
  (draw) => command("merged", draw.layer(), { targetLayerId: draw.layer() }),
];

const VOXELS = [
  (draw) => command("voxel-set", draw.layer(), draw.voxel()),
  (draw) => command("voxel-removed", draw.layer(), { position: draw.voxel().position }),
  (draw) => command("voxels-set", draw.layer(), { entries: times(30, () => draw.voxel()) }),
  (draw) => command("voxels-removed", draw.layer(), { entries: times(9, () => ({ position: draw.voxel().position })) }),
  (draw) => command("voxels-patched", draw.layer(), {
    cells: draw.random.scatter("", 5, REACH).slice(1), partners: [draw.number(0, 5), 7, 0],
  }),
  (draw) => fill(draw.layer(), draw.box(), draw.number(0, 5), draw.transform()),
  (draw) => fill(draw.layer(), draw.box(), draw.number(0, 5), {
    shape: draw.random.pick(["box", "ellipsoid", "cylinder"]),
    ...draw.some({ hollow: true, only: [draw.number(0, 2), draw.number(0, 5)] }),
  }),
  (draw) => command("box-copied", draw.layer(), {
    ...draw.box(), to: draw.point(), ...draw.transform(), ...draw.some({ targetLayerId: draw.layer(), move: true }),
  }),
  (draw) => replaceChunks(draw.layer(), times(draw.number(1, 3), () => draw.chunk())),
];

const TEMPLATES = [
  (draw) => ({
    action: "template-defined",
    template: {
      id: draw.name("template"),
      chunkSize: 4,
      palette: [{ block: draw.number(1, 5), transform: 0 }, { block: 6, transform: draw.number(0, 32) }],
      chunks: [{ at: times(3, () => draw.number(-1, 2)), runs: [10, 1, 30, 0, 24, 2] }],
      ...draw.some({ name: "Stamp", pivot: draw.random.point(0, 3), properties: draw.properties() }),
    },
  }),
  (draw) => ({
    action: "template-updated",
    templateId: draw.known("templates"),
    patch: draw.some({ name: draw.name("Stamp"), pivot: draw.random.point(0, 3), properties: draw.properties() }),
  }),
  (draw) => ({ action: "template-removed", templateId: draw.known("templates") }),
  (draw) => capture(draw.layer(), draw.name("template"), draw.flag() ? draw.box() : {}),
  (draw) => command("template-placed", draw.layer(), {
    templateId: draw.known("templates"), position: draw.point(), ...draw.transform(), overwrite: draw.flag(),
  }),
];

const onObject = (action, more) => (draw) => {
  const { layerName, objectId } = draw.object();
  return objectCommand(action, layerName, { objectId, ...more?.(draw, layerName) });
};

const OBJECTS = [
  ...times(2, () => (draw) => addObjectLayer(draw.name("Things"))),
  (draw) => objectCommand("object-layer-updated", draw.object().layerName, { patch: { visible: draw.flag() } }),
  (draw) => objectCommand("object-layer-removed", draw.object().layerName),
  ...times(4, () => (draw) => addObject(draw.object().layerName, draw.name("object"), draw.some({ x: 0.5, own: [1] }))),
  onObject("object-updated", (draw) => ({ patch: draw.some({ y: draw.number(0, 9) / 4, type: draw.name("type") }) })),
  onObject("object-moved", (draw, fromLayerName) => ({ fromLayerName, toLayerName: draw.object().layerName })),
  onObject("object-removed"),
];

const ENTRIES = [
  ...times(2, () => (draw) => defineBlock(draw.number(1, 9), draw.some({ shapeId: "ramp", collidable: false }))),
  (draw) => ({ action: "block-moved", blockId: draw.known("blocks"), toIndex: draw.number(0, 9) }),
  (draw) => ({ action: "block-removed", blockId: draw.known("blocks") }),
  (draw) => ({
    action: "blockset-added",
    blockset: { id: draw.name("set"), src: "tiles.png", ...draw.some({ slot: draw.number(0, 4) }) },
  }),
  (draw) => ({ action: "blockset-removed", blocksetId: draw.known("blocksets") }),
  ...["material", "blend"].flatMap((kind) => [
    (draw) => ({ action: `${kind}-group-defined`, group: { id: draw.name("group"), ...draw.properties() } }),
    (draw) => ({ action: `${kind}-group-removed`, groupId: draw.known(`${kind}Groups`) }),
  ]),
];

/** A command that most likely applies to the document of `mirror`. */
export function anyCommand(random, mirror) {
  const kind = random.pick([LAYERS, LAYERS, VOXELS, VOXELS, TEMPLATES, OBJECTS, ENTRIES]);
  return random.pick(kind)(new Draw(random, mirror.document.outline));
}
