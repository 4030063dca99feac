// What is drawn over the voxels: the other people, objects, the selection and highlights.
import { Vector3 } from "three";
import type { ObjectLayer, Point } from "voxsync";
import { colorOf } from "../people/color.js";
import type { Session } from "../session/session.js";
import type { Label } from "./labels.js";
import type { Mark } from "./outline.js";
import { readPresence } from "./presence.js";
import { around, vectorOf } from "./space.js";

export interface Markers { marks: Mark[]; labels: Label[] }

/** Of peers and of objects, only the nearest are shown. */
const MAX_PEERS = 48;
const MAX_OBJECTS = 200;
const MAX_HIGHLIGHTS = 256;

export const SELECTION_COLOR = "#ffd24a";
const HIGHLIGHT_COLOR = "#ff5c5c";
const PICKED_COLOR = "#ffffff";
const OBJECT_COLOR = "#f2bd5b";

function nearest<T extends { at: Point }>(items: T[], centre: Vector3, reach: number, limit: number): T[] {
  return items.filter(({ at }) => centre.distanceTo(at) < reach)
    .sort((a, b) => centre.distanceToSquared(a.at) - centre.distanceToSquared(b.at)).slice(0, limit);
}

export function peerMarkers({ doc }: Session, centre: Vector3, reach: number): Markers {
  const others = [...doc.peers.values()].filter(({ peer }) => peer !== doc.identity?.peer).flatMap((peer) => {
    const { cursor, selection, camera } = readPresence(peer);
    const focus = camera && new Vector3().fromArray(camera);
    const at = cursor ? new Vector3(0.5, 1.2, 0.5).add(cursor) : focus ?? selection?.max;
    return at ? [{ peer, cursor, selection, at, color: colorOf(peer.user) }] : [];
  });
  const shown = nearest(others, centre, 2 * reach, MAX_PEERS);
  return {
    marks: shown.flatMap(({ cursor, selection, color }) => [
      ...(cursor ? [{ box: around(cursor), color, fill: 0.45 }] : []),
      ...(selection ? [{ box: selection, color, fill: 0.08 }] : []),
    ]),
    labels: shown.map(({ peer, cursor, at, color }) =>
      ({ key: `peer ${peer.peer}`, kind: cursor ? "peer" : "peer idle", text: peer.name, color, at })),
  };
}

export function objectLabels(session: Session, layers: ObjectLayer[], centre: Vector3, reach: number): Label[] {
  const active = session.activeObject.value;
  const all = layers.filter(({ visible }) => visible).flatMap(({ name: layerName, objects }) =>
    objects.filter(({ visible }) => visible !== false).map((at) => ({ layerName, at })));
  return nearest(all, centre, reach, MAX_OBJECTS).map(({ layerName, at: { id, name, color, ...at } }) => ({
    key: JSON.stringify([layerName, id]),
    kind: active?.layerName === layerName && active.id === id ? "object chosen" : "object",
    text: name ?? id,
    color: color && /^#[\da-f]{6}$/i.test(color) ? color : OBJECT_COLOR,
    at: vectorOf(at),
    choose: () => (session.activeObject.value = { layerName, id }),
  }));
}

export function ownMarks({ selection, highlights, picked }: Session): Mark[] {
  return [
    ...(selection.value ? [{ box: selection.value, color: SELECTION_COLOR, fill: 0.12 }] : []),
    ...(picked.value ? [{ box: around(picked.value), color: PICKED_COLOR }] : []),
    ...highlights.value.slice(0, MAX_HIGHLIGHTS).map((box) => ({ box, color: HIGHLIGHT_COLOR, fill: 0.15 })),
  ];
}
