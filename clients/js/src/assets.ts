// Atlas images, over HTTP.
import { expect } from "./checks.js";
import { type ErrorCode, VoxsyncError, explain } from "./error.js";
import type { Target } from "./host.js";

export interface Asset {
  /** For a blockset's `asset`. */
  hash: string;
  type: string;
  bytes: number;
}

async function send({ url, tokens }: Target, path: string, init: RequestInit): Promise<Blob> {
  const attempt = () => fetch(`${url}/${path}`, { ...init, headers: { authorization: `Bearer ${tokens.current}` } });
  try {
    let response = await attempt();
    if (response.status === 401 && tokens.canRefresh && (await tokens.refresh())) response = await attempt();
    if (response.ok) return await response.blob();
    const { error } = parse<{ error: { code: ErrorCode; message: string } }>(await response.text());
    throw new VoxsyncError(error?.code ?? "protocol", error?.message ?? `${url}: HTTP status ${response.status}`);
  } catch (cause) {
    throw explain("network", url, cause);
  }
}

/** Something else than the server may have answered, such as a proxy with a page to sign in. */
function parse<Reply>(text: string): Partial<Reply> {
  try {
    return { ...(JSON.parse(text) as Reply) };
  } catch {
    return {};
  }
}

export async function uploadAsset(target: Target, image: Blob | Uint8Array): Promise<Asset> {
  const reply = await send(target, "assets", { method: "PUT", body: image as BodyInit });
  const asset = parse<Asset>(await reply.text());
  if (typeof asset.hash !== "string") throw new VoxsyncError("protocol", `${target.url}: the reply names no asset`);
  return asset as Asset;
}

export async function fetchAsset(target: Target, hash: string): Promise<Blob> {
  expect(/^[0-9a-f]{64}$/.test(hash), "hash", "64 of 0-9a-f");
  const image = await send(target, `assets/${hash}`, {});
  if (!image.type.startsWith("image/")) throw new VoxsyncError("protocol", `${target.url}: the reply is no image`);
  return image;
}
