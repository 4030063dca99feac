// docker/nginx.conf, run by nginx. Only its ports and the paths of its files are the test's own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { voxsync } from "./cli/program.mjs";
import { button, infoBecomes, layerNames } from "./editor/controls.mjs";
import { NETWORK_ERRORS, openEditor } from "./editor/support.mjs";
import { settled } from "./editor/view.mjs";
import { Authority } from "./ops/certificates.mjs";
import { JSON_LOG, health, logged } from "./ops/watch.mjs";
import { assertCarriesLargeFrames, assertServesFiles, assertSyncs, assertTransfersFiles } from "./ops/workout.mjs";
import { createDocument } from "./support/document.mjs";
import { exchange, http } from "./support/http.mjs";
import { startServer } from "./support/server.mjs";
import { eventually, within } from "./support/wait.mjs";

const RECIPE = readFileSync(new URL("../../docker/nginx.conf", import.meta.url), "utf8");

async function freePort() {
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  const { port } = holder.address();
  await once(holder.close(), "close");
  return port;
}

function localised(replacements) {
  return replacements.reduce((text, [pattern, replacement]) => {
    assert.match(text, pattern);
    return text.replace(pattern, replacement);
  }, RECIPE);
}

async function startProxy(t) {
  const server = await startServer(t, { flags: JSON_LOG, env: { VOXSYNC_TRUSTED_PROXIES: "127.0.0.1" } });
  const authority = new Authority(t);
  const path = (name) => join(authority.folder, name);
  const port = await freePort();
  const site = localised([
    [/server 127\.0\.0\.1:7464/, `server 127.0.0.1:${server.port}`],
    [/listen 443/, `listen 127.0.0.1:${port}`],
    [/listen \[::\]:443/, `listen unix:${path("socket")}`],
    [/\/etc\S+fullchain\.pem/, authority.certPath],
    [/\/etc\S+privkey\.pem/, authority.keyPath],
    [/\/var\/log\/nginx\/voxsync\.log/, path("access.log")],
  ]);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${path(use)};`);
  writeFileSync(
    path("nginx.conf"),
    `daemon off; master_process off; pid ${path("pid")}; error_log ${path("error.log")}; events {}
     http { access_log off; ${scratch.join(" ")}\n${site}}`,
  );
  const nginx = spawn("nginx", ["-e", "stderr", "-c", path("nginx.conf")], { stdio: ["ignore", "ignore", "inherit"] });
  await once(nginx, "spawn");
  t.after(() => nginx.kill("SIGKILL"));
  const proxy = { url: `https://127.0.0.1:${port}/voxsync`, ca: authority.root, token: (grant) => server.token(grant) };
  await eventually(() => assert.equal(nginx.exitCode, null) ?? health(proxy).catch(() => false), "nginx");
  return { server, proxy, authority, log: (name) => readFileSync(path(name), "utf8") };
}

test("peers, large frames, imports, exports, the editor's files and voxsync work under the sub-path", async (t) => {
  const { server, proxy, authority } = await startProxy(t);
  const doc = await createDocument(t, proxy, "world");
  await assertSyncs(doc);
  await assertCarriesLargeFrames(doc);
  await assertTransfersFiles(t, await createDocument(t, proxy, "files"));
  await assertServesFiles(proxy);
  const bare = await exchange(proxy, "GET", "");
  assert.deepEqual([bare.status, bare.headers.location], [308, "/voxsync/"]);
  const env = { SSL_CERT_FILE: authority.rootPath, VOXSYNC_URL: proxy.url, VOXSYNC_TOKEN: server.token() };
  assert.equal(JSON.parse((await voxsync(t, server, ["status", "--json"], { env })).stdout).documents, 3);
});

test("the editor works under the sub-path", async (t) => {
  const { proxy } = await startProxy(t);
  const doc = await createDocument(t, proxy, "world");
  await doc.submit(["ground", 0, 0, 0, 1, 0]);
  // The proxy stops before the page closes.
  const page = await openEditor(t, doc, { ignoreHTTPSErrors: true, allowErrors: NETWORK_ERRORS });
  await button(page, "Add layer").click();
  await infoBecomes(doc, layerNames, ["ground", "Layer 2"]);
  await settled(page);
});

test("an upload without a token is refused before it is sent, and its sender is known", async (t) => {
  const { server, proxy } = await startProxy(t);
  const upload = request(`${proxy.url}/v1/docs/world/import`, {
    method: "PUT",
    ca: proxy.ca,
    localAddress: "127.0.0.9",
    headers: { "content-length": 1 << 30, "x-forwarded-for": "192.0.2.1" },
  }).on("error", () => {});
  upload.write("the beginning");
  const [response] = await within(once(upload, "response"), "the refusal");
  upload.destroy();
  assert.equal(response.statusCode, 401);
  assert.equal((await logged(server, "turned-away")).address, "127.0.0.9");
});

test("an invite's code reaches no log, even when the server is down", async (t) => {
  const { server, proxy, log } = await startProxy(t);
  const doc = await createDocument(t, proxy, "world");
  const { code } = await doc.call("invite.create", { role: "editor", ttl: 60 });
  const redeem = { body: JSON.stringify({ name: "Bob" }), headers: { referer: `${proxy.url}/?invite=${code}` } };
  assert.ok((await http(proxy, "POST", `/v1/invites/${code}`, redeem)).token);
  await exchange(proxy, "GET", `/v1/invites/${code}`);
  await exchange(proxy, "GET", `/?invite=${code}`);
  await server.stop();
  assert.equal((await exchange(proxy, "POST", `/v1/invites/${code}`, redeem)).status, 502);
  await eventually(() => log("access.log").includes('"POST /voxsync/v1/invites/REDACTED" 502'), "the last line");
  for (const text of [log("access.log"), log("error.log"), server.stderr]) assert.ok(!text.includes(code), text);
});
