// The server's "no", whichever way it came.
import assert from "node:assert/strict";

export class Refusal extends Error {
  constructor({ code, message }) {
    assert.ok(message.length > 0, `${code} came without a message`);
    super(message);
    this.code = code;
  }
}

/** Asserts that the server refuses with `code`, and with a message that contains each of `words`. */
export function refused(promise, code, ...words) {
  return assert.rejects(promise, (error) => {
    if (!(error instanceof Refusal)) throw error;
    assert.equal(error.code, code, `expected ${code}, got ${error.code}: ${error.message}`);
    for (const word of words) assert.ok(error.message.includes(word), `"${error.message}" does not name ${word}`);
    return true;
  });
}
