// Checksums that equal those of the Go package sim and the C header.

import { describe } from "./checks.js";
import { xxh3 } from "./xxh3.js";

const utf8 = new TextEncoder();

/**
 * Makes a checksum from exact bits: XXH3-64 of the little-endian bytes of the values in the order given.
 * A value of the wrong type is an error, since hashing a misspelt field as NaN would hide it for good.
 */
export class Hasher {
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /** Forgets the values so far, and keeps their memory for the next ones. */
  reset() {
    this.#length = 0;
    return this;
  }

  /** @returns {bigint} The checksum of the values so far. */
  sum() {
    return xxh3(this.#view, 0, this.#length).toBigInt();
  }

  /**
   * Adds 8 bytes. -0 differs from 0, but all NaNs are one, since processors disagree about their bits.
   * @param {number} value
   */
  float64(value) {
    if (typeof value !== "number") throw wrongType("float64", "a number", value);
    if (Number.isNaN(value)) return this.uint32(0).uint32(0x7ff80000);
    const at = this.#reserve(8);
    this.#view.setFloat64(at, value, true);
    return this;
  }

  /**
   * Adds 4 bytes, by the rules of float64.
   * @param {number} value
   */
  float32(value) {
    if (typeof value !== "number") throw wrongType("float32", "a number", value);
    if (Number.isNaN(value)) return this.uint32(0x7fc00000);
    const at = this.#reserve(4);
    this.#view.setFloat32(at, value, true);
    return this;
  }

  /**
   * Adds 4 bytes. A negative value is taken in two's complement.
   * @param {number} value
   */
  uint32(value) {
    if (value !== value >>> 0 && value !== (value | 0)) throw wrongType("uint32", "a 32-bit integer", value);
    const at = this.#reserve(4);
    this.#view.setUint32(at, value, true);
    return this;
  }

  /**
   * Adds 8 bytes. A negative value is taken in two's complement.
   * @param {number | bigint} value
   */
  uint64(value) {
    if (typeof value === "number" && Number.isSafeInteger(value)) {
      return this.uint32(value >>> 0).uint32(Math.floor(value / 2 ** 32));
    }
    if (typeof value !== "bigint" || value < -(2n ** 63n) || value >= 2n ** 64n) {
      throw wrongType("int or uint64", "a safe integer or a 64-bit BigInt", value);
    }
    const at = this.#reserve(8);
    this.#view.setBigUint64(at, value, true);
    return this;
  }

  /**
   * Adds 8 bytes, as uint64 does.
   * @param {number | bigint} value
   */
  int(value) {
    return this.uint64(value);
  }

  /**
   * Adds one byte, 0 or 1.
   * @param {boolean} value
   */
  bool(value) {
    if (typeof value !== "boolean") throw wrongType("bool", "true or false", value);
    const at = this.#reserve(1);
    this.#bytes[at] = value ? 1 : 0;
    return this;
  }

  /**
   * Adds the length in bytes, as int does, and then the memory of any typed array.
   * @param {ArrayBufferView} value
   */
  bytes(value) {
    if (!ArrayBuffer.isView(value)) throw wrongType("bytes", "a typed array", value);
    const at = this.int(value.byteLength).#reserve(value.byteLength);
    this.#bytes.set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength), at);
    return this;
  }

  /**
   * Adds a string's UTF-8, as bytes does.
   * @param {string} value
   */
  text(value) {
    if (typeof value !== "string") throw wrongType("text", "a string", value);
    return this.bytes(utf8.encode(value));
  }

  /**
   * Returns the offset of room for more bytes. It may replace the buffer.
   * @param {number} size
   */
  #reserve(size) {
    const at = this.#length;
    if (at + size > this.#bytes.length) {
      const grown = new Uint8Array(2 * (at + size));
      grown.set(this.#bytes);
      this.#bytes = grown;
      this.#view = new DataView(grown.buffer);
    }
    this.#length += size;
    return at;
  }
}

/** @type {(method: string, wanted: string, value: unknown) => TypeError} */
function wrongType(method, wanted, value) {
  return new TypeError(`the hasher's ${method} takes ${wanted}, not ${describe(value)}`);
}

/**
 * The checksum of four.js: 32-bit FNV-1a over each value in millionths, as a little-endian int64.
 * It cannot see a difference under 1e-6, so prefer a Hasher where four.js is not involved.
 * @param {Iterable<number>} values
 * @returns {number}
 */
export function quantizedChecksum(values) {
  let hash = 0x811c9dc5;
  let index = 0;
  for (const value of values) {
    const millionths = Math.round(value * 1e6);
    if (!Number.isSafeInteger(millionths)) {
      throw new RangeError(`value ${index} is ${value}, which the quantised checksum cannot hold`);
    }
    for (const word of [millionths >>> 0, Math.floor(millionths / 2 ** 32)]) {
      for (let shift = 0; shift < 32; shift += 8) hash = Math.imul(hash ^ ((word >>> shift) & 0xff), 0x01000193);
    }
    index++;
  }
  return hash >>> 0;
}
