import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { getPriority } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { redeem } from "./access/support.mjs";
import { colorsOf, startDesk } from "./formats/desk.mjs";
import { SLOW_WORLD, TWO_DOTS } from "./formats/samples.mjs";
import { startBrowser, startSite } from "./sdk/browser.mjs";
import { assertCells } from "./support/cells.mjs";
import { box, fill, times } from "./support/commands.mjs";
import { createDocument } from "./support/document.mjs";
import { exchange, outcomeOf } from "./support/http.mjs";
import { eventually } from "./support/wait.mjs";

const send = ({ server }, method, path, options) =>
  exchange(server, method, `/v1/docs/${path}`, { token: server.token(), ...options });
const put = async (desk, path, body, options) => outcomeOf(await send(desk, "PUT", path, { body, ...options }));

function transfers({ server }) {
  const folder = join(server.data, "transfers");
  return existsSync(folder) ? readdirSync(folder) : [];
}

const cleaned = (desk) => eventually(() => transfers(desk).length === 0, "the temporary files to go");

/** A request that the test ends itself. */
const begin = ({ server }, path, length, token = server.token()) =>
  request(`${server.url}/v1/docs/${path}`, {
    method: "PUT",
    agent: false,
    headers: { authorization: `Bearer ${token}`, "content-length": length },
  }).on("error", () => {});

const childrenOf = ({ server: { pid } }) =>
  readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );

test("a file goes in as its sender's revision, and options come from the query", async (t) => {
  const desk = await startDesk(t);
  const doc = await createDocument(t, desk.server, "-a");
  const token = desk.server.token({ user: "eve", role: "editor", doc: "-a" });
  const summary = await put(desk, "-a/import?format=vox&position=-5,1,0&name=--my%20house.vox", TWO_DOTS, { token });
  assert.deepEqual([summary.revision, summary.voxels], [2, 2]);
  assertCells(await colorsOf(doc), { "-5,1,-1": "#ff0000ff", "-3,1,-1": "#00ff00ff" });
  assert.deepEqual(
    [(await doc.call("history")).revisions[0].user, (await doc.call("info")).layers[1].name],
    ["eve", "--my house"],
  );
  assert.equal((await put(desk, "new/import?template", TWO_DOTS)).templates, 1);
  await cleaned(desk);
});

test("files of many megabytes go out and in again, on one connection", async (t) => {
  const desk = await startDesk(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  const doc = await createDocument(t, desk.server, "a");
  await doc.submit(fill("ground", box([0, 0, 0], [100, 100, 90]), 1));
  const token = desk.server.token({ role: "viewer" });
  const { status, headers, body } = await send(desk, "GET", "a/export?format=vox&at=2", { token, agent });
  assert.deepEqual([status, headers["content-disposition"]], [200, 'attachment; filename="a.vox"']);
  assert.ok(body.equals(await desk.export("a", "a.vox")));
  assert.equal((await put(desk, "b/import", body, { agent })).voxels, 900_000);
  assert.equal(
    (await send(desk, "GET", "b/export?format=glb&min=0,0,0&max=1,1,1", { agent })).headers["content-type"],
    "model/gltf-binary",
  );
  await cleaned(desk);
});

test("a refusal has its code and cause, and leaves nothing", async (t) => {
  const desk = await startDesk(t);
  await createDocument(t, desk.server, "a");
  const viewer = { token: desk.server.token({ role: "viewer" }) };
  for (const [method, path, options, code, message] of [
    ["PUT", "a/import", { token: undefined }, "unauthorized", /token/],
    ["PUT", "a/import", viewer, "forbidden", /import needs the role editor/],
    ["GET", "a/export?format=vox", { token: desk.server.token({ doc: "b" }) }, "forbidden", /does not cover/],
    ["PUT", "b/import", { token: desk.server.token({ role: "editor" }), body: TWO_DOTS }, "forbidden", /create/],
    ["PUT", "b/import?name=cut.vox", { body: TWO_DOTS.subarray(0, 60) }, "invalid", /^cut.vox: .*cut short/],
    ["PUT", "b/import", {}, "invalid", /no known format; format takes vox/],
    ["PUT", "b/import?format=obj", { body: TWO_DOTS }, "invalid", /^format: expected one of/],
    ["PUT", "a/import?blocks=client.json", {}, "invalid", /"blocks" is unknown/],
    ["PUT", "a/import?template=no", { body: TWO_DOTS }, "invalid", /^template: expected true or false/],
    ["PUT", "a/import?name=../a", {}, "invalid", /^name: /],
    ["PUT", "a/import?name=..", {}, "invalid", /^name: /],
    ["PUT", "a/import?name=world.zip", { body: "PK\x03\x04" }, "invalid", /^world.zip: it is a zip archive/],
    ["PUT", "a/import?position=1,2", { body: TWO_DOTS }, "invalid", /^position: /],
    ["PUT", "a/import", { headers: { "content-length": 2 ** 30 + 1 } }, "too-large", /1073741824/],
    ["GET", "a/export?format=vox&format=png", {}, "invalid", /repeated/],
    ["GET", "a/export?format=anvil", {}, "invalid", /^format: expected vox/],
    ["GET", "a/export?format=vox&layer=--help", {}, "not-found", /no layer with the id "--help"/],
    ["GET", "b/export?format=vox", {}, "not-found", /"b"/],
  ])
    await assert.rejects(async () => outcomeOf(await send(desk, method, path, options)), { code, message }, path);
  await cleaned(desk);
});

test("trouble with the disk is told without a path, and logged with it", async (t) => {
  const desk = await startDesk(t);
  writeFileSync(join(desk.server.data, "transfers"), "in the way");
  await assert.rejects(put(desk, "a/import", TWO_DOTS), {
    code: "storage",
    message: "the server has trouble with its files: File exists",
  });
  await eventually(() => desk.server.stderr.includes(join(desk.server.data, "transfers")), "the log");
});

test("a page on another origin sends files under any name, gets them back, and can read each refusal", async (t) => {
  const desk = await startDesk(t);
  const page = await (await startBrowser(t)).newPage();
  await page.goto(await startSite(t));
  const ask = (path, { token = desk.server.token(), ...file } = {}) =>
    page.evaluate(async ([url, bearer, { name, bytes, size }]) => {
      const body = name && new File([new Uint8Array(bytes ?? size)], name);
      const reply = await fetch(name ? `${url}?name=${encodeURIComponent(body.name)}` : url, {
        method: name ? "PUT" : "GET",
        headers: { authorization: `Bearer ${bearer}` },
        body,
      });
      const isFile = reply.headers.has("content-disposition");
      return isFile ? { bytes: [...new Uint8Array(await reply.arrayBuffer())] } : reply.json();
    }, [`${desk.server.url}/v1/docs/${path}`, token, file]);

  let bytes = [...TWO_DOTS];
  for (const [stem, extension, next] of [
    [".Burg & Hof; 100% a+b=c?#", "VOX", "schem"],
    ["城 $(x) 'q' \"r\" \\", "schem", "jolly"],
  ]) {
    assert.equal((await ask(`${next}/import`, { name: `${stem}.${extension}`, bytes })).voxels, 2);
    assert.equal((await desk.doc(next).call("info")).layers[0].name, stem);
    ({ bytes } = await ask(`${next}/export?format=${next}`));
  }
  await ask("last/import", { name: `${"é".repeat(125)}.json`, bytes });
  assert.equal((await desk.doc("last").cells()).size, 2);

  // These come while most of the body is still unsent.
  const large = { name: "large.vox", size: 2 ** 25 };
  const viewer = desk.server.token({ role: "viewer" });
  assert.match(JSON.stringify(await ask("last/import", { ...large, token: viewer })), /needs the role editor/);
  assert.match(JSON.stringify(await ask("last/import", { ...large, token: "stale" })), /unauthorized/);
  assert.match(JSON.stringify(await ask("last/import", large)), /"large.vox: it is no MagicaVoxel file/);
  await cleaned(desk);
});

test("the child runs under limits without the token in its arguments, and stops when its client leaves", async (t) => {
  const desk = await startDesk(t);
  const upload = begin(desk, "a/import", SLOW_WORLD.length).end(SLOW_WORLD);
  await desk.staged("a");
  const [child] = childrenOf(desk);
  assert.deepEqual(readFileSync(`/proc/${child}/cmdline`, "utf8").split("\0"), [
    "voxsync",
    "import",
    "--json",
    "--timeout=0",
    "--",
    "a",
    "a",
    "",
  ]);
  assert.match(readFileSync(`/proc/${child}/limits`, "utf8"), /Max cpu time +600 /);
  assert.equal(getPriority(Number(child)), Math.max(10, getPriority()));
  upload.destroy();
  await cleaned(desk);
  assert.deepEqual(childrenOf(desk), []);
  await desk.doc("a").call("create");
});

test("one user cannot take all places, and a restart ends what is under way", async (t) => {
  const desk = await startDesk(t);
  times(4, () => begin(desk, "a/import", 2 ** 22).write(Buffer.alloc(2 ** 21)));
  await eventually(() => transfers(desk).length === 4, "four uploads");
  await assert.rejects(put(desk, "a/import", TWO_DOTS), { code: "busy" });
  begin(desk, "b/import", SLOW_WORLD.length, desk.server.token({ user: "bob" })).end(SLOW_WORLD);
  await eventually(() => childrenOf(desk).length, "the child");
  await desk.server.stop();
  assert.deepEqual(transfers(desk), []);
  mkdirSync(join(desk.server.data, "transfers/left by a crash"));
  await desk.server.start();
  assert.deepEqual(transfers(desk), []);
});

test("the guests of one invite have one user's room for imports and exports", async (t) => {
  const desk = await startDesk(t);
  const doc = await createDocument(t, desk.server, "a");
  const { code } = await doc.call("invite.create", { role: "editor", ttl: 600 });
  const tokens = (await Promise.all(times(5, () => redeem(desk.server, { code })))).map(({ token }) => token);
  for (const token of tokens.slice(1)) begin(desk, "a/import", 2 ** 22, token).write(Buffer.alloc(2 ** 21));
  await eventually(() => transfers(desk).length === 4, "four uploads");
  await assert.rejects(put(desk, "a/import", TWO_DOTS, { token: tokens[0] }), { code: "busy" });
  await put(desk, "b/import", TWO_DOTS);
});
