// Each role against each request, admin method, endpoint and command of access/table.mjs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { admin, auditOf, mint } from "./access/support.mjs";
import { ADMIN_METHODS, COMMANDS, ENDPOINTS, FIXTURE, REQUESTS, ROLES } from "./access/table.mjs";
import { REDO, UNDO, dot } from "./support/commands.mjs";
import { Document, createDocument, startDocument } from "./support/document.mjs";
import { exchange, outcomeOf } from "./support/http.mjs";
import { refused } from "./support/refusal.mjs";

const may = (role, needed) => ROLES.indexOf(role) >= ROLES.indexOf(needed);

/** The first group of each match of `row` in the block of a source file that follows `start`. */
function namesIn(file, start, row = /^\s*\{("[^"]+"|\w+),/gm) {
  const source = readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
  assert.ok(source.includes(start), `${file} has no ${start}`);
  const [block] = source.slice(source.indexOf(start)).split("\n}");
  return new Set([...block.matchAll(row)].map(([, name]) => name));
}

test("the table has a row for all that the server has", () => {
  const quoted = (names) =>
    new Set(names.map((name) => (name === "terrain-generated" ? "VX_GENERATION" : `"${name}"`)));
  assert.deepEqual(quoted(Object.keys(REQUESTS)), namesIn("sync/requests.c", " methods[] = {"));
  assert.deepEqual(quoted(Object.keys(ADMIN_METHODS)), namesIn("sync/requests.c", " admin_methods[] = {"));
  assert.deepEqual(quoted(COMMANDS.map(({ example }) => example.action)), namesIn("doc/apply.c", " actions[] = {"));
  const routes = namesIn("daemon/http.c", "int vx_http_start(", /(?:vx_str_is|skip)\(&?\w+, ([^)]+)\)/g);
  assert.deepEqual(new Set(ENDPOINTS.map(({ route }) => route)), routes);
});

/** Runs `act`, and gives the names of what `user` has had logged meanwhile. */
async function loggedBy(server, user, act) {
  const [last] = await auditOf(server, { limit: 1 });
  await act();
  const entries = await auditOf(server, { user, limit: 5 });
  return entries.filter(({ number }) => number > last.number).map(({ action }) => action);
}

const WAYS = {
  socket: async (doc, token) => {
    const peer = await doc.join({ token, area: "none" });
    return (method, params) => peer.call(method, params);
  },
  http: (doc, token) => (method, params) => doc.call(method, params, { token }),
};

/** A socket can ask for a document that is not there only in the frame of its hello. */
async function createBySocket(doc, token) {
  const peer = await doc.connect();
  peer.send([{ type: "hello", token }, { type: "request", id: 1, method: "create" }]);
  assert.equal((await peer.message("response")).result.name, doc.name);
}

for (const [way, open] of Object.entries(WAYS)) {
  test(`each role is allowed its requests and no others, by ${way}, and an admin's are logged`, async (t) => {
    const { server } = await startDocument(t);
    for (const [method, [needed, params]] of Object.entries(REQUESTS)) {
      const doc = method === "create" ? new Document(t, server, "new") : await createDocument(t, server, method);
      for (const role of ROLES) {
        const token = mint(server, { sub: role, role, doc: `${doc.name}*` });
        const call =
          method === "create" && way === "socket" ? () => createBySocket(doc, token) : await open(doc, token);
        const isMade = typeof params === "function";
        if (!may(role, needed)) {
          await refused(call(method, isMade ? {} : params), "forbidden", method, needed);
          continue;
        }
        const given = isMade ? await params(call, doc) : params;
        const logged = await loggedBy(server, role, () => call(method, given));
        assert.deepEqual(logged, needed === "admin" ? [method] : [], method);
      }
    }
  });
}

test("only an admin of all documents is allowed the server's methods, which a socket does not have", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const peer = await doc.join();
  const lesser = [{ role: "viewer" }, { role: "editor" }, { doc: "world" }, { doc: "w*" }, { doc: "[a-z]*" }];
  for (const [method, paramsOf] of Object.entries(ADMIN_METHODS)) {
    const params = await paramsOf(server);
    for (const claims of lesser) await refused(admin(server, method, params, mint(server, claims)), "forbidden");
    await refused(admin(server, method, params, ""), "unauthorized");
    if (!(method in REQUESTS)) await refused(peer.call(method, params), "not-found");
    const logged = await loggedBy(server, "root", () => admin(server, method, params, mint(server, { sub: "root" })));
    assert.deepEqual(logged, method === "status" ? [] : [method]);
  }
});

test("an admin of some documents cannot act on others", async (t) => {
  const doc = await startDocument(t);
  const token = mint(doc.server, { doc: "team-*" });
  for (const method of Object.keys(REQUESTS)) await refused(doc.call(method, {}, { token }), "forbidden", "cover");
  const own = await createDocument(t, doc.server, "team-a");
  await refused(own.call("fork", { name: "other" }, { token }), "forbidden", "cover");
  const { id } = await doc.call("invite.create", { role: "viewer", ttl: 600 });
  await refused(own.call("invite.revoke", { id }, { token }), "not-found");
});

test("each role is allowed its endpoints and no others", async (t) => {
  const doc = await startDocument(t);
  const { server } = doc;
  const { code } = await doc.call("invite.create", { role: "viewer", ttl: 600 });
  for (const { method, path, body, role: needed, isWide } of ENDPOINTS) {
    const filled = (text) => (typeof text === "string" ? text.replace("CODE", code) : text);
    const assertStatus = async (claims, expected) => {
      const token = claims && mint(server, claims);
      const { status } = await exchange(server, method, filled(path), { token, body: filled(body) });
      assert.equal(status, expected, `${method} ${path} with ${JSON.stringify(claims)}`);
    };
    await assertStatus(undefined, needed ? 401 : 200);
    await assertStatus({ doc: "other" }, isWide || path.startsWith("/v1/docs/") ? 403 : 200);
    for (const role of ROLES) await assertStatus({ role }, may(role, needed) ? 200 : 403);
  }
});

const request = (way, more) => (caller, commands) => caller[way]("submit", { commands, clientId: "c", ...more });

const SENDERS = {
  "as a message": ({ peer }, commands) => peer.submit(commands),
  "as a request by socket": request("socket"),
  "as a request by http": request("http"),
  "as a dry run": request("http", { dryRun: true }),
  "in a stage": async ({ http }, commands) => {
    const stage = await http("stage.open");
    await http("stage.put", { ...stage, commands }).catch(async (error) => {
      await http("stage.abort", stage);
      throw error;
    });
    await http("stage.commit", stage);
  },
};

/** The editor and the admin are one user if they are `twins`. */
async function startCallers(t, { twins } = {}) {
  const doc = await startDocument(t);
  await doc.submit(...FIXTURE);
  const callers = {};
  for (const role of ROLES) {
    const token = mint(doc.server, { sub: twins ? "grace" : role, role });
    const peer = await doc.join({ token, area: "none", clientId: twins ? role : "c" });
    callers[role] = { peer, socket: (...call) => peer.call(...call), http: WAYS.http(doc, token) };
  }
  return { doc, callers };
}

for (const [way, send] of Object.entries(SENDERS)) {
  test(`each role is allowed its commands and no others, ${way}`, async (t) => {
    const { doc, callers } = await startCallers(t);
    for (const { role: needed, example, first = [], alone } of COMMANDS) {
      for (const role of ROLES) {
        const isUnstageable = alone && way === "in a stage" && role !== "viewer";
        const refusal = isUnstageable ? "invalid" : may(role, needed) ? undefined : "forbidden";
        for (const each of may(role, needed) ? first : []) await callers[role].peer.submit([each]);
        const before = await doc.revision();
        const sent = send(callers[role], [example]);
        await (refusal ? refused(sent, refusal) : sent);
        // No restore takes back the terrain that the editor has had generated.
        const isRepeat = example.action === "terrain-generated" && role === "admin";
        const changes = !refusal && !isRepeat && way !== "as a dry run";
        assert.equal((await doc.revision()) > before, changes, `${example.action} by ${role}`);
        if (changes && needed === "admin") {
          const [{ action }] = await auditOf(doc.server, { limit: 1 });
          assert.equal(action, way === "in a stage" ? "staged" : example.action);
        }
        if (changes) await doc.submit({ action: "restored", revision: 2 });
      }
    }
  });
}

const ADMINS = COMMANDS.filter(({ role }) => role === "admin");

test("an admin's command does not get through beside others, or inside one", async (t) => {
  const { doc, callers } = await startCallers(t);
  for (const { example, alone } of ADMINS) {
    await refused(callers.editor.peer.submit([dot(0), example]), alone ? "invalid" : "forbidden");
    for (const carrier of [UNDO, { action: "block-defined", block: { id: 1, name: "block 1" } }]) {
      await callers.editor.peer.submit([{ ...carrier, effects: [example] }]);
    }
  }
  assert.equal(await doc.revision(), 2);
});

test("an admin who has become an editor can neither undo nor redo an admin's command", async (t) => {
  const { server } = await startDocument(t);
  // The log has a change of a few cells in another form than the others.
  const small = { action: "restored", revision: 2 };
  for (const [index, example] of [small, ...ADMINS.map((row) => row.example)].entries()) {
    const doc = await createDocument(t, server, `doc${index}`);
    await doc.submit(...FIXTURE);
    await doc.submit(dot(3));
    const as = (role) => ({ token: mint(server, { sub: "grace", role }) });
    const submit = (role, command, more) =>
      doc.call("submit", { commands: [command], clientId: "c", ...more }, as(role));
    await submit("admin", example);
    for (const step of [UNDO, REDO, UNDO]) {
      const before = await doc.revision();
      for (const dryRun of [true, false]) await refused(submit("editor", step, { dryRun }), "forbidden", "admin");
      assert.equal((await submit("admin", step)).revision, before + 1, `${step.action} of ${example.action}`);
    }
    await submit("editor", dot(5));
    await submit("editor", UNDO);
    const logged = (await auditOf(doc.server, { user: "grace", doc: doc.name })).map(({ action }) => action);
    assert.deepEqual(logged, [example.action, "undo", "redo", "undo"]);
  }
});

test("an editor can neither commit an admin's command that is staged, nor import one", async (t) => {
  const { doc, callers } = await startCallers(t, { twins: true });
  const stage = await callers.admin.http("stage.open");
  await callers.admin.http("stage.put", { ...stage, commands: [ADMINS[1].example] });
  for (const dryRun of [true, false]) {
    await refused(callers.editor.http("stage.commit", { ...stage, dryRun }), "forbidden");
  }

  const { protections } = await doc.call("info");
  const body = JSON.stringify({
    version: 5,
    chunkSize: 16,
    layers: [{ name: "imported", palette: [{ block: 1 }], chunks: [{ at: [0, 0, 0], runs: [4096, 1] }] }],
    protections: [ADMINS[0].example.protection],
    commands: ADMINS.map(({ example }) => example),
  });
  const token = mint(doc.server, { role: "editor" });
  const reply = await exchange(doc.server, "PUT", "/v1/docs/world/import?name=a.json", { token, body });
  assert.equal(outcomeOf(reply).revision, 3);
  assert.deepEqual((await doc.call("info")).protections, protections);
});
