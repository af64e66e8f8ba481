// The target protocol's plumbing, which knows nothing of Rapier.
// See docs/target-protocol.md.

import { createInterface } from "node:readline";

/**
 * A flat shape, in world units with y up.
 * @typedef {object} Shape
 * @property {"circle" | "rect" | "line" | "polygon" | "text"} kind
 * @property {number} [x]
 * @property {number} [y]
 * @property {number} [radius]
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [angle]
 * @property {number[]} [points]
 * @property {string} [text]
 * @property {string} [color]
 * @property {boolean} [outline]
 * @property {string} [entity]
 */

/** @typedef {{fixedDeltaTime: number, seed?: number | string, configuration?: unknown}} Setup */
/** @typedef {{from: number, count: number, inputs: {step: number, payload: unknown}[], checksums: boolean}} Batch */

/**
 * @typedef {object} Target
 * @property {string} name
 * @property {string} version
 * @property {(setup: Setup) => void} reset
 * @property {(payloads: unknown[]) => void} step Applies one step's inputs, then runs it.
 * @property {() => number} checksum
 * @property {() => Uint8Array} snapshot
 * @property {(snapshot: Buffer) => void} restore
 * @property {() => unknown} state
 * @property {() => Shape[]} draw
 */

/**
 * Answers requests until stdin closes. Meanwhile prints go to stderr.
 * @param {Target} target
 * @returns {Promise<void>}
 */
export async function serve(target) {
  const send = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);

  for await (const line of createInterface({ input: process.stdin })) {
    if (line.trim() !== "") send(reply(target, line) + "\n");
  }
}

/**
 * @param {Target} target
 * @param {string} line
 * @returns {string}
 */
function reply(target, line) {
  let id = null;
  let code = -32700;
  try {
    const request = JSON.parse(line);
    id = request?.id ?? null;
    code = -32601;
    const method = methods.get(request?.method);
    if (!method) throw new Error(`there is no method ${JSON.stringify(request?.method)}`);
    code = -32000;
    return stringify({ jsonrpc: "2.0", id, result: method(target, request.params) ?? null });
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return stringify({ jsonrpc: "2.0", id, error: { code, message } });
  }
}

/** @type {[string, (target: Target, params: Setup & Batch & {snapshot: string}) => unknown][]} */
const methodList = [
  ["initialize", ({ name, version }) => ({ protocol: 1, name, version, capabilities })],
  ["reset", (target, setup) => target.reset(setup)],
  ["run", run],
  ["checksum", (target) => ({ checksum: hex(target.checksum()) })],
  ["snapshot", (target) => ({ snapshot: Buffer.from(target.snapshot()).toString("base64") })],
  ["restore", (target, { snapshot }) => target.restore(Buffer.from(snapshot, "base64"))],
  ["state", (target) => ({ state: target.state() })],
  ["draw", (target) => ({ shapes: target.draw().filter(isDrawable) })],
];
const methods = new Map(methodList);
const capabilities = { inputs: true, snapshots: true, state: true, draw: true };

/**
 * @param {Target} target
 * @param {Batch} batch
 * @returns {{checksums: string[]}}
 */
function run(target, batch) {
  const checksums = [];
  for (let step = batch.from, next = 0; step < batch.from + batch.count; step++) {
    const payloads = [];
    while (batch.inputs[next]?.step === step) payloads.push(batch.inputs[next++].payload);
    try {
      target.step(payloads);
      if (batch.checksums) checksums.push(hex(target.checksum()));
    } catch (cause) {
      throw new Error(`running step ${step} to ${step + 1}: ${cause instanceof Error ? cause.message : cause}`, { cause });
    }
  }
  return { checksums };
}

/**
 * @param {number} checksum
 * @returns {string}
 */
export function hex(checksum) {
  return checksum.toString(16).padStart(16, "0");
}

/**
 * @param {Shape} shape
 * @returns {boolean}
 */
function isDrawable(shape) {
  return Object.values(shape).flat().every((value) => typeof value !== "number" || Number.isFinite(value));
}

/**
 * JSON.stringify for plain data, except that it keeps -0, NaN and the infinities.
 * @param {unknown} value
 * @returns {string}
 */
function stringify(value) {
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "number" && !Number.isFinite(value)) return `"${value}"`;
  if (Array.isArray(value)) return `[${value.map(stringify).join()}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${stringify(member)}`);
  return `{${members.join()}}`;
}
