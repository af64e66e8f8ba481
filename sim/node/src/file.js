// A recorder's way to a file.

import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * An output that replaces a file, making its folder if need be. It hands every line to the system at once, so a killed process loses none.
 * The file is opened by the first line, so a recorder that refuses to start leaves an old one alone.
 * @param {string | URL} path
 * @returns {import("./options.js").Output}
 */
export function fileOutput(path) {
  /** @type {number | undefined} */
  let descriptor;
  return {
    write(text) {
      descriptor ??= create(path);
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

/** @param {string | URL} path */
function create(path) {
  try {
    return openSync(path, "w");
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") throw error;
    mkdirSync(dirname(typeof path === "string" ? path : fileURLToPath(path)), { recursive: true });
    return openSync(path, "w");
  }
}
