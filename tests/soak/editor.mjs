// An honest user with a replica, who stays for the whole soak.
import assert from "node:assert/strict";
import { connect, record } from "../e2e/sdk/support.mjs";
import { REDO, UNDO, box } from "../e2e/support/commands.mjs";
import { anyCommand } from "../e2e/support/random-commands.mjs";
import { Random } from "../e2e/support/random.mjs";
import { eventually, within } from "../e2e/support/wait.mjs";

/** How far from the origin areas go. */
const ROAMING = 200;

/** What a sound server may say to a well-formed request that has lost a race. */
const LOST_RACES = ["invalid", "not-found", "exists", "conflict"];

export const unlessOutrun = (promise) =>
  promise.catch((error) => {
    if (!LOST_RACES.includes(error.code)) throw error;
  });

export function anyArea(random) {
  const { x, z } = random.point(-ROAMING, ROAMING);
  return box([x, -32, z], [x + 40, 96, z + 40]);
}

export class Editor {
  #doc;
  #client;
  #random;
  #roams;
  #divergences;

  /** Every second one has only an area. */
  static async start(t, doc, number) {
    const editor = new Editor();
    const token = doc.server.token({ user: `editor-${number}`, role: "editor" });
    editor.#doc = doc;
    editor.#random = new Random(1 + number);
    editor.#roams = number % 2 === 1 || doc.name === "land";
    const area = editor.#roams ? anyArea(editor.#random) : "all";
    editor.#client = await connect(t, doc, { token, area, keep: false, checkMs: 5000 });
    editor.#divergences = record(editor.#client, "diverged");
    return editor;
  }

  async act() {
    const client = this.#client;
    const random = this.#random;
    assert.deepEqual(this.#divergences, []);
    assert.equal(client.status.state, "online", client.status.cause);
    client.setPresence({ cursor: random.point(-50, 50) });
    if (this.#roams && random.between(0, 50) === 0) client.setArea(anyArea(random));
    await within(unlessOutrun(client.submit([this.#command()])), "an edit");
  }

  widen() {
    this.#client.setArea("all");
    return within(this.#client.synced(), "the whole document");
  }

  async assertAgrees() {
    const digest = await this.#doc.digest();
    await eventually(() => this.#client.status.synced && this.#client.digest() === digest, "a replica to agree");
    assert.deepEqual(this.#divergences, []);
  }

  #command() {
    const random = this.#random;
    const draw = random.between(0, 100);
    if (draw < 5) return random.pick([UNDO, UNDO, REDO]);
    const outline = this.#client.info();
    if (draw >= 20) return random.scatter(random.pick(outline.layers)?.id ?? "missing", random.between(1, 9), 24);
    // To turn or merge a whole terrain at this rate would be a test of something else.
    const layers = outline.layers.filter(({ generator }) => !generator);
    return anyCommand(random, { document: { outline: { ...outline, layers } } });
  }
}
