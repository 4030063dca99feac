// The protocol's two spellings.
import { decode, encode } from "@msgpack/msgpack";

export const MSGPACK = {
  name: "MessagePack",
  binary: true,
  contentType: "application/msgpack",
  // The default depth is too close to the server's limit for the tests that cross it.
  encode: (value) => encode(value, { maxDepth: 1000 }),
  decode,
  bytes: (value) => value,
};

// A Buffer has turned itself into an object by the time that it is `value`.
function withBase64(key, value) {
  return value?.type === "Buffer" ? this[key].toString("base64") : value;
}

export const JSON_TEXT = {
  name: "JSON",
  binary: false,
  contentType: "application/json",
  encode: (value) => Buffer.from(JSON.stringify(value, withBase64)),
  decode: (bytes) => JSON.parse(bytes.toString()),
  bytes: (value) => Buffer.from(value, "base64"),
};

export const SPELLINGS = [MSGPACK, JSON_TEXT];

/** `fields` with a field of padding, so that they are encoded in exactly so many bytes. */
export function padded(spelling, fields, bytes) {
  const withPadding = (length) => ({ ...fields, padding: "p".repeat(length) });
  // A first guess this close gives the string a header of its final size.
  const guess = bytes - 1024;
  return withPadding(guess + bytes - spelling.encode(withPadding(guess)).length);
}
