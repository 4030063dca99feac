// Signing in to the editor, invites, and who is there.
import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, button } from "./editor/controls.mjs";
import { MARKUP, REFUSALS, alertWith, answer, card, countMarkup, dialog, watchAddresses } from "./editor/pages.mjs";
import { loaded, openEditor, openPage } from "./editor/support.mjs";
import { poseOf, setPose, untilView } from "./editor/view.mjs";
import { onLan } from "./sdk/browser.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { nowSeconds, secretOf, sign } from "./support/jwt.mjs";
import { run } from "./support/server.mjs";
import { eventually } from "./support/wait.mjs";

/** The start of every token, and of every invite's code. */
const SECRET = /eyJ|vxi_/;

const linkFrom = (server, ...args) =>
  run("voxsync", ["invite", "world", "--base", onLan(server.url), ...args], { cwd: server.folder }).stdout.trim();

/** Gives the page's entry among the peers, once it has connected. */
async function arrive(page, watcher, act) {
  const known = new Set(watcher.roster.peers.keys());
  await act();
  await loaded(page);
  return watcher.until(() => [...watcher.roster.peers.values()].find(({ peer }) => !known.has(peer)), "a new peer");
}

async function watch(doc) {
  const watcher = await doc.join({ area: "none", token: doc.server.token({ user: "watcher" }) });
  await watcher.list(watcher);
  return watcher;
}

test("a shared link gives each browser an identity of its own, and no address keeps a secret", async (t) => {
  const doc = await startDocument(t);
  const watcher = await watch(doc);
  const ada = await openEditor(t, doc, { role: "admin" });
  await button(ada, "Share").click();
  await ada.getByLabel("They can").selectOption("View");
  await dialog(ada, "Share world").getByRole("combobox", { name: "For" }).selectOption("1 hour");
  await button(ada, "Create link").click();
  await button(ada, "Copy").click();
  await button(ada, "Copied").waitFor();
  const link = await ada.getByLabel("Invite link").inputValue();
  const [{ role, created, accessExpires }] = (await doc.call("invite.list")).invites;
  assert.deepEqual([role, Math.round((accessExpires - created) / 60_000)], ["viewer", 60]);
  await ada.keyboard.press("Escape");

  const eve = await openPage(t, doc.server);
  const addresses = watchAddresses(eve);
  assert.equal(await eve.evaluate(() => isSecureContext), false);
  await eve.goto(link);
  await eve.getByLabel("Your name").waitFor();
  assert.doesNotMatch(eve.url(), SECRET);
  await eve.reload();
  const first = await arrive(eve, watcher, () => answer(eve.getByLabel("Your name"), MARKUP));
  assert.deepEqual([first.name, first.role], [MARKUP, "viewer"]);
  assert.equal(await button(eve, "Share").count(), 0);

  await setPose(eve, [200, 0, 300, 1, 0.5, 20]);
  await untilView(ada, ({ session }) =>
    [...session.doc.peers.values()].some(({ presence }) => presence?.camera?.[0] === 200));
  await button(ada, `Go to ${MARKUP}`).click();
  await becomes(async () => (await poseOf(ada)).slice(0, 3).map(Math.round), [200, 0, 300]);
  await button(ada, "People here").click();
  await dialog(ada, "People here").getByText(MARKUP).waitFor();
  assert.equal(await countMarkup(ada), 0);
  await ada.keyboard.press("Escape");

  await eve.getByRole("link", { name: "All documents" }).click();
  await card(eve, "world").waitFor();
  await watcher.until(() => !watcher.roster.peers.has(first.peer), "the guest to leave");
  assert.equal((await arrive(eve, watcher, () => eve.goto(link))).user, first.user);
  assert.deepEqual((await addresses()).filter((address) => SECRET.test(address)), []);
  await eve.close();

  const twin = await openPage(t, doc.server, { allowErrors: REFUSALS });
  await twin.getByLabel("Invite link or token").press("ControlOrMeta+V");
  assert.equal(await twin.getByLabel("Invite link or token").inputValue(), link);
  await twin.keyboard.press("Enter");
  assert.notEqual((await arrive(twin, watcher, () => answer(twin.getByLabel("Your name"), MARKUP))).user, first.user);

  await button(ada, "Share").click();
  await button(ada, "Revoke").click();
  await button(dialog(ada, "Revoke this link?"), "Revoke").click();
  await alertWith(twin, "revoked");
  await twin.goto(link);
  await answer(twin.getByLabel("Your name"), "Again");
  await alertWith(twin, "This invite has been revoked");
});

test("an owner's link signs in without a question, and a later one keeps the identity", async (t) => {
  const doc = await startDocument(t);
  await createDocument(t, doc.server, "other");
  const watcher = await watch(doc);
  const newLink = () => `${linkFrom(doc.server, "--role", "admin", "--docs", "*", "--access-ttl", "30d")}&name=Owner`;
  const page = await openPage(t, doc.server);
  const first = await arrive(page, watcher, () => page.goto(newLink()));
  assert.deepEqual([first.name, first.role], ["Owner", "admin"]);
  await page.getByRole("link", { name: "All documents" }).click();
  await card(page, "other").waitFor();
  await watcher.until(() => !watcher.roster.peers.has(first.peer), "the owner to leave");
  assert.equal((await arrive(page, watcher, () => page.goto(newLink()))).user, first.user);
});

test("tokens are pasted or linked, held side by side, refused in clear words, and signed out", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  for (const name of ["team-a", "secret"]) await createDocument(t, server, name);
  const brief = linkFrom(server, "--ttl", "1");
  const page = await openPage(t, server, { allowErrors: REFUSALS });
  const addresses = watchAddresses(page);
  const field = page.getByLabel("Invite link or token");
  const expired = sign(secretOf(server), { exp: nowSeconds() - 60 });
  for (const [text, words] of [["héllo", "not a token"], [expired, "expired"], [sign("another", {}), "not a token"]]) {
    await answer(field, text);
    await alertWith(page, words);
  }
  await eventually(async () => (await doc.call("invite.list")).invites[0].state === "expired", "the invite's end");
  for (const [link, words] of [[brief, "This invite has expired"], [brief.slice(0, -1), "no such invite"]]) {
    await page.goto(`${link}&name=Late`);
    await alertWith(page, words);
  }

  await page.goto(`${onLan(server.url)}/#token=${server.token({ role: "editor", doc: "world" })}`);
  await card(page, "world").waitFor();
  assert.equal(await button(page, "New document").count(), 0);
  await button(page, "Your access").click();
  await answer(field, server.token({ role: "viewer", doc: "t?am-[a-c]*" }));
  await card(page, "team-a").getByText("view only").waitFor();
  assert.deepEqual(await page.locator(".card a").allTextContents(), ["team-a", "world"]);

  const otherTab = await page.context().newPage();
  await otherTab.goto(`${onLan(server.url)}/#/doc/secret`);
  await otherTab.getByRole("heading", { name: "Sign in to open secret" }).waitFor();
  await otherTab.getByRole("link", { name: "Your documents" }).click();
  await card(otherTab, "world").waitFor();
  await button(page, "Sign out").click();
  for (const tab of [page, otherTab]) await tab.getByRole("heading", { name: "Sign in" }).waitFor();
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }])), SECRET);
  assert.deepEqual((await addresses()).filter((address) => SECRET.test(address)), []);
});
