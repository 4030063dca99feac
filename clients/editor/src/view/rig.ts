// The camera. It looks at a target from a distance; it orbits that, or flies and takes it along.
import { signal } from "@preact/signals";
import { MathUtils, PerspectiveCamera, Ray, Vector3 } from "three";
import type { Box, Point } from "voxsync";
import { WORLD_LIMIT, centreOf, intoWorld, sizeOf } from "./space.js";

/** The target's x, y and z, yaw, pitch and distance. */
export type Pose = [number, number, number, number, number, number];

const FIELD_OF_VIEW = 52;
const MAX_PITCH = Math.PI / 2 - 0.01;
const [NEAREST, FARTHEST] = [2, 900];
const SLOPE = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));

export const isPose = (value: unknown): value is Pose => Array.isArray(value) && value.length === 6
  && value.every((number) => typeof number === "number" && Math.abs(number) <= WORLD_LIMIT);

export class Rig {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly mode = signal<"orbit" | "fly">("orbit");
  readonly target = new Vector3();
  /** About Y; at 0 it looks along -Z. */
  yaw = 0.6;
  /** Downwards. */
  pitch = 0.5;
  distance = 28;

  constructor(private readonly onMove: () => void) {
    this.#place();
  }

  get eye(): Vector3 {
    return this.camera.position;
  }

  /** The point around which the world is loaded. */
  get centre(): Vector3 {
    return this.mode.peek() === "fly" ? this.eye : this.target;
  }

  get pose(): Pose {
    return [...this.target.toArray(), this.yaw, this.pitch, this.distance];
  }

  set pose([x, y, z, yaw, pitch, distance]: Pose) {
    Object.assign(this, { yaw, pitch, distance }).target.set(x, y, z);
    this.#moved();
  }

  lookAt(point: Point, distance = this.distance): void {
    this.target.copy(point);
    this.distance = distance;
    this.#moved();
  }

  /** Brings all of a box into sight. */
  frame(box: Box): void {
    const radius = sizeOf(box).length() / 2;
    this.lookAt(centreOf(box), Math.max(12, (1.2 * radius) / (SLOPE * Math.min(1, this.camera.aspect))));
  }

  /** In radians, to the right and down. */
  turn(right: number, down: number): void {
    this.yaw -= right;
    this.pitch = MathUtils.clamp(this.pitch + down, -MAX_PITCH, MAX_PITCH);
    if (this.mode.peek() === "fly") this.target.subVectors(this.eye, this.#offset());
    this.#moved();
  }

  /** In cells. An orbiting camera goes forward on the level, and a flying one where it looks. */
  walk(right: number, up: number, forward: number): void {
    const pitch = this.mode.peek() === "fly" ? this.pitch : 0;
    this.target.addScaledVector(this.#offset(pitch, 1), -forward).addScaledVector(this.#side(0), right).y += up;
    this.#moved();
  }

  /** Drags the picture by these parts of its height, along the ground or in its own plane. */
  pan(right: number, down: number, isLevel: boolean): void {
    const cells = 2 * SLOPE * this.distance;
    const upwards = isLevel ? this.#offset(0, -1 / Math.max(0.5, Math.sin(this.pitch))) : this.#side(1);
    this.target.addScaledVector(this.#side(0), -right * cells).addScaledVector(upwards, down * cells);
    this.#moved();
  }

  /** A factor below 1 goes nearer. What lies at `pivot` stays where it is in the picture. */
  zoom(factor: number, pivot = this.target.clone()): void {
    if (this.mode.peek() === "fly") return this.walk(0, 0, -24 * Math.log(factor));
    const distance = MathUtils.clamp(this.distance * factor, NEAREST, FARTHEST);
    this.lookAt(this.target.lerp(pivot, 1 - distance / this.distance), distance);
  }

  /** `x` and `y` run from -1 to 1, to the right and up. */
  rayThrough(x: number, y: number): Ray {
    const direction = new Vector3(x * SLOPE * this.camera.aspect, y * SLOPE, -1);
    return new Ray(this.eye.clone(), direction.applyQuaternion(this.camera.quaternion).normalize());
  }

  /** The reverse, or null behind the camera. */
  project(point: Point): { x: number; y: number } | null {
    const { x, y, z } = new Vector3().copy(point).applyMatrix4(this.camera.matrixWorldInverse);
    return z < 0 ? { x: x / (-z * SLOPE * this.camera.aspect), y: y / (-z * SLOPE) } : null;
  }

  #side(column: number): Vector3 {
    return new Vector3().setFromMatrixColumn(this.camera.matrixWorld, column);
  }

  /** From the target to the eye. */
  #offset(pitch = this.pitch, distance = this.distance): Vector3 {
    return new Vector3().setFromSphericalCoords(distance, Math.PI / 2 - pitch, this.yaw);
  }

  #place(): void {
    this.yaw %= 2 * Math.PI;
    this.pitch = MathUtils.clamp(this.pitch, -MAX_PITCH, MAX_PITCH);
    this.distance = MathUtils.clamp(this.distance, NEAREST, FARTHEST);
    this.camera.position.addVectors(intoWorld(this.target), this.#offset());
    this.camera.rotation.set(-this.pitch, this.yaw, 0, "YXZ");
    this.camera.updateMatrixWorld();
  }

  #moved(): void {
    this.#place();
    this.onMove();
  }
}
