// Blocking reads and writes of the standard streams. They work whether or not the game lets the event loop run.

import { readSync, writeSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { LineSplitter } from "../protocol.js";

const firstWaitMilliseconds = 0.05;
const longestWaitMilliseconds = 10;
const neverNotified = new Int32Array(new SharedArrayBuffer(4));

/**
 * Repeats a read or a write until the pipe is ready for it. Node makes a pipe non-blocking as soon as anything
 * touches its stream, such as process.stdin, and has no call that waits for one.
 * @param {() => number} transfer
 */
function whenReady(transfer) {
  for (let wait = firstWaitMilliseconds; ; wait = Math.min(2 * wait, longestWaitMilliseconds)) {
    try {
      return transfer();
    } catch (error) {
      const { code } = /** @type {NodeJS.ErrnoException} */ (error);
      if (code !== "EAGAIN" && code !== "EINTR") throw error;
    }
    Atomics.wait(neverNotified, 0, 0, wait);
  }
}

/**
 * @param {number} descriptor
 * @param {Uint8Array} bytes
 */
export function writeAll(descriptor, bytes) {
  for (let at = 0; at < bytes.length; ) at += whenReady(() => writeSync(descriptor, bytes, at));
}

/**
 * @param {Buffer} buffer
 * @returns {number} 0 once stdin has closed.
 */
function readStdin(buffer) {
  try {
    return whenReady(() => readSync(0, buffer));
  } catch (error) {
    // On Windows, the end of a pipe is an error.
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "EOF") return 0;
    throw error;
  }
}

/** @returns {Generator<string, void>} The lines of stdin, until it closes. */
export function* stdinLines() {
  // A debugger can attach while Node waits in Atomics.wait, but not in a read. This makes the pipe non-blocking.
  if (process.env.REPLAYD_DEBUGGEE) process.stdin.pause();
  const buffer = Buffer.alloc(64 * 1024);
  const decoder = new StringDecoder("utf8");
  const splitter = new LineSplitter();
  for (let size = readStdin(buffer); size > 0; size = readStdin(buffer)) {
    yield* splitter.add(decoder.write(buffer.subarray(0, size)));
  }
  yield splitter.rest;
}

/** Sends all prints to stderr at once. Node would queue what a full pipe refuses, for an event loop that is blocked. */
export function printToStderr() {
  /** @type {(chunk: string | Uint8Array, encoding?: any, written?: any) => boolean} */
  function write(chunk, encoding, written) {
    if (typeof encoding === "function") return write(chunk, undefined, encoding);
    writeAll(2, typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
    if (written) process.nextTick(written);
    return true;
  }
  process.stdout.write = write;
  process.stderr.write = write;
}
