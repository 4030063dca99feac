// A server that fails its test if it ever takes much memory.
import { startServer } from "./server.mjs";

const CAP_MIB = 384;

/** AddressSanitizer ends the process at the cap. It reserves too much address space for a limit on that. */
export const startCapped = (t, flags) =>
  startServer(t, { flags, env: { ASAN_OPTIONS: `hard_rss_limit_mb=${CAP_MIB}:quarantine_size_mb=16` } });
