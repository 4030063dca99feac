// The picture of a session. It draws a frame only when something has changed.
import { computed, effect, signal } from "@preact/signals";
import { type Ray, Scene, type Vector2 } from "three";
import type { Chunk, ObjectLayer, Point, Reads } from "voxsync";
import type { Session } from "../session/session.js";
import { type Aim, aimAtGrid, aimAtVoxels } from "./aim.js";
import { Air } from "./air.js";
import { Area, viewDistance } from "./area.js";
import { type Apparition, Ghost } from "./ghost.js";
import { Guide } from "./guide.js";
import { HeldKeys } from "./held-keys.js";
import { Labels } from "./labels.js";
import { objectLabels, ownMarks, peerMarkers } from "./markers.js";
import { Atlases, Materials } from "./materials.js";
import { MeshWorker } from "./mesh-queue.js";
import { type Mark, Outlines } from "./outline.js";
import { PastView } from "./past-view.js";
import { Pointers } from "./pointers.js";
import { writePresence } from "./presence.js";
import { createRenderer, destroyRenderer } from "./renderer.js";
import { Rig } from "./rig.js";
import { Roofs } from "./roofs.js";
import { centreOf, plain, sizeOf } from "./space.js";
import { terrainOf } from "./survey.js";
import { Voxels } from "./voxels.js";

/** What a tool shows under the cursor. */
export interface Preview extends Mark { cursor: Point; ghost?: Apparition }

/** Takes the input that does not move the camera. `View.ray` says where it points. */
export interface Hand {
  readonly takesDrags: boolean;
  preview(): Preview | null;
  move(hasShift: boolean): void;
  press(hasShift: boolean): void;
  release(): void;
  cancel(): void;
  pick(): void;
}

/** While chunks stream in, frames would take the time that they need. Both must pass, as a frame may outlast `ms`. */
const BETWEEN_LOADING_FRAMES = { ms: 250, jobs: 16 };

/** The view that is mounted. */
export const currentView = signal<View | null>(null);

export class View extends EventTarget {
  readonly canvas: HTMLCanvasElement;
  readonly renderer = createRenderer();
  readonly rig = new Rig(() => this.redraw());
  readonly area = new Area();
  readonly outlines = new Outlines();
  readonly guide: Guide;
  readonly keys: HeldKeys;
  readonly ghost: Ghost;
  hand: Hand | undefined;
  /** Where the tool points, in the window. */
  pointer: Vector2 | null = null;
  readonly #scene = new Scene();
  readonly #air = new Air();
  readonly #labels = new Labels();
  readonly #worker = new MeshWorker();
  readonly #atlases = new Atlases();
  readonly #materials = new Materials(this.#air, this.#atlases, false);
  readonly #ending = new AbortController();
  readonly #live: Voxels;
  readonly #objectLabels;
  readonly #pastObjects = signal<ObjectLayer[] | undefined>(undefined);
  #past: PastView | undefined;
  #frame: number | undefined;
  /** A frame before its mesh would show neither the ghost nor the voxel. */
  #awaitsEdit = false;
  #drawnMs = -Infinity;
  #undrawnJobs = Infinity;
  #previewed = "";

  constructor(readonly session: Session, private readonly element: HTMLElement) {
    super();
    const { signal: ending } = this.#ending;
    const ghostly = new Materials(this.#air, this.#atlases, true);
    this.canvas = Object.assign(this.renderer.domElement, { tabIndex: 0, ariaLabel: "The world" });
    this.#live = this.#voxelsOf(session.doc);
    this.ghost = new Ghost(session.doc,
      { worker: this.#worker, materials: ghostly, centre: this.rig.target, onMeshed: () => this.redraw() });
    this.guide = new Guide(session, this.rig, ending);
    this.keys = new HeldKeys(this.rig, this.canvas, ending);
    new Pointers(this, ending);
    this.#objectLabels = computed(() => {
      const [box, layers] = [this.area.box.value, this.#pastObjects.value ?? session.objectLayers.value];
      return box ? objectLabels(session, layers, centreOf(box), sizeOf(box).x / 2) : [];
    });
    this.#scene.add(this.#air.sky, this.#air.grid, this.ghost, this.outlines);
    element.append(this.canvas, this.#labels.element);
    this.#watch(ghostly);
  }

  /** Of what is shown, which may be the past. */
  get reads(): Reads {
    return this.#past?.shown?.reads ?? this.session.doc;
  }

  get isLandscape(): boolean {
    return this.#floor === null || this.guide.survey.peek()?.spot !== undefined;
  }

  /** Whether the picture shows all that it is going to, unless something changes. */
  get isSettled(): boolean {
    return this.#frame === undefined && this.#isWhole && this.ghost.isSettled && this.#past?.isSettled !== false;
  }

  get ray(): Ray | null {
    return this.pointer && this.rayAt(this.pointer);
  }

  rayAt({ x, y }: Vector2): Ray {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return this.rig.rayThrough((2 * (x - left)) / width - 1, 1 - (2 * (y - top)) / height);
  }

  /** Where a point of the world shows in the window, or null behind the camera. */
  locate(point: Point): { x: number; y: number } | null {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const place = this.rig.project(point);
    return place && { x: left + (width * (1 + place.x)) / 2, y: top + (height * (1 - place.y)) / 2 };
  }

  /** The voxel that the ray meets, or else the grid, unless that is lost in the fog. */
  aim(ray = this.ray): Aim | null {
    if (!ray || !this.area.box.peek()) return null;
    const { rig: { centre, camera }, area: { reach } } = this;
    const floor = this.#floor;
    const aim = aimAtVoxels(this.reads, ray, camera.far) ?? (floor === null ? null : aimAtGrid(ray, floor));
    return aim && Math.hypot(aim.point.x - centre.x, aim.point.z - centre.z) < reach ? aim : null;
  }

  point(pointer: Vector2 | null, hasShift = false): void {
    this.pointer = pointer;
    this.hand?.move(hasShift);
    this.refreshPreview();
  }

  /** Draws a frame if the tool's preview is no longer the one that shows. */
  refreshPreview(): void {
    if (JSON.stringify(this.hand?.preview() ?? null) !== this.#previewed) this.redraw();
  }

  /** After an edit of the user's own, whose chunks pass all that wait to be meshed. */
  showEdit(): void {
    if (this.#live.update(true)) this.#awaitsEdit = true;
  }

  redraw(): void {
    if (this.#awaitsEdit || this.#ending.signal.aborted) return;
    this.#frame ??= requestAnimationFrame(() => this.#draw());
  }

  dispose(): void {
    this.#ending.abort();
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#past?.dispose();
    this.#live.destroy();
    this.#worker.dispose();
    destroyRenderer(this.renderer);
  }

  get #isWhole(): boolean {
    return this.area.box.peek() !== null && this.session.doc.status.synced && this.#live.isMeshed;
  }

  /** The height of the grid. Generated terrain has none. */
  get #floor(): number | null {
    return terrainOf(this.session.layers.peek()) ? null : this.guide.survey.peek()?.floor ?? null;
  }

  #voxelsOf(reads: Reads): Voxels {
    const voxels: Voxels = new Voxels(reads.mesher(), {
      worker: this.#worker,
      materials: this.#materials,
      centre: this.rig.target,
      roofs: new Roofs(),
      onMeshed: (chunks, isUrgent) => {
        const isWanted = voxels !== this.#live || !this.#past?.shown;
        const { ms, jobs } = BETWEEN_LOADING_FRAMES;
        const isDue = voxels.isMeshed || (++this.#undrawnJobs >= jobs && performance.now() - this.#drawnMs > ms);
        if (isUrgent) {
          this.#awaitsEdit = false;
          voxels.build();
        }
        if (isUrgent || (isWanted && isDue)) this.redraw();
        this.dispatchEvent(new CustomEvent<Chunk[]>("meshed", { detail: chunks }));
      },
    });
    this.#scene.add(voxels);
    return voxels;
  }

  #watch(ghostly: Materials): void {
    const { session, canvas } = this;
    const { doc } = session;
    const resizes = new ResizeObserver(() => this.#resize());
    const redrawAfter = (work: () => unknown) => effect(() => {
      work();
      this.redraw();
    });
    resizes.observe(this.element);
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.#live.update();
    const stops = [
      () => resizes.disconnect(),
      doc.on("changes", () => this.#live.update()),
      doc.on("status", () => this.#drawnMs < 0 && this.redraw()),
      doc.on("peers", () => this.redraw()),
      doc.on("presence", (peers) => peers.some(({ peer }) => peer !== doc.identity?.peer) && this.redraw()),
      redrawAfter(() => this.#live.placeLayers(session.layers.value)),
      redrawAfter(() => [ownMarks(session), this.#objectLabels.value]),
      ...[viewDistance, this.guide.survey, this.rig.mode].map((cause) => cause.subscribe(() => {
        this.#follow();
        this.redraw();
      })),
      redrawAfter(() => {
        this.#atlases.set(session.blocksets.value, session.atlases.value);
        for (const materials of [this.#materials, ghostly]) materials.retexture();
      }),
      redrawAfter(() => this.#showPast()),
      effect(() => {
        const box = this.area.box.value;
        if (box && doc.status.state !== "stopped") doc.setArea(box);
      }),
    ];
    this.#ending.signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
  }

  #showPast(): void {
    const [wish, box] = [this.session.past.value, this.area.box.value];
    if (wish && box) {
      this.#past ??= new PastView(this.session, (reads) => this.#voxelsOf(reads), () => this.redraw());
      this.#past.want(wish, box);
    } else {
      this.#past?.dispose();
      this.#past = undefined;
    }
  }

  #follow(): void {
    const survey = this.guide.survey.peek();
    if (survey) this.area.follow(this.rig.centre, this.#floor === null ? undefined : survey.model);
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.element;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.rig.camera.aspect = clientWidth / clientHeight;
    // The canvas is blank now, and would be seen so before the next frame.
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#draw();
  }

  #draw(): void {
    const { rig, area, session } = this;
    // The page's own sky stands in until there is something to show, so that no empty frame holds that up.
    if (this.#drawnMs < 0 && this.#live.children.length === 0 && !this.#isWhole) return void (this.#frame = undefined);
    this.#past?.update();
    this.#pastObjects.value = this.#past?.shown?.objectLayers;
    this.#frame = undefined;
    this.keys.step();
    this.#follow();
    const shown = this.#past?.shown?.voxels ?? this.#live;
    for (const child of this.#scene.children) if (child instanceof Voxels) child.visible = child === shown;
    shown.build();
    shown.cull(rig.centre, area.reach);
    this.#air.uniforms.roofs.value = shown.workshop.roofs!.texture;
    this.#air.update(rig.eye, rig.centre, area.reach, this.#floor);
    rig.camera.near = rig.mode.peek() === "fly" ? 0.1 : Math.max(0.1, rig.distance / 200);
    rig.camera.far = rig.distance + 2 * area.reach;
    rig.camera.updateProjectionMatrix();

    const preview = this.hand?.preview() ?? null;
    const peers = peerMarkers(session, rig.centre, area.reach);
    this.#previewed = JSON.stringify(preview);
    this.ghost.show(preview?.ghost);
    this.outlines.show([...peers.marks, ...ownMarks(session), ...(preview ? [preview] : [])]);
    this.#labels.show([...this.#objectLabels.value, ...peers.labels], rig);
    this.renderer.render(this.#scene, rig.camera);
    this.#drawnMs = performance.now();
    this.#undrawnJobs = 0;
    this.#report(preview?.cursor);
  }

  /** Tells the session, the others and the page's own scripts what is shown. */
  #report(cursor: Point | undefined): void {
    const { rig, session: { doc, focus, selection } } = this;
    if (!rig.target.equals(focus.peek())) focus.value = plain(rig.target);
    if (doc.status.state !== "stopped" && this.guide.survey.peek()) {
      doc.setPresence(writePresence({ cursor, selection: selection.peek() ?? undefined, camera: rig.pose }));
    }
    this.element.dataset.revision = `${this.#past?.shown?.revision ?? "live"}`;
    this.dispatchEvent(new Event("drawn"));
  }
}
