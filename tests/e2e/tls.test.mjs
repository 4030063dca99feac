// https and wss in the daemon.
import assert from "node:assert/strict";
import { createPrivateKey } from "node:crypto";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { connect as connectPlainly } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "node:tls";
import { voxsync } from "./cli/program.mjs";
import { Authority, RSA } from "./ops/certificates.mjs";
import { JSON_LOG, events, logged, metrics } from "./ops/watch.mjs";
import { assertCarriesLargeFrames, assertServesFiles, assertSyncs, assertTransfersFiles } from "./ops/workout.mjs";
import { dot } from "./support/commands.mjs";
import { createDocument, startDocument } from "./support/document.mjs";
import { exchange } from "./support/http.mjs";
import { run } from "./support/server.mjs";
import { eventually, within } from "./support/wait.mjs";

async function startSecure(t, flags = []) {
  const authority = new Authority(t);
  const doc = await startDocument(t, { flags: [...authority.flags, ...JSON_LOG, ...flags], ca: authority.root });
  return { authority, doc, server: doc.server };
}

async function shakeHands({ port, ca }, options) {
  const socket = connect({ host: "127.0.0.1", port, ca, ...options });
  await within(once(socket, "secureConnect"), "the handshake");
  const { fingerprint } = socket.getPeerCertificate();
  const outcome = { fingerprint, version: socket.getProtocol(), alpn: socket.alpnProtocol };
  socket.destroy();
  return outcome;
}

/** Each with what the error must say. */
function badFiles(authority) {
  const good = authority.issue();
  const locked = { type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "open sesame" };
  return [
    [{ ...good, key: authority.issue().key }, /key\.pem does not match .*chain\.pem/],
    [{ ...good, key: authority.issue({ kind: RSA }).key }, /key\.pem does not match .*chain\.pem/],
    [{ ...good, key: good.chain }, /key\.pem holds no private key/],
    [{ ...good, key: createPrivateKey(good.key).export(locked) }, /key\.pem must not have a passphrase/],
    [{ ...good, chain: "" }, /chain\.pem holds no usable certificate/],
    [{ ...good, chain: good.chain.slice(0, -100) }, /chain\.pem holds no usable certificate/],
  ];
}

test("peers, large frames, a slow peer, imports, exports and the editor's files go over TLS", async (t) => {
  const { doc, server } = await startSecure(t);
  assert.match(server.url, /^https:/);
  await assertSyncs(doc);
  await assertCarriesLargeFrames(doc);
  await assertTransfersFiles(t, await createDocument(t, server, "files"));
  await assertServesFiles(server);
});

test("voxsync needs nothing beside the server, across a restart too, and from afar the authority", async (t) => {
  const { authority, server } = await startSecure(t);
  const localUrl = () => JSON.parse(readFileSync(join(server.data, "client.json"))).url;
  const before = localUrl();
  await server.restart();
  assert.equal(localUrl(), before);
  assert.match((await voxsync(t, server, ["status"])).stdout, /^certificate +30\.0 days left$/m);
  const args = ["submit", "world", "--url", server.url, "--token", server.token()];
  const input = JSON.stringify(dot(0));
  const sent = await voxsync(t, server, args, { input, env: { SSL_CERT_FILE: authority.rootPath } });
  assert.equal(sent.status, 0, sent.stderr);
});

test("only TLS 1.2 and later is spoken, whatever name or protocol is asked for", async (t) => {
  const { server } = await startSecure(t);
  assert.equal((await shakeHands(server, { maxVersion: "TLSv1.2" })).version, "TLSv1.2");
  const named = { servername: "default", checkServerIdentity() {}, ALPNProtocols: ["h2", "http/1.1"] };
  const { version, alpn } = await shakeHands(server, named);
  assert.deepEqual([version, alpn], ["TLSv1.3", "http/1.1"]);
  const old = { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" };
  await assert.rejects(shakeHands(server, old), /alert protocol version/);
  await assert.rejects(exchange({ url: `http://127.0.0.1:${server.port}` }, "GET", "/healthz"));
});

test("a handshake that stalls is ended", async (t) => {
  const { server } = await startSecure(t, ["--hello-seconds", "1"]);
  for (const bytes of [[], [0x16, 3, 1, 2, 0, 1]]) {
    const socket = connectPlainly(server.port, "127.0.0.1").on("error", () => {});
    socket.resume().write(Buffer.from(bytes));
    await within(new Promise((closed) => socket.once("close", closed)), "the server to hang up");
  }
});

test("SIGHUP takes a new certificate, keeps the old one if that is bad, and drops no peer", async (t) => {
  const { authority, doc, server } = await startSecure(t);
  const peer = await doc.join();
  const reload = (event) => {
    const earlier = events(server, event).length;
    process.kill(server.pid, "SIGHUP");
    return logged(server, event, earlier);
  };
  const { fingerprint } = authority.installed.certificate;
  for (const [files, cause] of [...badFiles(authority), [authority.issue({ days: 0 }), /chain\.pem has expired/]]) {
    authority.install(files);
    assert.match((await reload("reload-failed")).message, cause);
    assert.equal((await shakeHands(server)).fingerprint, fingerprint);
  }
  const { certificate, ...files } = authority.issue({ kind: RSA, days: 7 });
  authority.install(files);
  process.kill(server.pid, "SIGHUP");
  await eventually(async () => (await shakeHands(server)).fingerprint === certificate.fingerprint, "the new one");
  assert.equal((await metrics(server)).voxsync_certificate_expiry_seconds, Date.parse(certificate.validTo) / 1000);
  assert.equal(await peer.submit([dot(0)]), 2);
});

test("a server with a missing or mismatched file does not start, and says which", (t) => {
  const authority = new Authority(t);
  const assertFails = (flags, expected, cause) => {
    const args = ["--listen", "127.0.0.1:0", ...flags];
    const { status, stdout, stderr } = run("voxsyncd", args, { cwd: authority.folder });
    assert.deepEqual([status, stdout], [expected, ""]);
    assert.match(stderr, cause);
  };
  assertFails(["--tls-cert", authority.certPath], 2, /both --tls-cert and --tls-key/);
  authority.install({ ...authority.installed, key: authority.issue().key });
  assertFails(authority.flags, 1, /does not match/);
  rmSync(authority.keyPath);
  assertFails(authority.flags, 1, /cannot read the key .*key\.pem: No such file/);
});
