// Codes that give each person a user and a token of their own.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { assertLetIn, assertShutOut, claimsOf, everythingIn, mint, printed, redeem } from "./access/support.mjs";
import { dot } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { http } from "./support/http.mjs";
import { nowSeconds } from "./support/jwt.mjs";
import { refused } from "./support/refusal.mjs";
import { eventually } from "./support/wait.mjs";

const invite = (doc, params, token = doc.server.token()) =>
  doc.call("invite.create", { role: "editor", ttl: 600, ...params }, { token });
const statesIn = async (doc) => (await doc.call("invite.list")).invites.map(({ state }) => state);

test("each guest gets a user and a token of their own, for that document and role", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const other = await createDocument(t, server, "other");
  const { code, expires } = await (await doc.join()).call("invite.create", { role: "editor", ttl: 600 });
  const guests = [
    await redeem(server, { code, name: "Grace <H.>" }),
    await http(server, "POST", `/v1/invites/${code}`, { body: JSON.stringify({ name: "Grace <H.>" }) }),
    await http(server, "POST", `/v1/invites/${code}`),
  ];
  assert.equal(new Set(guests.map(({ user }) => user)).size, 3);
  assert.match(guests[0].user, /^GraceH-\w{10}$/);
  assert.match(guests[2].user, /^guest-\w{10}$/);
  for (const [index, guest] of guests.entries()) {
    assert.deepEqual([guest.role, guest.doc, guest.expires], ["editor", "world", expires]);
    const peer = await doc.join({ token: guest.token });
    await peer.submit([dot(index)]);
    const listed = await peer.until(() => peer.roster.peers.get(peer.welcome.peer), "its own name");
    assert.deepEqual([listed.user, listed.name], [guest.user, index < 2 ? "Grace <H.>" : guest.user]);
    await refused(peer.call("invite.create", { role: "viewer", ttl: 1 }), "forbidden");
    await assertShutOut(other, guest.token, "forbidden");
  }
});

test("a code is no token, and neither its id nor a token is a code", async (t) => {
  const doc = await startDocument(t);
  const { code, id } = await invite(doc);
  await assertShutOut(doc, code, "unauthorized");
  for (const wrong of [id, doc.server.token(), `${code}0`, ""]) {
    await refused(redeem(doc.server, { code: wrong }), "unauthorized", "no such invite");
  }
  await refused(redeem(doc.server, {}), "invalid", "code");
  await refused(redeem(doc.server, { code, name: "x".repeat(257) }), "invalid", "name");
  await refused(redeem(doc.server, { code, padding: "x".repeat(5000) }), "too-large");
});

test("invites and their revocation survive a crash, and no file or listing holds a code", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const [kept, revoked] = [await invite(doc), await invite(doc)];
  const early = await redeem(server, kept);
  await doc.call("invite.revoke", { id: revoked.code });
  await server.kill();
  await server.start();
  await assertLetIn(doc, early.token);
  await assertLetIn(doc, (await redeem(server, kept)).token);
  await refused(redeem(server, revoked), "unauthorized", "revoked");
  const { code, ...row } = kept;
  assert.deepEqual((await doc.call("invite.list")).invites.find(({ id }) => id === kept.id), row);
  for (const path of everythingIn(server.data).filter((each) => statSync(each).isFile())) {
    for (const each of [code, revoked.code]) assert.ok(!readFileSync(path).includes(each), path);
  }
});

test("revoking an invite ends its guests, and theirs, unless they are kept", async (t) => {
  const doc = await startDocument(t);
  const made = await invite(doc, { role: "admin" });
  const guest = await redeem(doc.server, made);
  const passedOn = await invite(doc, {}, guest.token);
  const second = await redeem(doc.server, passedOn);
  const peers = [await doc.join({ token: guest.token }), await doc.join({ token: second.token })];
  await doc.call("invite.revoke", { id: made.id, keepGuests: true });
  await refused(redeem(doc.server, made), "unauthorized", "revoked");
  for (const peer of peers) await peer.call("info");
  await doc.call("invite.revoke", { id: made.id });
  for (const peer of peers) await refused(peer.ending(), "unauthorized", "revoked");
  for (const { token } of [guest, second]) await assertShutOut(doc, token, "unauthorized", "revoked");
  await refused(redeem(doc.server, passedOn), "unauthorized", "revoked");
  assert.deepEqual(await statesIn(doc), ["revoked", "revoked"]);
});

test("a code expires, and its guests with it unless accessTtl is longer", async (t) => {
  const doc = await startDocument(t);
  const lasting = await invite(doc, { ttl: 3, accessTtl: 600 });
  const stayer = await redeem(doc.server, lasting);
  const brief = await invite(doc, { ttl: 3 });
  const { token } = await redeem(doc.server, brief);
  await eventually(() => Date.now() >= brief.expires, "the invite to expire");
  for (const made of [lasting, brief]) await refused(redeem(doc.server, made), "unauthorized", "expired");
  await assertShutOut(doc, token, "unauthorized", "expired");
  await assertLetIn(doc, stayer.token);
  assert.deepEqual((await statesIn(doc)).sort(), ["closed", "expired"]);
});

test("an invite grants no more and no longer than its maker has", async (t) => {
  const { server } = await startDocument(t);
  const doc = await createDocument(t, server, "team-a");
  const exp = nowSeconds() + 300;
  const token = mint(server, { doc: "team-?", exp });
  const made = await invite(doc, { ttl: 1000, accessTtl: 2000, docs: "team-?" }, token);
  assert.deepEqual([made.expires, made.accessExpires], [1000 * exp, 1000 * exp]);
  const claims = claimsOf((await redeem(server, made)).token);
  assert.deepEqual([claims.exp, claims.doc], [exp, "team-?"]);
  for (const docs of ["*", "team-*", "world"]) await refused(invite(doc, { docs }, token), "forbidden", "docs");
  await refused(invite(doc, { docs: "team-b" }, token), "invalid", "docs");

  const wide = await invite(doc, { docs: "*" });
  assert.deepEqual((await doc.call("invite.list", {}, { token })).invites.map(({ id }) => id), [made.id]);
  await refused(doc.call("invite.revoke", { id: wide.id }, { token }), "not-found");
  for (const [field, value] of [["role"], ["role", "owner"], ["ttl"], ["ttl", 0], ["accessTtl", 1]]) {
    await refused(invite(doc, { [field]: value }), "invalid", field);
  }
});

test("guests can invite guests only eight deep", async (t) => {
  const doc = await startDocument(t);
  let token = doc.server.token();
  for (let depth = 0; depth < 8; depth++) {
    ({ token } = await redeem(doc.server, await invite(doc, { role: "admin" }, token)));
  }
  await refused(invite(doc, {}, token), "too-large", "8 deep");
});

test("voxsync invite prints the editor's link, invites lists it, and uninvite takes it", async (t) => {
  const { server } = await startDocument(t);
  const link = (await printed(t, server, "invite", "world", "--role", "viewer", "--ttl", "2h")).trim();
  const [base, code] = link.split("/#invite=");
  assert.equal(base, server.url);
  assert.equal((await redeem(server, { code })).role, "viewer");
  const options = ["--ttl", "90", "--base", "https://a.test/", "--json"];
  const made = JSON.parse(await printed(t, server, "invite", "world", ...options));
  assert.equal(made.link, `https://a.test/#invite=${made.code}`);
  assert.equal(Math.floor((made.expires - made.created + 500) / 10_000), 9);
  assert.match(await printed(t, server, "uninvite", "world", link), /^\w{32} {2}revoked {2}viewer/);
  assert.match(await printed(t, server, "invites", "world"), /^\w{32} {2}open +editor .* by admin\n\w{32} {2}revoked/);
});
