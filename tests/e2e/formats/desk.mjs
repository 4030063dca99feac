// A server, and `voxsync import` and `export` on files in its folder.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { voxsync } from "../cli/program.mjs";
import { Document } from "../support/document.mjs";
import { startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";

export async function startDesk(t) {
  const server = await startServer(t);
  const path = (name) => join(server.folder, name);
  const run = (...args) => voxsync(t, server, args);
  const summary = async (...args) => {
    const { status, stdout, stderr } = await run(...args, "--json");
    assert.deepEqual([status, stderr], [0, ""]);
    return JSON.parse(stdout);
  };
  const doc = (name) => new Document(t, server, name);
  return {
    server,
    path,
    run,
    summary,
    doc,
    /** Waits until an import has opened a stage in a new document, which changes how another is refused. */
    staged: (name) =>
      eventually(
        () => doc(name).call("stage.abort", { stage: "none" }).catch(({ message }) => /no stage/.test(message)),
        "the stage",
      ),
    write: (file, bytes) => writeFileSync(path(file), bytes),
    /** Gives the document, with the import's `summary`. */
    async import(name, file, bytes, ...options) {
      if (bytes !== undefined) this.write(file, bytes);
      return Object.assign(doc(name), { summary: await summary("import", name, file, ...options) });
    },
    /** Gives the file's bytes, with the export's `summary`. */
    async export(name, file, ...options) {
      const result = await summary("export", name, file, ...options);
      return Object.assign(readFileSync(path(file)), { summary: result });
    },
    /** Asserts that the import fails, names the file and the cause, and leaves no document. */
    async refuses(file, bytes, cause) {
      this.write(file, bytes);
      const { status, stderr } = await run("import", "refused", file);
      assert.equal(status, 1, `${file}: ${stderr}`);
      assert.ok(stderr.includes(` ${file}: `), stderr);
      assert.match(stderr, cause);
      await assert.rejects(doc("refused").call("info"), { code: "not-found" });
    },
  };
}

export const notesOf = ({ summary }) => Object.fromEntries(summary.notes.map(({ text, count }) => [text, count]));

/** A Map from "x,y,z" to "#rrggbbaa". */
export async function colorsOf(doc, params) {
  const blocks = new Map((await doc.call("info")).blocks.map(({ id, color }) => [`${id}/0`, color?.padEnd(9, "f")]));
  return new Map([...(await doc.cells(params))].map(([place, cell]) => [place, blocks.get(cell)]));
}
