// Puts files for browsers where a C build's voxsyncd serves them.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";

/** Gives a function that writes a file, with the twin that goes to browsers that take gzip. */
export function publisher(buildFolder) {
  const served = resolve(buildFolder, "share/voxsync/web");
  return (name, bytes) => {
    const path = join(served, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
    writeFileSync(`${path}.gz`, gzipSync(bytes, { level: 9 }));
  };
}
