// A target of one bouncing ball, for tests to break and mend. With --record it prints a recording of itself.

import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

const bounce = 0.75;
let [y, vy] = [8, 0];

function step() {
  vy -= 1 / 128;
  y += vy;
  if (y < 0) [y, vy] = [0, -vy * bounce];
  return checksum();
}

const checksum = () => createHash("sha256").update(`${y} ${vy}`).digest("hex").slice(0, 16);
const state = () => `{"ball":{"y":${y},"vy":${vy}},"serial":18446744073709551615,"tilt":-0,"owner":"<img src=x onerror=alert(1)>"}`;

/** @type {Record<string, (params: {count: number}) => unknown>} */
const methods = {
  initialize: () => ({ protocol: 1, name: "ball", version: "1", capabilities: { state: true, draw: true } }),
  reset() {
    [y, vy] = [8, 0];
    console.error("<b>ball dropped</b>");
    return null;
  },
  run: ({ count }) => ({ checksums: Array.from({ length: count }, step) }),
  checksum: () => ({ checksum: checksum() }),
  draw: () => ({ shapes: [{ kind: "line", points: [-5, -0.5, 5, -0.5] }, { kind: "circle", y, radius: 0.5, entity: "ball" }] }),
};

if (process.argv.includes("--record")) {
  console.log(`{"replay":1,"target":{"name":"ball","version":"1"}}`);
  for (let at = 0; at <= 200; at++, step()) console.log(`{"step":${at},"checksum":"${checksum()}","state":${state()}}`);
  console.log(`{"step":200,"end":true}`);
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    /** @type {unknown} */
    const request = JSON.parse(line);
    const { id, method, params } = /** @type {{id: number, method: string, params: {count: number}}} */ (request);
    const result = method === "state" ? `{"state":${state()}}` : JSON.stringify(methods[method]?.(params));
    console.log(`{"jsonrpc":"2.0","id":${id},"result":${result}}`);
  }
}
