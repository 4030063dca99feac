// The editor in Chromium. The tests of a file share one browser, and each user has a context of their own.
//
//   const doc = await startBlank(t, { preset: "classic" });
//   const page = await openEditor(t, doc, { user: "ada", role: "editor" });
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { SOFTWARE_WEBGL, launchOptions, onLan } from "../sdk/browser.mjs";
import { PATIENCE_MS } from "../support/wait.mjs";

/** Small, as each pixel is drawn in software, but wide enough for the side panel to start open. */
const VIEWPORT = { width: 1000, height: 640 };

/** What Chromium itself logs while the server is away. */
export const NETWORK_ERRORS = /WebSocket connection to .* failed|net::ERR_/;

let launching;
after(async () => (await launching)?.close());

/**
 * Opens `path` of the server, as on a LAN. The test `t` fails on a request to another origin, an uncaught error,
 * or a console error that `allowErrors` does not match. Other options are those of Playwright's `newContext`.
 */
export async function openPage(t, server, { path = "/", token, allowErrors, ...options } = {}) {
  const browser = await (launching ??= chromium.launch(launchOptions(...SOFTWARE_WEBGL)));
  const { origin } = new URL(onLan(server.url));
  const keys = { name: "voxsync.keys", value: JSON.stringify([{ token }]) };
  const origins = token ? [{ origin, localStorage: [keys] }] : [];
  const context = await browser.newContext({
    viewport: VIEWPORT, reducedMotion: "reduce", storageState: { cookies: [], origins }, ...options,
  });
  const faults = [];
  context.setDefaultTimeout(PATIENCE_MS);
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on("request", (request) => new URL(request.url()).origin === origin || faults.push(request.url()));
  context.on("console", (message) => {
    // At the end of a test the server stops first, and answers `busy` meanwhile.
    const isOfStopping = NETWORK_ERRORS.test(message.text()) || message.text().includes("status of 503");
    const isAllowed = allowErrors?.test(message.text()) || (server.isStopped && isOfStopping);
    if (message.type() === "error" && !isAllowed) faults.push(message.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(onLan(server.url) + path);
  return page;
}

/** Resolves once the editor has the document's layers and blocks. */
export const loaded = (page) => page.locator(".editor[data-loaded=true]").waitFor();

/** The editor of the Document `doc`. Other options are those of `openPage`. */
export async function openEditor(t, { server, name }, { user = "ada", role = "editor", ...options } = {}) {
  const page = await openPage(t, server, { path: `/#/doc/${name}`, token: server.token({ user, role }), ...options });
  await loaded(page);
  return page;
}
