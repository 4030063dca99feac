// The region files in a server's data folder.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export function regionFiles(server) {
  const regions = join(server.data, "regions");
  if (!existsSync(regions)) return [];
  return readdirSync(regions)
    .flatMap((document) => readdirSync(join(regions, document)).map((name) => join(regions, document, name)))
    .filter((path) => path.endsWith(".vxr"));
}
