// The server's HTTP side. A token travels in a header only.
import { type ErrorCode, VoxsyncError } from "voxsync";
import { serverUrl } from "../session/server.js";
import { keyFor, noteRefusal } from "./keys.js";

export interface Progress { loaded: number; total: number }

export interface Sending {
  signal?: AbortSignal;
  onUpload?: (progress: Progress) => void;
  onDownload?: (progress: Progress) => void;
}

interface Request extends Sending { method: "GET" | "POST" | "PUT"; token?: string; body?: Blob | string }

/** Not fetch, which tells nothing of an upload's progress. */
function exchange(path: string, { method, token, body, signal, onUpload, onDownload }: Request) {
  return new Promise<XMLHttpRequest>((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, new URL(`v1/${path}`, serverUrl));
    if (token) request.setRequestHeader("authorization", `Bearer ${token}`);
    request.responseType = "blob";
    request.upload.onprogress = onUpload ?? null;
    request.onprogress = onDownload ?? null;
    request.onload = () => resolve(request);
    request.onerror = () => reject(new VoxsyncError("network", "The server cannot be reached."));
    request.onabort = () => reject(new VoxsyncError("abandoned", "It was cancelled."));
    const abort = () => request.abort();
    signal?.addEventListener("abort", abort);
    request.onloadend = () => signal?.removeEventListener("abort", abort);
    request.send(body);
  });
}

/** A proxy may have answered in the server's place. */
async function parse<Reply>(body: Blob, status: string): Promise<Reply> {
  try {
    return JSON.parse(await body.text()) as Reply;
  } catch {
    throw new VoxsyncError("protocol", `Something other than voxsync has answered: ${status}.`);
  }
}

export async function send(path: string, request: Request): Promise<Blob> {
  const { status, response } = await exchange(path, request) as { status: number; response: Blob };
  if (status === 200) return response;
  const words = `HTTP status ${status}`;
  const { error } = await parse<{ error?: { code: ErrorCode; message: string } }>(response, words);
  if (request.token && error?.code === "unauthorized") noteRefusal(request.token, error.message);
  throw new VoxsyncError(error?.code ?? "protocol", error?.message ?? words);
}

export const ask = async <Reply>(path: string, request: Request) =>
  parse<Reply>(await send(path, request), "the reply is no JSON");

export function tokenFor(name: string): string {
  const key = keyFor(name);
  if (!key) throw new VoxsyncError("forbidden", `Your access does not cover a document named “${name}”.`);
  return key.token;
}

/** A request of docs/requests.md, for a document that need not be open. */
export async function call<Result>(name: string, method: string, params = {}, signal?: AbortSignal): Promise<Result> {
  return ask(`docs/${name}/${method}`, { method: "POST", token: tokenFor(name), body: JSON.stringify(params), signal });
}

export interface Listed { name: string; revision: number; online?: { user: string; name: string }[] }

export interface Listing { docs: Listed[]; deleted?: Listed[] }

/** Also the way to learn whether a token works. */
export async function list(token: string): Promise<Listing> {
  const listing = await ask<Listing>("docs", { method: "GET", token });
  noteRefusal(token, undefined);
  return listing;
}

export const isRefusal = (error: unknown): error is VoxsyncError =>
  error instanceof VoxsyncError && error.code === "unauthorized";

/** For a `catch`: a refused token has been noted, and other trouble goes on up. */
export function allowRefusal(error: unknown): undefined {
  if (!isRefusal(error)) throw error;
}
