// What the history's parts share.
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { Command, VoxelDocument } from "voxsync";
import { type Past, type Session, useSession } from "../session/session.js";
import { askToConfirm, counted, toast } from "../ui/index.js";
import { spellNumber } from "../ui/spell.js";

const LOOK_MS = 500;

export interface Authorship { revision: number; time: number; user: string | null }

export interface Revision extends Authorship { actions: string[] }

export interface Snapshot { name: string; revision: number; time: number }

export const isPanelOpen = signal(false);

export const readHistory = (doc: VoxelDocument, params: { before?: number; limit: number }) =>
  doc.request<{ revisions: Revision[]; oldest?: number }>("history", params);

/** The latest revision. No event tells of those outside the area, and a busy document must not cost a render each. */
export function useHead(): number {
  const { doc } = useSession();
  const [head, setHead] = useState(doc.revision);
  useEffect(() => {
    const timer = setInterval(() => setHead(doc.revision), LOOK_MS);
    return () => clearInterval(timer);
  }, []);
  return head;
}

/** For a request or a command. A snapshot outlasts the pruning of its revision. */
export const paramsOf = (past: Past | null) =>
  (past?.snapshot ? { snapshot: past.snapshot } : { revision: past?.revision });

export const nameOf = ({ snapshot, revision }: Past) =>
  (snapshot ? `“${snapshot}”` : `revision ${spellNumber(revision)}`);

const DEEDS: [RegExp, string][] = [
  [/^restored$/, "restored"], [/^rolled-back$/, "rolled back"], [/^reverted$/, "reverted"], [/^undo$/, "undid"],
  [/^redo$/, "redid"], [/^terrain-/, "generated terrain"], [/^voxels?-removed$/, "erased"], [/^voxel/, "edited voxels"],
  [/^box-filled$/, "filled"], [/^box-copied$/, "copied"], [/^template-placed$/, "placed a template"],
  [/^template-/, "changed templates"], [/^object-/, "changed objects"], [/^block|-group-/, "changed blocks"],
  [/^protection-/, "changed protections"], [/^chunks-/, "imported"],
  [/^(added|cloned)$/, "added a layer"], [/^removed$/, "removed a layer"],
  [/^(updated|merged|layer-|position-)/, "changed a layer"],
];

export function describe(actions: string[]): string {
  const deeds = actions.map((action) => DEEDS.find(([pattern]) => pattern.test(action))?.[1] ?? action);
  const text = [...new Set(deeds)].join(", ") || "edited";
  return text[0].toUpperCase() + text.slice(1);
}

/** Gives whether it was applied. The session tells of a rejection. */
export async function takeBack({ doc, past }: Session, command: Command, done: string): Promise<boolean> {
  const applied = await doc.submit([command]).catch(() => undefined);
  if (!applied) return false;
  past.value = null;
  toast(applied.leftAlone ? `${done} It spared ${counted(applied.leftAlone, "later change")}.` : done);
  return true;
}

export async function restore(session: Session, past: Past): Promise<void> {
  const text = "For everybody, the document becomes as it was then. The history stays, and Undo takes this back.";
  if (!await askToConfirm({ title: `Restore ${nameOf(past)}?`, text, action: "Restore" })) return;
  await takeBack(session, { action: "restored", ...paramsOf(past) }, `Restored ${nameOf(past)}.`);
}
