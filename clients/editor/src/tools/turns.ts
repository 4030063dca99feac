// The transforms of docs/commands.md.
import { Matrix4 } from "three";
import type { Point } from "voxsync";
import { vectorOf } from "../view/space.js";

export const [QUARTER_TURN, FLIP_X, FLIP_Z, FLIP_Y] = [1, 4, 8, 16];

const MATRICES = Array.from({ length: 32 }, (_, transform) => {
  const sign = (flip: number) => (transform & flip ? -1 : 1);
  const turn = new Matrix4().makeRotationY(((transform & 3) * Math.PI) / 2);
  turn.fromArray(turn.elements.map(Math.round));
  return turn.premultiply(new Matrix4().makeScale(sign(FLIP_X), sign(FLIP_Y), sign(FLIP_Z)));
});

export function compose(first: number, second: number): number {
  const both = MATRICES[second].clone().multiply(MATRICES[first]);
  return MATRICES.findIndex((matrix) => matrix.equals(both));
}

/** Turns about `from`, and takes that to `to`. */
export function motion(from: Point, to: Point, transform = 0): Matrix4 {
  return MATRICES[transform].clone().setPosition(vectorOf(to).sub(vectorOf(from).applyMatrix4(MATRICES[transform])));
}

export const turnedSize = ({ x, y, z }: Point, transform: number) =>
  vectorOf(transform & QUARTER_TURN ? { x: z, y, z: x } : { x, y, z });
