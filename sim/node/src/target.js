// What replayd needs from a simulation, and the checks on what one hands back.

import { describe } from "./checks.js";
import { stringifyState } from "./json.js";

/**
 * @template T
 * @typedef {T | Promise<T>} Awaitable
 */

/**
 * A BigInt of up to 64 bits, a safe integer, or up to 16 hex digits.
 * @typedef {bigint | number | string} Checksum
 */

/**
 * What a new world is made from.
 * @typedef {object} Setup
 * @property {number} fixedDeltaTime The length of a step, in seconds.
 * @property {number | bigint} [seed] In a replay, a BigInt exactly when it is an integer past 2^53.
 * @property {any} [configuration] Any JSON.
 */

/**
 * One item of a flat drawing, in the world's own units, with y up.
 * @typedef {object} Shape
 * @property {"circle" | "rect" | "line" | "polygon" | "text"} kind
 * @property {number} [x] Of the centre.
 * @property {number} [y] Of the centre.
 * @property {number} [radius]
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [angle] In radians, anticlockwise.
 * @property {ArrayLike<number>} [points] x0, y0, x1, y1 and so on.
 * @property {string} [text]
 * @property {string} [color] As "#rrggbb".
 * @property {boolean} [outline] Leaves the shape unfilled.
 * @property {string} [entity] The path in the state of what it shows, such as "bodies[id=17]".
 */

/**
 * A simulation that can be driven.
 * @typedef {object} Target
 * @property {string} name
 * @property {string} version
 * @property {string} [build] Changes with the code and the platform. In Node it is worked out if left out.
 * @property {boolean} [singleRun] It can be reset only once, so replayd starts a new process for every run.
 * @property {(setup: Setup) => unknown} reset Makes a new world at step 0.
 * @property {() => unknown} step Runs one fixed step.
 * @property {() => Awaitable<Checksum>} checksum Hashes everything that later steps depend on.
 * @property {(payload: any) => unknown} [applyInput] Applies one input of the current step.
 * @property {() => Awaitable<Record<string, Checksum>>} [parts] Checksums of subsystems, by name.
 * @property {() => Awaitable<Uint8Array>} [snapshot]
 * @property {(snapshot: Uint8Array, step: number) => unknown} [restore] Returns to a snapshot,
 *   perhaps of another process.
 * @property {() => unknown} [state] The fields that replayd compares and shows.
 * @property {() => Awaitable<Shape[]>} [draw] Shapes in painting order.
 */

/**
 * @param {Target} target
 * @param {string[]} [needed] Optional methods that it must have.
 */
export function checkTarget(target, needed = []) {
  const members = /** @type {Record<string, unknown>} */ (target ?? {});
  if (typeof members === "function" && !("step" in members)) {
    throw new TypeError(`the target must be an object, not a class or function: pass new ${target.name || "Game"}()`);
  }
  const methods = [
    "reset",
    "step",
    "checksum",
    ...(members.snapshot || members.restore ? ["snapshot", "restore"] : []),
    ...needed,
  ];
  for (const [key, type] of [
    ["name", "string"],
    ["version", "string"],
    ...methods.map((method) => [method, "function"]),
  ]) {
    if (typeof members[key] !== type) {
      throw new TypeError(`the target's ${key} must be a ${type}, not ${describe(members[key])}`);
    }
  }
}

/** @type {(target: Target) => string} */
let detectBuild = () => "";

/**
 * The entry for Node calls this. A browser cannot read its modules.
 * @param {(target: Target) => string} detector
 */
export function setBuildDetector(detector) {
  detectBuild = detector;
}

/**
 * Returns what a recording and the answer to initialize say of a target.
 * @param {Target} target
 */
export function infoOf(target) {
  const build = typeof target.build === "string" ? target.build : detectBuild(target);
  return { name: target.name, version: target.version, build: build || undefined };
}

/**
 * @param {unknown} checksum
 * @param {string} what
 * @returns {string} 16 hex digits, in quotes.
 */
export function checksumJSON(checksum, what = "a checksum") {
  let bits = checksum;
  if (typeof bits === "string" && /^(0x)?[0-9a-f]{1,16}$/i.test(bits)) {
    bits = BigInt(`0x${bits.replace(/^0x/i, "")}`);
  } else if (typeof bits === "number" && Number.isSafeInteger(bits)) {
    // JavaScript's bit operators make a 32-bit hash negative half of the time.
    bits = BigInt(bits === (bits | 0) ? bits >>> 0 : bits);
  }
  if (typeof bits !== "bigint" || bits < -(2n ** 63n) || bits >= 2n ** 64n) {
    throw new TypeError(`${what} is a 64-bit BigInt, a safe integer or up to 16 hex digits, not ${describe(checksum)}`);
  }
  return `"${BigInt.asUintN(64, bits).toString(16).padStart(16, "0")}"`;
}

/**
 * @param {unknown} parts
 * @returns {string}
 */
export function partsJSON(parts) {
  if (Object.prototype.toString.call(parts) !== "[object Object]") {
    throw new TypeError(`parts are an object of checksums, not ${describe(parts)}`);
  }
  const members = Object.entries(/** @type {object} */ (parts));
  const texts = members.map(([name, part]) => `${JSON.stringify(name)}:${checksumJSON(part, `the part ${name}`)}`);
  return `{${texts.join()}}`;
}

/**
 * @param {unknown} state
 * @returns {string}
 */
export function stateJSON(state) {
  // As null it would be equal on both sides, and so hide every field.
  if (state === undefined) {
    throw new TypeError("the target's state returned nothing; return an object with the fields to compare");
  }
  return stringifyState(state);
}

/**
 * @param {unknown} snapshot
 * @returns {string} Base64, in quotes.
 */
export function snapshotJSON(snapshot) {
  if (!ArrayBuffer.isView(snapshot)) throw new TypeError(`a snapshot is a Uint8Array, not ${describe(snapshot)}`);
  return base64JSON(snapshot);
}

/**
 * @param {ArrayBufferView} bytes
 * @returns {string} Base64, in quotes.
 */
export function base64JSON({ buffer, byteOffset, byteLength }) {
  if (typeof Buffer === "function") return `"${Buffer.from(buffer, byteOffset, byteLength).toString("base64")}"`;
  const piece = 8192; // A call takes only so many arguments.
  let binary = "";
  for (let at = 0; at < byteLength; at += piece) {
    binary += Reflect.apply(
      String.fromCharCode,
      null,
      new Uint8Array(buffer, byteOffset + at, Math.min(piece, byteLength - at)),
    );
  }
  return `"${btoa(binary)}"`;
}
