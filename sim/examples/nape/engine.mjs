// nape-js 1.0.0 is an AMD module without types, so it hands itself to a function named define.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";

const filename = createRequire(import.meta.url).resolve("@newkrok/nape-js/js/libs/nape-js.min.js");

/** @type {any} */
export let nape;
compileFunction(readFileSync(filename, "utf8"), ["define"], { filename })(
  (/** @type {() => unknown} */ factory) => (nape = factory()),
);
