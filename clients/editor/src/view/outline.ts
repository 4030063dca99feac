// A box with lines of a fixed width on screen, which show faintly through what hides them.
import { BoxGeometry, type ColorRepresentation, EdgesGeometry, Group, Mesh, MeshBasicMaterial } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { Box } from "voxsync";
import { centreOf, sizeOf } from "./space.js";

export interface Mark { box: Box; color: ColorRepresentation; fill?: number }

/** It stands off the faces that it surrounds by this much. */
const MARGIN = 0.02;

class Outline extends Group {
  readonly #faces = new MeshBasicMaterial({ transparent: true, depthWrite: false });
  readonly #lines = [1, 0.3].map((opacity) =>
    new LineMaterial({ linewidth: 2, opacity, transparent: true, depthWrite: false, depthTest: opacity === 1 }));

  constructor(cube: BoxGeometry, edges: LineSegmentsGeometry) {
    super();
    this.add(new Mesh(cube, this.#faces), ...this.#lines.map((material) => new LineSegments2(edges, material)));
    this.renderOrder = 2;
  }

  show({ box, color, fill = 0 }: Mark): void {
    this.position.copy(centreOf(box));
    this.scale.copy(sizeOf(box)).addScalar(2 * MARGIN);
    for (const material of [this.#faces, ...this.#lines]) material.color.set(color);
    Object.assign(this.#faces, { opacity: fill, visible: fill > 0 });
  }
}

export class Outlines extends Group {
  readonly #cube = new BoxGeometry();
  readonly #edges = new LineSegmentsGeometry().fromEdgesGeometry(new EdgesGeometry(this.#cube));
  marks: Mark[] = [];

  show(marks: Mark[]): void {
    this.marks = marks;
    while (this.children.length < marks.length) this.add(new Outline(this.#cube, this.#edges));
    (this.children as Outline[]).forEach((outline, index) => {
      outline.visible = index < marks.length;
      if (outline.visible) outline.show(marks[index]);
    });
  }
}
