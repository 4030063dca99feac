// Prints the median time of one disk sync: node disk-sync.mjs FILE INTERVAL_US COUNT
// It overwrites one block in place. That is the cheapest durable write, so subtracting it from a
// latency never forgives too much.
import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { median } from "./median.mjs";

const [file, intervalUs, count] = process.argv.slice(2);
const fd = openSync(file, "w");
const block = Buffer.alloc(4096);
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

function timeOneSync() {
  Atomics.wait(neverSignalled, 0, 0, intervalUs / 1000);
  writeSync(fd, block, 0, block.length, 0);
  const start = performance.now();
  fdatasyncSync(fd);
  return performance.now() - start;
}

console.log(JSON.stringify({ syncMs: median(Array.from({ length: count }, timeOneSync)) }));
closeSync(fd);
