// What the row `history` asks. Each `ask(doc, era)` checks the answer and gives the milliseconds that it took.
import { editAt, EDITS_PER_SITE } from "./builders.mjs";
import { expectEqual, timed } from "./checks.mjs";

export const RARE_USER = "visitor";

const PAGE = 100;
const BOX_SIDE = 4;
const NEAR = 100;
const AXES = ["x", "y", "z"];

const pointOf = (coordinate) => Object.fromEntries(AXES.map((axis) => [axis, coordinate(axis)]));
const positionOf = (edit) => pointOf((axis) => edit[axis]);
/** A revision in the middle of the era's work, which has no reason to be a checkpoint. */
const amid = ({ mark, eras }) => mark.revision - Math.floor(eras[0].mark.revision * 0.37);

async function listed(doc, params, field, expected) {
  const [ms, { revisions }] = await timed(() => doc.call("history", params));
  expectEqual(`history ${JSON.stringify(params)}`, revisions.map((entry) => entry[field]), expected);
  return ms;
}

const pageFrom = (first) => Array.from({ length: PAGE }, (_, index) => first - index);
const latestPage = (doc, { latest }) => listed(doc, {}, "revision", pageFrom(latest));
const oldPage = (doc, era) => listed(doc, { before: amid(era) }, "revision", pageFrom(amid(era) - 1));

function byRareUser(doc, { eras }) {
  return listed(doc, { user: RARE_USER }, "revision", eras.map(({ mark }) => mark.revision).reverse());
}

/** The box holds less than a page, so the server must search the whole past. */
function bySmallBox(doc, { builder, user, firstSite }) {
  const edits = Array.from({ length: EDITS_PER_SITE }, (_, step) => editAt(builder, firstSite + 1, step));
  const min = pointOf((axis) => edits[0][axis] - (edits[0][axis] % BOX_SIDE));
  const max = pointOf((axis) => min[axis] + BOX_SIDE);
  const inside = edits.filter((edit) => AXES.every((axis) => edit[axis] >= min[axis] && edit[axis] < max[axis]));
  return listed(doc, { min, max }, "user", inside.map(() => user));
}

async function blamed(doc, edit, user) {
  const position = positionOf(edit);
  const [ms, blame] = await timed(() => doc.call("blame", { position }));
  expectEqual("the blamed user", blame?.user, user);
  if (blame) {
    const min = position;
    const max = pointOf((axis) => min[axis] + 1);
    const { revisions } = await doc.call("history", { min, max });
    expectEqual("the blamed revision", [blame.revision], revisions.map(({ revision }) => revision));
  }
  return ms;
}

const blameRecent = (doc, { builder, user, lastSite }) => blamed(doc, editAt(builder, lastSite, PAGE), user);
const blameOld = (doc, { builder, user, firstSite }) => blamed(doc, editAt(builder, firstSite, 0), user);
const blameUnwritten = (doc, { builder, firstSite }) => blamed(doc, editAt(builder, firstSite, EDITS_PER_SITE + 1));

async function compared(doc, from, to) {
  const [ms, { changes }] = await timed(() => doc.call("diff", { from, to }));
  expectEqual(`cells changed from ${from} to ${to}`, changes.map(({ cells }) => cells), [to - from]);
  return ms;
}

// Each takes revisions of its own, so that none profits from a version that another has rebuilt.
const diffNear = (doc, era) => compared(doc, amid(era) - NEAR, amid(era));
const diffFar = (doc, era) => compared(doc, Math.floor(amid(era) / 10), era.latest - NEAR * (era.builder + 1));

async function readPast(doc, { mark: { position, revision, blockId } }) {
  const [ms, before] = await timed(() => doc.call("get", { position, revision: revision - 1 }));
  const after = await doc.call("get", { position, revision });
  expectEqual("a cell before and after its edit", [before, after?.blockId], [null, blockId]);
  return ms;
}

export const QUESTIONS = [
  { name: "history: the latest page", figure: "latestPageMs", ask: latestPage },
  { name: "history: by a rare user", figure: "rareUserMs", ask: byRareUser },
  { name: "history: by a small box", figure: "smallBoxMs", ask: bySmallBox },
  { name: "history: an old page", figure: "oldPageMs", ask: oldPage },
  { name: "blame: a recent cell", figure: "blameRecentMs", ask: blameRecent },
  { name: "blame: an old cell", figure: "blameOldMs", ask: blameOld },
  { name: "blame: a cell never written", figure: "blameUnwrittenMs", ask: blameUnwritten },
  { name: "diff: near", figure: "diffNearMs", ask: diffNear },
  { name: "diff: far apart", figure: "diffFarMs", ask: diffFar },
  { name: "get: in the past", figure: "readPastMs", ask: readPast },
];
