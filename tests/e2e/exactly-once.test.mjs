// A submit is applied once, however often its sender has to try.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { addLayer, removeLayer, tally, times } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { refused } from "./support/refusal.mjs";
import { TallyWriter } from "./support/tally-writer.mjs";

const clientId = "k3f9x1";

const tallied = async (doc) => (await doc.call("info")).layers[0].position.x;
const submitAs = (doc, seq, command, options) => doc.call("submit", { clientId, seq, commands: [command] }, options);

const INTERRUPTIONS = {
  "a reconnect": () => {},
  "a restart": (server) => server.restart(),
  "a crash": (server) => server.kill().then(() => server.start()),
};

for (const [interruption, interrupt] of Object.entries(INTERRUPTIONS)) {
  describe(`after ${interruption}`, () => {
    test("the welcome gives the same peer, its last settled seq and its rejections", async (t) => {
      const doc = await startDocument(t);
      const before = await doc.join({ clientId });
      for (const commands of [[tally()], [removeLayer("moon")], [tally()], [["ground", 1]], []]) before.post(commands);
      await before.settle();
      await before.drop();
      await interrupt(doc.server);
      const after = await doc.join({ clientId });
      const rejected = before.all("rejected").map(({ seq, code, message }) => ({ seq, code, message }));
      assert.deepEqual(rejected.map(({ seq }) => seq), [2, 4]);
      assert.deepEqual(after.welcome.rejected, rejected);
      assert.deepEqual([after.welcome.peer, after.welcome.seq], [before.welcome.peer, 5]);
      await after.submit([tally()]);
      assert.equal(await tallied(doc), 3);
    });

    test("repeating the last seq over HTTP gives the same answer", async (t) => {
      const doc = await startDocument(t);
      assert.deepEqual(await submitAs(doc, 1, tally()), { revision: 2 });
      await doc.submit(tally());
      await interrupt(doc.server);
      assert.deepEqual(await submitAs(doc, 1, tally()), { revision: 2 });
      assert.deepEqual(await submitAs(doc, 2, tally()), { revision: 4 });
      assert.equal(await tallied(doc), 3);
    });

    test("a repeated rejection stays one, though the submit would now work", async (t) => {
      const doc = await startDocument(t);
      await refused(submitAs(doc, 1, tally("moon")), "not-found", "moon");
      await doc.submit(addLayer("moon"));
      await interrupt(doc.server);
      await refused(submitAs(doc, 1, tally("moon")), "not-found", "moon");
      assert.deepEqual(await submitAs(doc, 2, tally("moon")), { revision: 3 });
    });
  });
}

test("a writer that keeps losing its connection has each submit applied once", async (t) => {
  const doc = await startDocument(t);
  const writer = await TallyWriter.create(doc, 0);
  for (let round = 0; round < 20; round++) {
    await writer.connect();
    writer.write(50);
    await writer.peer.settle(writer.peer.seq - 50 + round);
    // Every other time the old connection lingers, as when only the client saw it break.
    if (round % 2 === 0) await writer.peer.drop();
  }
  await writer.assertAppliedOnce();
});

test("a seq that is not the next one ends the connection, and is not applied", async (t) => {
  const doc = await startDocument(t);
  await (await doc.join({ clientId })).submit([tally()]);
  for (const seq of [1, 3]) {
    const peer = await doc.join({ clientId });
    peer.send({ type: "submit", seq, commands: [tally()] });
    await refused(peer.ending(), "conflict", "seq");
  }
  assert.equal(await tallied(doc), 1);
});

test("over HTTP any other seq, or the last with other commands, is a conflict", async (t) => {
  const doc = await startDocument(t);
  await refused(submitAs(doc, 2, tally()), "conflict", "seq");
  for (const seq of [1, 2]) await submitAs(doc, seq, tally());
  for (const seq of [1, 4]) await refused(submitAs(doc, seq, tally()), "conflict", "seq");
  await refused(submitAs(doc, 2, removeLayer("ground")), "conflict", "seq");
  assert.equal(await tallied(doc), 2);
});

test("repeats that overtake each other are applied once", async (t) => {
  const doc = await startDocument(t);
  const answers = await Promise.all(times(8, () => submitAs(doc, 1, tally())));
  assert.deepEqual(answers, times(8, () => ({ revision: 2 })));
  assert.equal(await tallied(doc), 1);
});

test("a clientId carries its seq between HTTP and the socket", async (t) => {
  const doc = await startDocument(t);
  await submitAs(doc, 1, tally());
  const peer = await doc.join({ clientId });
  assert.equal(peer.welcome.seq, 1);
  await peer.submit([tally()]);
  await peer.drop();
  assert.deepEqual(await submitAs(doc, 3, tally()), { revision: 4 });
});

test("a new connection with a clientId ends the old one", async (t) => {
  const doc = await startDocument(t);
  const [old, fresh] = [await doc.join({ clientId }), await doc.join({ clientId })];
  await refused(old.ending(), "conflict");
  assert.equal(old.messages.at(-1).retry, false);
  assert.equal(await fresh.submit([tally()]), 2);
});

test("a clientId belongs to its user", async (t) => {
  const doc = await startDocument(t);
  const ada = await doc.join({ clientId });
  await ada.submit([tally()]);
  const grace = await doc.join({ clientId, token: doc.server.token({ user: "grace" }) });
  assert.equal(grace.welcome.seq, 0);
  assert.notEqual(grace.welcome.peer, ada.welcome.peer);
  assert.equal(await ada.submit([tally()]), 3);
});

test("each connection without a clientId is a new peer, also after a crash", async (t) => {
  const doc = await startDocument(t);
  const numbers = new Set();
  for (const interrupt of [...Object.values(INTERRUPTIONS), INTERRUPTIONS["a reconnect"]]) {
    const peer = await doc.join();
    assert.equal(peer.welcome.seq, 0);
    numbers.add(peer.welcome.peer);
    await interrupt(doc.server);
  }
  assert.equal(numbers.size, 4);
});

test("the welcome's rejections reach back as many submits as may be in flight", async (t) => {
  const doc = await startDocument(t);
  const before = await doc.join({ clientId });
  const { submitsInFlight } = before.welcome.limits;
  const seqs = times(submitsInFlight + 200, () => before.post([removeLayer("moon")]));
  await before.settle();
  await doc.server.restart();
  const { rejected } = (await doc.join({ clientId })).welcome;
  assert.deepEqual(rejected.map(({ seq }) => seq).slice(-submitsInFlight), seqs.slice(-submitsInFlight));
});
