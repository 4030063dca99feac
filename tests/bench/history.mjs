// The row `history`: questions about a long past, and what keeping it costs.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { builderName, BUILDERS, editAt, EDITS_PER_SITE, joinBuilder } from "./builders.mjs";
import { expectEqual } from "./checks.mjs";
import { addLayer, mintToken, withDaemon } from "./daemon.mjs";
import { QUESTIONS, RARE_USER } from "./history-questions.mjs";
import { withScratchFolder } from "./processes.mjs";
import { formatCount } from "./report.mjs";
import { atMost } from "./targets.mjs";

const DOC = "history";
const BURST = 256;
// The history is made in eras, and each question is asked once about each.
const ERAS = 5;
const QUIET_MS = 1500;

async function createDocument(daemon) {
  const doc = daemon.document(DOC);
  await doc.call("create");
  await doc.submit(addLayer("ground"));
}

/** The server packs its log in the background, so this waits until it has stopped writing. */
async function settle(daemon, edits) {
  const { revision } = await daemon.document(DOC).call("checkpoint");
  expectEqual("revisions", revision, 1 + edits);
  let written;
  do {
    written = daemon.writtenKiB();
    await sleep(QUIET_MS);
  } while (daemon.writtenKiB() - written > 1);
}

function readIndexSize(folder) {
  const path = join(folder, "index.sqlite");
  // SQLite's header has the size of a page and the number of free ones.
  const header = Buffer.alloc(100);
  const descriptor = openSync(path);
  readSync(descriptor, header);
  closeSync(descriptor);
  const [pageBytes, freePages] = [header.readUInt16BE(16), header.readUInt32BE(36)];
  const file = statSync(path).size;
  return { file, used: file - freePages * pageBytes };
}

/** Runs `write(daemon)` on a new document, and gives its result and what it added to the index. */
async function growIndex(folder, edits, write) {
  await withDaemon(folder, createDocument);
  const before = readIndexSize(folder);
  const written = await withDaemon(folder, async (daemon) => {
    const result = await write(daemon);
    await settle(daemon, edits);
    return result;
  });
  const after = readIndexSize(folder);
  const perEdit = (size) => (after[size] - before[size]) / edits;
  return { written, sizes: { fileBytes: perEdit("file"), usedBytes: perEdit("used") } };
}

/** After each era the rare user sets one cell. Gives each era's `{builder, user, firstSite, mark}`. */
async function writeEras(daemon, folder, sitesPerEra) {
  const joining = Array.from({ length: BUILDERS }, (_, builder) => joinBuilder(daemon, folder, DOC, builder, BURST));
  const builders = await Promise.all(joining);
  const rare = daemon.document(DOC, await mintToken(folder, RARE_USER));
  const eras = [];
  for (let era = 0; era < ERAS; era++) {
    await Promise.all(builders.map(({ build }) => build(sitesPerEra * EDITS_PER_SITE)));
    const firstSite = era * sitesPerEra;
    const { x, y, z, blockId } = editAt(era, firstSite, EDITS_PER_SITE);
    const { revision } = await rare.submit(["ground", x, y, z, blockId, 0]);
    eras.push({ builder: era, user: builderName(era), firstSite, mark: { revision, position: { x, y, z }, blockId } });
  }
  builders.forEach(({ close }) => close());
  return eras;
}

async function askAll(daemon, past) {
  const doc = daemon.document(DOC);
  const { revision: latest } = await doc.call("info");
  const figures = {};
  for (const { figure, ask } of QUESTIONS) {
    const times = [];
    for (const era of past.eras) times.push(await ask(doc, { ...past, ...era, latest }));
    figures[figure] = Math.max(...times);
  }
  return figures;
}

function burstsTrial(size) {
  const sitesPerEra = Math.ceil(size / ERAS / BUILDERS / EDITS_PER_SITE);
  const edits = ERAS * (sitesPerEra * BUILDERS * EDITS_PER_SITE + 1);
  const run = () =>
    withScratchFolder(async (folder) => {
      const write = (daemon) => writeEras(daemon, folder, sitesPerEra);
      const { written: eras, sizes } = await growIndex(folder, edits, write);
      const past = { eras, lastSite: ERAS * sitesPerEra - 1 };
      return { ...sizes, ...(await withDaemon(folder, (daemon) => askAll(daemon, past))) };
    });
  return { label: `${formatCount(size)} edits in bursts`, run };
}

function singlesTrial(edits) {
  const run = () =>
    withScratchFolder(async (folder) => {
      const write = async (daemon) => {
        const { build, close } = await joinBuilder(daemon, folder, DOC, 0, 1);
        await build(edits);
        close();
      };
      return (await growIndex(folder, edits, write)).sizes;
    });
  return { label: `${formatCount(edits)} edits one at a time`, run };
}

export async function* history(measure, { quick }) {
  const trials = [burstsTrial(quick ? 1e6 : 1e7), singlesTrial(quick ? 5000 : 25_000)];
  const results = await measure(trials, [], { runs: 1 });
  for (const { name, figure } of QUESTIONS) {
    yield { work: name, against: "-", figure, unit: "ms", target: atMost(50), ours: results[0] };
  }
  for (const [index, ours] of results.entries()) {
    for (const [what, figure] of [["the index file", "fileBytes"], ["its pages in use", "usedBytes"]]) {
      const work = `${trials[index].label}: ${what}`;
      yield { work, against: "-", figure, unit: "bytes/edit", target: atMost(32), ours };
    }
  }
}
