import { VoxsyncError, explain } from "./error.js";

export type TokenSource = string | (() => string | Promise<string>);

/** Unverified: they only say whose journals these are. */
export interface Claims { sub: string; role: string }

/** The latest token, which a document shares with its couriers and its assets. */
export class Tokens {
  current = "";
  /** Why the last refresh gave none. */
  error: VoxsyncError | undefined;
  readonly #callback: (() => string | Promise<string>) | undefined;
  #refreshing: Promise<string> | undefined;

  constructor(source: TokenSource) {
    if (typeof source === "function") this.#callback = source;
    else if (typeof source === "string" && source !== "") this.current = source;
    else throw new VoxsyncError("invalid", "token: expected a string, or a function that gives one");
  }

  get canRefresh(): boolean {
    return this.#callback !== undefined;
  }

  get claims(): Claims | undefined {
    try {
      const payload = this.current.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
      const { sub, role } = JSON.parse(atob(payload)) as Claims;
      return { sub, role };
    } catch {
      // The server says what is wrong with it.
      return undefined;
    }
  }

  /** Gives a new token, or "" if none is to be had now. */
  refresh(): Promise<string> {
    return (this.#refreshing ??= this.#ask().finally(() => (this.#refreshing = undefined)));
  }

  async #ask(): Promise<string> {
    try {
      const token: unknown = await this.#callback?.();
      if (typeof token !== "string" || token === "") throw new Error("it gave no token");
      this.error = undefined;
      return (this.current = token);
    } catch (cause) {
      this.error = explain("unauthorized", "the token callback failed", cause);
      return "";
    }
  }
}
