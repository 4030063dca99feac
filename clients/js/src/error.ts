/** The codes of the protocol, and three for when the server has not said anything. */
export type ErrorCode =
  | "invalid" | "not-found" | "exists" | "conflict" | "unauthorized" | "forbidden" | "too-large" | "busy" | "storage"
  /** There is no connection, or a silent one. */
  | "network"
  /** What answered is not a voxsync server. */
  | "protocol"
  /** No answer will come. It may or may not have taken effect. */
  | "abandoned";

export class VoxsyncError extends Error {
  override readonly name = "VoxsyncError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** Says what could not be done because of `cause`, unless that is one of ours. */
export function explain(code: ErrorCode, what: string, cause: unknown): VoxsyncError {
  if (cause instanceof VoxsyncError) return cause;
  return new VoxsyncError(code, `${what}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
}

export function ignore(): void {}
