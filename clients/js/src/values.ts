// Writes and reads trees of `struct vx_value` (doc/value.h) in the module's memory. A value is four
// words: its type, its size, and then a number or an address.
import { VoxsyncError } from "./error.js";

export type Address = number;

const enum Type { Nil, Bool, Int, Real, Str, Bin, Array, Map }

const VALUE_BYTES = 16;
const WORD = 2 ** 32;
/** Of a command. With a submit around it, it stays within the protocol's 64. */
const MAX_DEPTH = 60;
/** Up to this length, a loop is quicker than a call to TextEncoder or TextDecoder. */
const SHORT_TEXT = 32;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

interface Allocator {
  memory: WebAssembly.Memory;
  allocate: (size: number) => Address;
  dropArguments: () => void;
}

function refuse(what: string): never {
  throw new VoxsyncError("invalid", `${what} cannot be sent`);
}

export class Values {
  readonly #module: Allocator;
  #bytes = new Uint8Array();
  #words = new Int32Array();
  #reals = new Float64Array();
  #scopes = 0;
  /** Short strings by their hash: the same few keys and ids come again and again. */
  readonly #known = new Array<string>(1024).fill("");

  constructor(module: Allocator) {
    this.#module = module;
  }

  /** What `write` has written lasts until the outermost scope ends. */
  scope<T>(work: () => T): T {
    this.#scopes++;
    try {
      return work();
    } finally {
      if (--this.#scopes === 0) this.#module.dropArguments();
    }
  }

  write(value: unknown): Address {
    const at = this.#allocate(VALUE_BYTES);
    this.#put(at, value, 0);
    return at;
  }

  /** An array of values that have been written. */
  join(items: Address[]): Address {
    const at = this.#allocate(VALUE_BYTES);
    const first = this.#open(at, Type.Array, items.length, items.length * VALUE_BYTES);
    items.forEach((item, index) => this.#bytes.copyWithin(first + index * VALUE_BYTES, item, item + VALUE_BYTES));
    return at;
  }

  read(at: Address): unknown {
    this.#follow();
    return this.#get(at);
  }

  /** Without a size, it ends in a NUL. */
  text(at: Address, size?: number): string {
    this.#follow();
    return this.#getText(at, size ?? this.#bytes.indexOf(0, at) - at);
  }

  copy(at: Address, size: number): ArrayBuffer {
    this.#follow();
    return this.#bytes.slice(at, at + size).buffer;
  }

  word(at: Address, index: number): number {
    this.#follow();
    return this.#words[(at >> 2) + index];
  }

  words(at: Address, count: number): number[] {
    const words: number[] = [];
    while (words.length < count) words.push(this.word(at, words.length));
    return words;
  }

  /** Growing the memory empties the views of it. */
  #follow(): void {
    if (this.#bytes.length > 0) return;
    const { buffer } = this.#module.memory;
    this.#bytes = new Uint8Array(buffer);
    this.#words = new Int32Array(buffer);
    this.#reals = new Float64Array(buffer);
  }

  #allocate(size: number): Address {
    const at = size < 2 ** 31 ? this.#module.allocate(size) : 0;
    if (at === 0) throw new VoxsyncError("busy", "out of memory");
    this.#follow();
    return at;
  }

  #set(at: Address, type: Type, size: number, low: number, high: number): void {
    const words = this.#words;
    const word = at >> 2;
    words[word] = type;
    words[word + 1] = size;
    words[word + 2] = low;
    words[word + 3] = high;
  }

  #open(at: Address, type: Type, size: number, bytes: number): Address {
    const content = this.#allocate(bytes);
    this.#set(at, type, size, content, 0);
    return content;
  }

  #put(at: Address, value: unknown, depth: number): void {
    if (typeof value === "number") this.#putNumber(at, value);
    else if (typeof value === "string") this.#putText(at, value);
    else if (typeof value === "boolean") this.#set(at, Type.Bool, 0, Number(value), 0);
    else if (value === null || value === undefined) this.#set(at, Type.Nil, 0, 0, 0);
    else if (typeof value !== "object") refuse(`a ${typeof value}`);
    else if (depth === MAX_DEPTH) refuse(`a value that is nested more than ${MAX_DEPTH} deep`);
    else if (Array.isArray(value)) this.#putArray(at, value, depth);
    else if (value instanceof Uint8Array) this.#putBytes(at, Type.Bin, value);
    else if (ArrayBuffer.isView(value) && "length" in value) this.#putArray(at, value as Int32Array, depth);
    else this.#putMap(at, value as Record<string, unknown>, depth);
  }

  #putNumber(at: Address, value: number): void {
    if (Number.isSafeInteger(value)) {
      this.#set(at, Type.Int, 0, value | 0, Math.floor(value / WORD));
      return;
    }
    if (!Number.isFinite(value)) refuse(String(value));
    this.#set(at, Type.Real, 0, 0, 0);
    this.#reals[(at >> 3) + 1] = value;
  }

  #putText(at: Address, text: string): void {
    if (text.length <= SHORT_TEXT) {
      const first = this.#open(at, Type.Str, text.length, text.length);
      const bytes = this.#bytes;
      let all = 0;
      for (let i = 0; i < text.length; i++) all |= bytes[first + i] = text.charCodeAt(i);
      if (all < 0x80) return;
    }
    if (/\p{Surrogate}/u.test(text)) refuse("a string with half of a surrogate pair");
    this.#putBytes(at, Type.Str, encoder.encode(text));
  }

  #putBytes(at: Address, type: Type, bytes: Uint8Array): void {
    const first = this.#open(at, type, bytes.length, bytes.length);
    this.#bytes.set(bytes, first);
  }

  #putArray(at: Address, items: ArrayLike<unknown>, depth: number): void {
    const { length } = items;
    const first = this.#open(at, Type.Array, length, length * VALUE_BYTES);
    for (let i = 0; i < length; i++) this.#put(first + i * VALUE_BYTES, items[i], depth + 1);
  }

  #putMap(at: Address, map: Record<string, unknown>, depth: number): void {
    const keys = Object.keys(map);
    // A Map, a Set, a Date and the like have no keys, and would arrive empty.
    const kind = keys.length > 0 ? "Object" : Object.prototype.toString.call(map).slice("[object ".length, -1);
    if (kind !== "Object") refuse(`a ${kind}`);
    const first = this.#open(at, Type.Map, 0, 2 * keys.length * VALUE_BYTES);
    let size = 0;
    for (const key of keys) {
      const value = map[key];
      if (value === undefined) continue;
      const pair = first + 2 * size++ * VALUE_BYTES;
      this.#putText(pair, key);
      this.#put(pair + VALUE_BYTES, value, depth + 1);
    }
    this.#set(at, Type.Map, size, first, 0);
  }

  #get(at: Address): unknown {
    const words = this.#words;
    const word = at >> 2;
    const size = words[word + 1];
    const low = words[word + 2];
    const type: Type = words[word];
    switch (type) {
      case Type.Nil: return null;
      case Type.Bool: return (low & 0xff) !== 0;
      case Type.Int: return words[word + 3] === low >> 31 ? low : words[word + 3] * WORD + (low >>> 0);
      case Type.Real: return this.#reals[(at >> 3) + 1];
      case Type.Str: return this.#getText(low, size);
      case Type.Bin: return this.#bytes.slice(low, low + size);
      case Type.Array: return this.#getArray(low, size);
      case Type.Map: return this.#getMap(low, size);
    }
  }

  #getText(first: Address, size: number): string {
    const bytes = this.#bytes;
    if (size > SHORT_TEXT) return decoder.decode(bytes.subarray(first, first + size));
    let hash = 0;
    for (let i = 0; i < size; i++) hash = (hash * 31 + bytes[first + i]) & 1023;
    const known = this.#known[hash];
    let same = 0;
    while (same < size && known.charCodeAt(same) === bytes[first + same]) same++;
    if (same === size && known.length === size) return known;
    const text = decoder.decode(bytes.subarray(first, first + size));
    // Only in ASCII are the bytes and the characters the same.
    if (text.length === size) this.#known[hash] = text;
    return text;
  }

  #getArray(first: Address, size: number): unknown[] {
    const items = new Array<unknown>(size);
    for (let i = 0; i < size; i++) items[i] = this.#get(first + i * VALUE_BYTES);
    return items;
  }

  #getMap(first: Address, size: number): Record<string, unknown> {
    const map: Record<string, unknown> = {};
    for (let pair = first; pair < first + 2 * size * VALUE_BYTES; pair += 2 * VALUE_BYTES) {
      const key = this.#get(pair) as string;
      const value = this.#get(pair + VALUE_BYTES);
      // Assigning to this key would let a peer pick the object's prototype.
      if (key !== "__proto__") map[key] = value;
      else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
    }
    return map;
  }
}
