// Mirrors that know only docs/ stay equal to the authority through seeded runs of every command.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  REDO, UNDO, addLayer, capture, cloneLayer, command, cube, dot, fill, removeLayer, times,
} from "./support/commands.mjs";
import { joinEveryKind, startDocument } from "./support/document.mjs";
import { anyCommand } from "./support/random-commands.mjs";
import { Random } from "./support/random.mjs";

/** Sends a submit: an undo, a redo, or commands that may be part of a stroke. */
function postAnything(random, author) {
  const commands = () => times(random.pick([1, 1, 1, 3]), () => anyCommand(random, author.mirror));
  const chosen = random.pick([() => [UNDO], () => [UNDO], () => [REDO], ...times(7, () => commands)])();
  author.post(chosen, { group: random.pick([undefined, undefined, "stroke"]) });
}

async function editTogether(random, authors, rounds) {
  for (let round = 0; round < rounds; round++) {
    for (const author of authors) {
      postAnything(random, author);
      await author.settle();
    }
  }
}

for (const stream of [1, 2]) {
  test(`mirrors follow several peers' commands, undos and redos, and late ones catch up (${stream})`, async (t) => {
    const doc = await startDocument(t);
    const random = new Random(stream);
    const authors = await joinEveryKind(doc);
    let visitors = await joinEveryKind(doc);
    for (let lap = 0; lap < 5; lap++) {
      await Promise.all(visitors.map((peer) => peer.drop()));
      await editTogether(random, authors, 12);
      if (lap % 2 === 1) await doc.call("checkpoint");
      visitors = await Promise.all(visitors.map((peer) => doc.resume(peer)));
      assert.deepEqual(visitors.flatMap((peer) => peer.all("state")), []);
      const late = await doc.join({ effects: true });
      await doc.assertMirroredBy(...authors, ...visitors, late);
      await late.drop();
    }
    assert.ok(await doc.revision() > 120, "a good part of the 360 submits made a revision");
  });
}

test("mirrors follow peers who do not wait for each other", async (t) => {
  const doc = await startDocument(t);
  const random = new Random(3);
  const authors = await joinEveryKind(doc);
  for (let burst = 0; burst < 12; burst++) {
    authors.forEach((author) => times(4, () => postAnything(random, author)));
    await Promise.all(authors.map((author) => author.settle()));
  }
  await doc.assertMirroredBy(...authors);
});

test("a mirror that resumes after a crash gets every command from the log", async (t) => {
  const doc = await startDocument(t);
  const absent = await joinEveryKind(doc);
  await Promise.all(absent.map((peer) => peer.drop()));
  await editTogether(new Random(4), [await doc.join({ area: "none" }), await doc.join({ area: "none" })], 80);
  const digest = await doc.digest();
  await doc.server.kill();
  await doc.server.start();
  assert.equal(await doc.digest(), digest);
  await doc.assertMirroredBy(...(await Promise.all(absent.map((peer) => doc.resume(peer)))));
});

test("layers that are cloned while a large world is being joined arrive whole", async (t) => {
  const doc = await startDocument(t);
  const random = new Random();
  // Blocks that compress badly fill more frames than the network holds for a peer that has stopped reading.
  await doc.submit(random.scatter("ground", 40_000, 20), capture("ground", "stamp", cube(0, 9)));
  await doc.submit(...times(40, (index) => cloneLayer("ground", `ballast${index}`)));
  await doc.submit(addLayer("small"), fill("small", cube(-3, 20), 4));
  const peers = await joinEveryKind(doc, async (options) => {
    const peer = await doc.greet(options);
    await peer.message("state");
    peer.socket.pause();
    return peer;
  });
  await doc.submit(cloneLayer("ground", "early"), cloneLayer("small", "late"), dot(1, 5), ["late", 0, 0, 0, 9, 0]);
  await doc.submit(cloneLayer("late", "later"), removeLayer("late"), fill("later", cube(0, 2), 0));
  await doc.submit(...times(40, (index) => removeLayer(`ballast${index}`)));
  peers.forEach((peer) => peer.socket.resume());
  await doc.assertMirroredBy(...peers);
  const joinedAt = peers[0].all("state")[0].revision;
  assert.ok(peers[0].all("synced")[0].revision > joinedAt, "the clones came during the join");
});

test("a peer that awaits chunks gets a clone's edits outside the clone's first content", async (t) => {
  const doc = await startDocument(t);
  const peer = await doc.join({ skipsAwaited: true });
  const turn = command("layer-transformed", "ground", { rotation: 1 });
  await doc.submit(fill("ground", cube(0, 17), 1), turn, cloneLayer("ground", "twin"), ["twin", 99, 0, 0, 2, 0]);
  await doc.assertMirroredBy(peer);
});
