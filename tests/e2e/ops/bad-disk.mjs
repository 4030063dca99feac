import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildFolder } from "../support/server.mjs";

/** A server that is given its `env` has syncs that "fail" or "hang" from `turn` until `mend`. */
export function badDisk(t) {
  const folder = mkdtempSync(join(tmpdir(), "voxsync-disk-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return {
    env: {
      BAD_DISK: folder,
      LD_PRELOAD: join(buildFolder, "lib/libbad_disk.so"),
      ASAN_OPTIONS: "verify_asan_link_order=0",
    },
    turn: (how) => writeFileSync(join(folder, how), ""),
    mend: (how) => rmSync(join(folder, how)),
  };
}
