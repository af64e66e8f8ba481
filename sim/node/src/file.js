// A recorder's way to a file.

import { closeSync, openSync, writeFileSync } from "node:fs";

/**
 * An output that replaces a file, and hands every line to the system at once, so a killed process loses none.
 * The file is opened by the first line, so a recorder that refuses to start leaves an old one alone.
 * @param {string | URL} path
 * @returns {import("./options.js").Output}
 */
export function fileOutput(path) {
  /** @type {number | undefined} */
  let descriptor;
  return {
    write(text) {
      descriptor ??= openSync(path, "w");
      try {
        writeFileSync(descriptor, text);
      } catch (cause) {
        throw new Error(`${String(path)}: ${/** @type {Error} */ (cause).message}`, { cause });
      }
    },
    close() {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
    },
  };
}
