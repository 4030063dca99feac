// Puts the camera where it is wanted: at the start, after a reload, at a point, or with a peer.
import { effect, signal, untracked } from "@preact/signals";
import { VoxsyncError } from "voxsync";
import type { Session } from "../session/session.js";
import { toast, toastError } from "../ui/index.js";
import { readPresence } from "./presence.js";
import { type Rig, isPose } from "./rig.js";
import { type Survey, survey } from "./survey.js";

/** A landscape is first seen from here, with some sky. */
const LANDSCAPE = { pitch: 0.36, distance: 58 };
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

  /** Shows the model, or the place where the document was first seen. */
  goHome(found = this.survey.peek()): void {
    const { rig } = this;
    if (found?.model) return rig.frame(found.model);
    if (found?.spot) rig.pitch = LANDSCAPE.pitch;
    rig.lookAt(found?.spot ?? { x: 0, y: 2, z: 0 }, found?.spot ? LANDSCAPE.distance : CLOSE_UP);
  }

  get #storedAs(): string {
    return `voxsync.camera.${this.session.doc.name}`;
  }

  #remember(): void {
    if (this.survey.peek()) sessionStorage.setItem(this.#storedAs, this.rig.pose.join());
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
    const remembered = sessionStorage.getItem(this.#storedAs)?.split(",").map(Number);
    if (!this.#isSent) {
      if (isPose(remembered)) this.rig.pose = remembered;
      else this.goHome(found);
    }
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
