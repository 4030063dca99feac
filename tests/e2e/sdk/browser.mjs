// The system's Chromium, and a site for it on another origin than the daemon's.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { startWebServer } from "../library/stand-ins.mjs";
import { PATIENCE_MS } from "../support/wait.mjs";

/** Chromium maps it to loopback, but trusts it no more than an address on a LAN. */
const HOST = "lan.test";

export const onLan = (url) => url.replace("127.0.0.1", HOST);

/** The first is the same engine without the browser's own windows, and takes far less time. */
const PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

/** As on a machine without a graphics card: SwiftShader draws WebGL, and nothing else. */
export const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"];

function findChromium() {
  const paths = PROGRAMS.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  return paths.find(existsSync) ?? assert.fail("chromium is not on the path");
}

/** It reaches no host but this one. */
export const launchOptions = (...args) => ({
  executablePath: findChromium(),
  // Without a locale it opens no file whose name is not ASCII.
  env: { ...process.env, LC_ALL: "C.UTF-8" },
  args: [
    `--host-resolver-rules=MAP ${HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`, "--no-proxy-server", ...args,
  ],
});

/** A browser that can `restart` on the same profile. The test `t` fails if a page has an uncaught error. */
export function startBrowser(t) {
  const profile = mkdtempSync(join(tmpdir(), "voxsync-browser-"));
  const errors = [];
  let browser;
  const restart = async () => {
    await browser?.close();
    browser = await chromium.launchPersistentContext(profile, {
      ...launchOptions(),
      viewport: { width: 640, height: 400 },
    });
    browser.setDefaultTimeout(PATIENCE_MS);
    browser.on("weberror", (event) => errors.push(event.error()));
    return Object.assign(browser, { restart });
  };
  t.after(async () => {
    await browser?.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    assert.deepEqual(errors, []);
  });
  return restart();
}

/** Serves an empty page, and the text that `fileAt(path)` gives for other paths. Gives its URL. */
export async function startSite(t, fileAt = () => undefined) {
  const { url } = await startWebServer(t, (response, { url: path }) => {
    response.setHeader("content-type", path.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(fileAt(path) ?? "<!doctype html><title>Empty</title>");
  });
  return url;
}
