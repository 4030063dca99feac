// Atlas images, over HTTP.
import { type ErrorCode, VoxsyncError, explain } from "./error.js";
import type { Target } from "./host.js";

export interface Asset {
  /** For a blockset's `asset`. */
  hash: string;
  type: string;
  bytes: number;
}

async function send({ url, tokens }: Target, path: string, init: RequestInit): Promise<Response> {
  const attempt = () => fetch(`${url}/${path}`, { ...init, headers: { authorization: `Bearer ${tokens.current}` } })
    .catch((cause: unknown) => Promise.reject(explain("network", url, cause)));
  let response = await attempt();
  if (response.status === 401 && tokens.canRefresh && (await tokens.refresh())) response = await attempt();
  if (response.ok) return response;
  const { error } = (await response.json().catch(() => ({}))) as { error?: { code: ErrorCode; message: string } };
  throw new VoxsyncError(error?.code ?? "protocol", error?.message ?? `${url}: HTTP status ${response.status}`);
}

export async function uploadAsset(target: Target, image: Blob | Uint8Array): Promise<Asset> {
  const response = await send(target, "assets", { method: "PUT", body: image as BodyInit });
  return (await response.json()) as Asset;
}

export async function fetchAsset(target: Target, hash: string): Promise<Blob> {
  return (await send(target, `assets/${encodeURIComponent(hash)}`, {})).blob();
}
