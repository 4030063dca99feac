// A socket client that follows docs/protocol.md, and checks each frame against it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import WebSocket from "ws";
import { Mirror } from "./mirror.mjs";
import { Refusal } from "./refusal.mjs";
import { Roster } from "./roster.mjs";
import { JSON_TEXT, MSGPACK } from "./spellings.mjs";
import { within } from "./wait.mjs";

const FRAME_BYTES = 2 ** 20;

export class Peer {
  /** All that has come, in order. */
  messages = [];
  /** The last `seq` that was sent, and the last that was settled. */
  seq = 0;
  settled = 0;
  welcome;
  roster = new Roster();
  /** Of all frames that have come. */
  bytes = 0;
  closed = false;
  /** The first breach of the protocol that was seen. */
  fault;
  #requests = 0;
  #waiters = new Set();

  /** `mirror` is one that an earlier connection has kept; `socket` holds options for `ws`. */
  constructor(url, { spelling = MSGPACK, mirror = new Mirror(), socket } = {}) {
    this.spelling = spelling;
    this.mirror = mirror;
    this.socket = new WebSocket(url, socket);
    this.socket.on("message", (frame, binary) => this.#handle(() => this.#takeFrame(frame, binary)));
    this.socket.on("close", () => this.#handle(() => (this.closed = true)));
    this.socket.on("error", (error) => {
      // The network's errors come with a killed server; those of `ws` are about bad frames.
      if (error.code?.startsWith("WS_ERR")) this.fault ??= error;
    });
    this.opened = within(once(this.socket, "open"), "the socket to open");
  }

  send(messageOrArray) {
    this.sendBytes(this.spelling.encode(messageOrArray));
  }

  sendBytes(bytes) {
    this.socket.send(bytes, { binary: this.spelling.binary });
  }

  all(type) {
    return this.messages.filter((message) => message.type === type);
  }

  get entries() {
    return this.all("revisions").flatMap(({ entries }) => entries);
  }

  /** What a later `hello` sends as `resume`. */
  get resumePoint() {
    return { epoch: this.welcome.epoch, revision: this.mirror.revision };
  }

  /** Waits until `probe` gives something. If the connection ends first, throws its `error` as a Refusal. */
  async until(probe, what, patienceMs) {
    let check;
    const outcome = new Promise((resolve, reject) => {
      check = () => {
        const found = !this.fault && probe();
        if (found) resolve(found);
        else if (this.fault || this.closed) reject(this.fault ?? this.#whyClosed(what));
      };
    });
    this.#waiters.add(check);
    check();
    return within(outcome, what, patienceMs).finally(() => this.#waiters.delete(check));
  }

  /** Waits for the first message of a type that passes `test`, among those from index `from` on. */
  message(type, test = () => true, from = 0) {
    let next = from;
    return this.until(() => {
      while (next < this.messages.length && !(this.messages[next].type === type && test(this.messages[next]))) next++;
      return this.messages[next];
    }, `the message ${type}`);
  }

  /** Never resolves: throws the Refusal with which the server ends the connection. */
  ending(patienceMs) {
    return this.until(() => false, "an error", patienceMs);
  }

  /** Waits until the mirror is whole, at that revision or later. */
  reach(revision) {
    return this.until(() => this.mirror.synced && this.mirror.revision >= revision, `revision ${revision}`);
  }

  /** Sends a submit without waiting, and gives its `seq`. */
  post(commands, fields) {
    this.send({ type: "submit", seq: ++this.seq, commands, ...fields });
    return this.seq;
  }

  settle(seq = this.seq) {
    return this.until(() => this.settled >= seq, `the ack of ${seq}`);
  }

  /** Gives the revision of the `ack`, or throws the rejection. */
  async submit(commands, fields) {
    const from = this.messages.length;
    const seq = this.post(commands, fields);
    const ack = await this.message("ack", (message) => message.seq >= seq, from);
    const rejection = this.messages.slice(from).find((message) => message.type === "rejected" && message.seq === seq);
    if (rejection) throw new Refusal(rejection);
    return ack.revision;
  }

  /** Submits an undo or a redo, and gives how much it left alone. */
  async revert(command) {
    await this.submit([command]);
    return this.all("ack").at(-1).leftAlone ?? 0;
  }

  async call(method, params) {
    const from = this.messages.length;
    const id = ++this.#requests;
    this.send({ type: "request", id, method, params });
    const { result, error } = await this.message("response", (message) => message.id === id, from);
    if (error) throw new Refusal(error);
    return result;
  }

  show(state) {
    this.send({ type: "presence", state });
  }

  /** Waits until it has heard that `other` has this state, which is undefined for none. */
  see(other, state) {
    return this.until(() => isDeepStrictEqual(this.roster.states.get(other.welcome.peer), state), "a presence");
  }

  /** Waits until its list of peers is just these. */
  list(...peers) {
    const listed = this.roster.peers;
    const isListed = ({ welcome }) => listed.has(welcome.peer);
    return this.until(() => listed.size === peers.length && peers.every(isListed), "the list of peers");
  }

  async changeArea(area) {
    const from = this.messages.length;
    this.send({ type: "area", area });
    await this.message("area", (message) => isDeepStrictEqual(message.area, area), from);
    await this.reach(0);
  }

  /** Drops the connection as a failing network would, and waits until nothing more can arrive. */
  drop() {
    this.socket.terminate();
    return this.until(() => this.closed, "the socket to close");
  }

  #whyClosed(what) {
    const last = this.messages.at(-1);
    if (last?.type === "error") return new Refusal(last);
    return new Error(`the connection closed without an error while waiting for ${what}`);
  }

  #handle(event) {
    try {
      event();
    } catch (error) {
      this.fault ??= error;
    }
    this.#waiters.forEach((check) => check());
  }

  #takeFrame(frame, binary) {
    assert.ok(frame.length < FRAME_BYTES, `a frame of ${frame.length} bytes`);
    this.bytes += frame.length;
    for (const message of [(binary ? MSGPACK : JSON_TEXT).decode(frame)].flat()) {
      // Without a hello that it can read, the server cannot know the spelling.
      if (this.welcome || message.type !== "error") assert.equal(binary, this.spelling.binary, "the spelling");
      this.#check(message);
      this.mirror.receive(message, this.spelling);
      this.roster.receive(message);
      if (message.type === "welcome") {
        this.welcome = message;
        this.seq = Math.max(this.seq, message.seq);
      }
      if (message.type === "welcome" || message.type === "ack") this.settled = message.seq;
      this.messages.push(message);
    }
  }

  #check({ type, seq, revision, retry }) {
    assert.notEqual(this.messages.at(-1)?.type, "error", "nothing follows an error");
    if (type === "error") assert.equal(typeof retry, "boolean");
    else assert.equal(type === "welcome", this.messages.length === 0, "the welcome comes first, once");
    if (type === "rejected" || type === "ack") assert.ok(seq > this.settled, `${type} of the settled ${seq}`);
    if (type === "ack") assert.ok(revision <= this.mirror.revision, "an ack comes after its revision");
  }
}
