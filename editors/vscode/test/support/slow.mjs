// A target that counts its steps, and can start from any of them. Its argument is the milliseconds for each.

import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const stepMs = Number(process.argv[2] ?? 10);
let now = 0;

/** @type {Record<string, (params: {count: number, step: number}) => unknown>} */
const methods = {
  initialize: () => ({ protocol: 1, name: "slow", version: "1", capabilities: { snapshots: true, draw: true } }),
  reset: () => void (now = 0),
  restore: ({ step }) => void (now = step),
  run: ({ count }) => setTimeout(stepMs * count, { checksums: Array.from({ length: count }, () => (++now).toString(16)) }),
  checksum: () => ({ checksum: now.toString(16) }),
  snapshot: () => ({ snapshot: "AA==" }),
  draw: () => ({ shapes: [{ kind: "text", text: String(now), height: 1 }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {unknown} */
  const request = JSON.parse(line);
  const { id, method, params } = /** @type {{id: number, method: string, params: {count: number, step: number}}} */ (request);
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: (await methods[method]?.(params)) ?? null }));
}
