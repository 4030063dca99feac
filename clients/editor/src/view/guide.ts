// Puts the camera where it is wanted: at the start, after a reload, at a point, or with a peer.
import { effect, signal, untracked } from "@preact/signals";
import { VoxsyncError } from "voxsync";
import type { Session } from "../session/session.js";
import { withStorage } from "../session/storage.js";
import { toast, toastError } from "../ui/index.js";
import { readPresence } from "./presence.js";
import { type Pose, type Rig, isPose } from "./rig.js";
import { isInWorld } from "./space.js";
import { type Survey, survey } from "./survey.js";

/** A landscape is first seen from here, with some sky. */
const LANDSCAPE = { pitch: 0.36, distance: 58 };
const STEEPEST = 1.3;
const CLOSE_UP = 32;

export class Guide {
  /** Null until the camera has its first place. */
  readonly survey = signal<Survey | null>(null);
  #isSurveying = false;
  #isSent = false;

  constructor(private readonly session: Session, private readonly rig: Rig, ending: AbortSignal) {
    const stops = [
      effect(() => void (session.status.value.state === "online" && this.#start())),
      effect(() => {
        const point = session.goTo.value;
        if (point) this.#send(() => rig.lookAt(point, Math.min(rig.distance, CLOSE_UP)));
      }),
      effect(() => {
        const visit = session.visit.value;
        if (visit) this.#send(() => this.#visit(visit.peer));
      }),
      () => this.#remember(),
    ];
    addEventListener("pagehide", () => this.#remember(), { signal: ending });
    ending.addEventListener("abort", () => stops.forEach((stop) => stop()));
  }

  /** Shows the document as it would at a first visit. Offline, it goes by what it knew last. */
  async goHome(): Promise<void> {
    const { doc } = this.session;
    const found = doc.status.state === "online" ? await survey(doc) : this.survey.peek();
    if (found) await this.#show(found);
  }

  async #show(found: Survey): Promise<void> {
    const { rig, session: { doc } } = this;
    if (found.spot) rig.pitch = LANDSCAPE.pitch;
    if (found.model) rig.frame(found.model);
    else rig.lookAt(found.spot ?? { x: 0, y: 2, z: 0 }, found.spot ? LANDSCAPE.distance : CLOSE_UP);
    this.survey.value = found;
    if (!found.spot) return;
    const first = rig.pose.join();
    await doc.synced();
    if (rig.pose.join() !== first) return;
    // A hill may stand where the eye is, or just before it.
    const isBlocked = () => doc.raycast({ ...rig.rayThrough(0, 0), maxDistance: LANDSCAPE.distance / 2, any: true });
    while (rig.pitch < STEEPEST && isInWorld(rig.eye) && isBlocked()) rig.turn(0, 0.15);
  }

  get #storedAs(): string {
    return `voxsync.camera.${this.session.doc.name}`;
  }

  #remember(): void {
    if (this.survey.peek()) withStorage(() => sessionStorage.setItem(this.#storedAs, this.rig.pose.join()));
  }

  async #start(): Promise<void> {
    if (this.#isSurveying) return;
    this.#isSurveying = true;
    let found: Survey = { floor: 0 };
    try {
      found = await survey(this.session.doc);
    } catch (error) {
      // The next connection tries again.
      if (error instanceof VoxsyncError && error.code === "abandoned") return void (this.#isSurveying = false);
      toastError(error);
    }
    const remembered = withStorage(() => sessionStorage.getItem(this.#storedAs))?.split(",").map(Number);
    // If the client stops meanwhile, the frame says why.
    if (!this.#isSent && !isPose(remembered)) return this.#show(found).catch(() => undefined);
    if (!this.#isSent) this.rig.pose = remembered as Pose;
    this.survey.value = found;
  }

  #send(move: () => void): void {
    this.#isSent = true;
    untracked(move);
  }

  #visit(number: number): void {
    const peer = this.session.doc.peers.get(number);
    if (!peer) return;
    const { camera, cursor } = readPresence(peer);
    if (camera) this.rig.pose = camera;
    else if (cursor) this.rig.lookAt(cursor, CLOSE_UP);
    else toast(`${peer.name} does not show where they are.`);
  }
}
