// The command line itself, and the commands that send one request.
import assert from "node:assert/strict";
import { closeSync, openSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { decode } from "@msgpack/msgpack";
import { voxsync } from "./cli/program.mjs";
import { startWebServer } from "./library/stand-ins.mjs";
import { addLayer, at, cube, dot, fill, updateLayer } from "./support/commands.mjs";
import { startDocument } from "./support/document.mjs";
import { startServer } from "./support/server.mjs";

const success = (stdout) => ({ status: 0, stdout, stderr: "" });

test("--help and --version need no server", async (t) => {
  const help = await voxsync(t, {}, ["--help"]);
  assert.equal(help.status, 0);
  for (const name of ["create", "list", "info", "submit", "watch", "call"]) {
    assert.match(help.stdout, new RegExp(`^  ${name} `, "m"));
    assert.match((await voxsync(t, {}, [name, "--help"])).stdout, new RegExp(`^Usage: voxsync .* ${name} `));
  }
  assert.match((await voxsync(t, {}, ["--version"])).stdout, /^voxsync \d+\.\d+\.\d+\n$/);
});

test("a wrong call names its fault, exits with 2 and sends nothing", async (t) => {
  const { url, requests } = await startWebServer(t, (response) => response.end("{}"));
  const calls = [
    [[], /expected a command/],
    [["dance"], /unknown command "dance"/],
    [["list", "--loud"], /unknown option --loud/],
    [["list", "--url"], /--url needs a value/],
    [["list", "extra"], /usage: voxsync list/],
    [["info"], /usage: voxsync info DOC/],
    [["info", "world", "--preset", "classic"], /info takes no --preset/],
    [["list", "--timeout", "soon"], /--timeout: .* not "soon"/],
    [["list", "--url", "127.0.0.1"], /bad URL/],
    [["list", "--url", "http://127.0.0.1:70000"], /bad URL/],
    [["list", "--token", "two\r\nlines"], /bad token/],
    [["info", "a/b"], /bad document name "a\/b"/],
    [["watch", ".."], /bad document name/],
    [["call", "world", "a?b"], /bad method name/],
    [["call", "world", "get", "{position"], /bad JSON/],
    [["call", "world", "get", "[]"], /expected a JSON object/],
  ];
  for (const [args, fault] of calls) {
    const { status, stdout, stderr } = await voxsync(t, {}, args, { env: { VOXSYNC_URL: url, VOXSYNC_TOKEN: "t" } });
    assert.deepEqual([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, fault);
  }
  assert.equal(requests.length, 0);
});

test("create makes a document once, and list shows it", async (t) => {
  const server = await startServer(t);
  assert.deepEqual(await voxsync(t, server, ["list"]), success(""));
  assert.deepEqual(await voxsync(t, server, ["create", "world"]), success("created world\n"));
  assert.equal(JSON.parse((await voxsync(t, server, ["--json", "create", "--", "-a"])).stdout).name, "-a");
  const again = await voxsync(t, server, ["create", "world"]);
  assert.equal(again.status, 1);
  assert.match(again.stderr, /^voxsync: exists: /);
  assert.deepEqual(await voxsync(t, server, ["list"]), success("-a     revision 0\nworld  revision 0\n"));
  const { docs } = JSON.parse((await voxsync(t, server, ["list", "--json"])).stdout);
  assert.deepEqual(docs, [{ name: "-a", revision: 0 }, { name: "world", revision: 0 }]);
});

test("create passes its preset on, below the URL's prefix", async (t) => {
  let params;
  const { url, requests } = await startWebServer(t, async (response, request) => {
    params = decode(await buffer(request));
    response.end('{"name":"world"}');
  });
  const args = ["create", "world", "--preset", 'cl"assic', "--url", `${url}/voxels/`, "--token", "t"];
  assert.deepEqual(await voxsync(t, {}, args), success("created world\n"));
  assert.deepEqual([requests[0].url, params], ["/voxels/v1/docs/world/create", { preset: 'cl"assic' }]);
});

test("info shows the layers from the top down", async (t) => {
  const doc = await startDocument(t);
  await doc.submit(fill("ground", cube(-1, 1), 2), addLayer("sky", { name: "Sky", options: { visible: false } }));
  const lines = [
    "world: revision 2, 2 layers",
    '  sky "Sky", handle 2, hidden: 0 voxels',
    '  ground "ground", handle 1: 8 voxels from (-1, -1, -1) to (1, 1, 1)',
  ];
  assert.deepEqual(await voxsync(t, doc.server, ["info", "world"]), success(`${lines.join("\n")}\n`));
  const { stdout } = await voxsync(t, doc.server, ["info", "world", "--json"]);
  assert.deepEqual(JSON.parse(stdout), await doc.call("info"));
});

test("call prints the result, or the server's error", async (t) => {
  const doc = await startDocument(t);
  const call = (method, params) => voxsync(t, doc.server, ["call", "world", method, JSON.stringify(params)]);
  assert.deepEqual(await call("submit", { commands: [dot(1, 7)] }), success('{"revision":2}\n'));
  assert.equal(JSON.parse((await call("get", { position: at(1, 0, 0) })).stdout).blockId, 7);
  assert.deepEqual(await call("get", { position: at(2, 0, 0) }), success("null\n"));
  const { status, stderr } = await call("get", { position: at(0, "up", 0) });
  assert.deepEqual([status, stderr], [1, "voxsync: invalid: position.y: expected an integer\n"]);
});

test("other users' text reaches the terminal as text, and JSON keeps its meaning", async (t) => {
  const doc = await startDocument(t);
  const name = "é\x1b[2J\n\x7f\x9b\u202e🧱";
  await doc.submit(updateLayer("ground", { name }));
  const plain = await voxsync(t, doc.server, ["info", "world"]);
  assert.ok(plain.stdout.includes(String.raw`"é\u001B[2J\u000A\u007F\u009B\u202E🧱"`), plain.stdout);
  const json = await voxsync(t, doc.server, ["info", "world", "--json"]);
  assert.equal(JSON.parse(json.stdout).layers[0].name, name);
  const error = await voxsync(t, doc.server, ["call", "world", "count", JSON.stringify({ layerId: `${name}?` })]);
  assert.equal(error.status, 1);
  for (const text of [json.stdout, error.stderr]) assert.doesNotMatch(text.trimEnd(), /[\p{Cc}\p{Cf}]/u);
});

test("output that cannot be written is a failure", async (t) => {
  const { server } = await startDocument(t);
  const full = openSync("/dev/full", "w");
  t.after(() => closeSync(full));
  const { status, stderr } = await voxsync(t, server, ["list"], { stdio: ["pipe", full, "pipe"] });
  assert.equal(status, 1);
  assert.match(stderr, /^voxsync: cannot write to standard output: No space left on device\n$/);
});
