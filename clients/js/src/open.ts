import { platform } from "#platform";
import { Core } from "./core.js";
import { createCouriers } from "./couriers.js";
import { VoxelDocument } from "./document.js";
import { VoxsyncError, explain } from "./error.js";
import { Host, type Target } from "./host.js";
import { JobMesher, type MesherOptions } from "./mesher.js";
import type { Area } from "./model.js";
import { type TokenSource, Tokens } from "./tokens.js";

export interface Options {
  /** The server, such as "http://127.0.0.1:7464". It may have a path, behind a proxy. */
  url: string | URL;
  document: string;
  /** A function is called at the start, and again before each token expires. */
  token: TokenSource;
  /** "all" unless given. */
  area?: Area;
  /** In Node.js: where open edits are kept across a restart. Browsers use IndexedDB. */
  file?: string;
  /** False keeps open edits in memory only. */
  keep?: boolean;
  /** That of an earlier client, to go on with its undo history. One client at a time may have it. */
  clientId?: string;
  /** Between two checks of the local copy against the server's digest. 30 s unless given. */
  checkMs?: number;
  /** Where voxsync.wasm is, if not beside the SDK's script. */
  wasm?: string | URL;
}

let compiled: Promise<WebAssembly.Module> | undefined;

function compile(wasm: Options["wasm"]): Promise<WebAssembly.Module> {
  return (compiled ??= platform.compile(wasm).catch((cause: unknown) => {
    compiled = undefined;
    throw explain("network", "cannot load voxsync.wasm", cause);
  }));
}

/** For the jobs that a document's mesher packs. */
export async function loadMesher(options: MesherOptions & Pick<Options, "wasm"> = {}): Promise<JobMesher> {
  return new JobMesher(await Core.instantiate(await compile(options.wasm)), options);
}

function documentUrl({ url, document }: Options): string {
  const server = String(url).replace(/^ws/, "http");
  if (!/^https?:\/\/[^/]/.test(server) || !URL.canParse(server)) {
    throw new VoxsyncError("invalid", `url: expected http://, https://, ws:// or wss:// and a host, not "${server}"`);
  }
  if (typeof document !== "string" || !/^(?!\.)[\w.-]{1,64}$/.test(document)) {
    throw new VoxsyncError("invalid", "document: a name is 1 to 64 of A-Za-z0-9._- and does not start with a dot");
  }
  const { origin, pathname } = new URL(server);
  return `${origin}${pathname.replace(/\/$/, "")}/v1/docs/${document}`;
}

/** Gives the document without waiting for the server. It takes edits at once, and keeps trying to connect. */
export async function open(options: Options): Promise<VoxelDocument> {
  const { document, area, file, keep = true, clientId, checkMs } = options;
  const url = documentUrl(options);
  const tokens = new Tokens(options.token);
  const [module] = await Promise.all([compile(options.wasm), tokens.canRefresh && tokens.refresh()]);
  const target: Target = { module, document, url, tokens };
  const shelf = keep ? await platform.openShelf({ url, file, claims: tokens.claims }) : undefined;
  try {
    const host = await Host.create(target, { mirrors: true, area, clientId, checkMs }, shelf?.own);
    return new VoxelDocument(target, host, shelf, await createCouriers(target, shelf?.takeLeftovers?.() ?? []));
  } catch (error) {
    shelf?.close?.();
    throw error;
  }
}

/** Gives the document once it has its whole area. It fails if the first attempt does; later it reconnects. */
export async function connect(options: Options): Promise<VoxelDocument> {
  const document = await open(options);
  const failure = await new Promise<VoxsyncError | undefined>((resolve) => {
    const check = () => {
      const { state, synced, cause, storageError } = document.status;
      if (!cause && !storageError && !(state === "online" && synced)) return;
      document.off("status", check);
      resolve(cause ?? storageError);
    };
    document.on("status", check);
    check();
  });
  if (!failure) return document;
  await document.close();
  throw failure;
}
