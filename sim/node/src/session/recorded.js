// Reads the values of a recording back, as the types that the game passes.

import { stringifyState } from "../json.js";
import { fromBase64, mayBeRounded, paramsWithDigits } from "../protocol.js";
import { bytesOf, types } from "./values.js";

/** @import { InputKind, InputValue } from "./inputs.js" */

/** Sixteen digits that are a whole JSON value. Only such an integer can be past 2^53. */
const longInteger = /:\s*-?\d{16,}\s*[,}]/;

/**
 * Replaces each integer that JSON.parse may have rounded with an exact BigInt.
 * @param {any} params
 * @param {string} line The request that they were read from.
 */
export function restoreIntegers(params, line) {
  if (longInteger.test(line)) restoreMembers(params, paramsWithDigits(line));
}

/** @type {(object: any, digits: any) => void} */
function restoreMembers(object, digits) {
  for (const [key, value] of Object.entries(object)) {
    if (typeof value === "object" && value !== null) restoreMembers(value, digits[key]);
    else if (mayBeRounded(value) && /^-?\d+$/.test(digits[key])) object[key] = BigInt(digits[key]);
  }
}

/**
 * @param {string} what
 * @param {any} value A payload, or the configuration.
 * @returns {Map<string, unknown>}
 */
export function membersOf(what, value) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new Error(`${what} is ${excerpt(value)}, which is not an object with a value for each name`);
  }
  return new Map(Object.entries(value));
}

/**
 * @typedef {object} Reader
 * @property {(own: any) => string} wanted
 * @property {(recorded: any, own: any) => InputValue | undefined} read Gives nothing if the value has another type.
 *   A recorded value of undefined was left out, and is zero.
 */

/** @type {Record<InputKind, Reader>} */
const readers = {
  int: {
    wanted: (own) => `a whole number that fits ${typeof own === "bigint" ? "64 bits" : "a Number (or pass a BigInt)"}`,
    read(recorded = 0, own) {
      if (!types.int.fits(recorded)) return undefined;
      if (typeof own === "bigint") return BigInt(recorded);
      return typeof recorded === "number" ? recorded + 0 : undefined; // Adding 0 makes 0 of -0.
    },
  },
  float: {
    wanted: () => "a number",
    read(recorded = 0) {
      const isNumber = typeof recorded === "number" || typeof recorded === "bigint";
      return isNumber || ["NaN", "Infinity", "-Infinity"].includes(recorded) ? Number(recorded) : undefined;
    },
  },
  bool: {
    wanted: () => "true or false",
    read: (recorded = false) => (typeof recorded === "boolean" ? recorded : undefined),
  },
  text: {
    wanted: () => "a text",
    read: (recorded = "") => (typeof recorded === "string" ? recorded : undefined),
  },
  bytes: {
    wanted: (own) => `${own.byteLength} bytes in Base64`,
    read(recorded, own) {
      const bytes = recorded === undefined ? new Uint8Array(own.byteLength) : fromBase64(recorded);
      if (!bytes || bytes.length !== own.byteLength) return undefined;
      bytesOf(own).set(bytes);
      return own;
    },
  },
};

/**
 * @param {{kind: InputKind, name: string, step: number}} call
 * @param {unknown} recorded
 * @param {InputValue} own What the game passed. Bytes are overwritten.
 * @returns {InputValue}
 */
export function readInput({ kind, name, step }, recorded, own) {
  const { read, wanted } = readers[kind];
  const value = read(recorded, own);
  if (value !== undefined) return value;
  const input = `the input ${JSON.stringify(name)} of step ${step}`;
  const remedy = "record again if the game's inputs have changed";
  throw new Error(`${input} was recorded as ${excerpt(recorded)}, but the game wants ${wanted(own)}; ${remedy}`);
}

/**
 * @param {number | bigint} recorded
 * @param {number | bigint} own What the game passed.
 */
export function readSeed(recorded, own) {
  if (typeof own === typeof recorded) return recorded;
  if (typeof own === "bigint") {
    if (Number.isInteger(recorded)) return BigInt(recorded);
    throw new Error(`the seed is ${recorded}, but the game wants a BigInt; pass a Number`);
  }
  const number = Number(recorded);
  if (Number.isFinite(number) && BigInt(number) === recorded) return number;
  throw new Error(`the seed is ${recorded}, which a Number cannot hold; pass a BigInt`);
}

/** @param {unknown} value */
const excerpt = (value) => stringifyState(value).slice(0, 40);
