// The options of a session.

import { checkFixedDeltaTime, describe } from "../checks.js";
import { checkFits, types } from "./values.js";

/** @import { Output } from "../options.js" */
/** @import { Shape } from "../target.js" */
/** @import { ValueType } from "./values.js" */

/**
 * @typedef {object} SessionOptions
 * @property {string | URL} [path] In Node, the recording, whose file is replaced. The default is a new file in replays.
 * @property {Output | ((text: string) => unknown)} [output] Takes the recording in place of a file or of memory.
 * @property {string} [version] Of the game's rules; "1".
 * @property {string} [build] Changes with the code. In Node it is worked out if left out.
 * @property {number} [fixedDeltaTime] The length of a step in seconds; 1/60.
 * @property {boolean} [rollback] Writes only confirmed steps.
 * @property {number} [keepSeconds] Bounds the flight recorder; 10. A negative value turns it off.
 * @property {number} [keepBytes] Bounds the flight recorder; 64 MiB.
 * @property {() => ArrayBufferView} [save] The game's own saving, which makes seeks faster. It may lose state.
 * @property {(saved: Uint8Array) => unknown} [load] Returns to what save gave, perhaps in another process.
 * @property {boolean} [attach] The match begins from a saved game, which goes into the recording.
 * @property {() => Shape[]} [draw] Shapes for the editor.
 * @property {(error: Error) => unknown} [onError] Hears, once, why the recording stopped. The default prints that.
 */

/** @type {ValueType} */
export const callback = { wanted: "a function", fits: (value) => typeof value === "function" };

/** @type {Record<keyof SessionOptions, ValueType>} */
const optionTypes = {
  path: { wanted: "a string or a URL", fits: (value) => typeof value === "string" || value instanceof URL },
  output: { wanted: "a function or fileOutput(path)", fits: (value) => callback.fits(value?.write ?? value) },
  version: types.text,
  build: types.text,
  fixedDeltaTime: types.float,
  rollback: types.bool,
  keepSeconds: { wanted: "a number", fits: (value) => typeof value === "number" && !Number.isNaN(value) },
  keepBytes: { wanted: "a number that is not negative", fits: (value) => typeof value === "number" && value >= 0 },
  save: callback,
  load: callback,
  attach: types.bool,
  draw: callback,
  onError: callback,
};

/** @typedef {ReturnType<typeof withDefaults>} Options */

/** @param {SessionOptions} options */
export function withDefaults(options) {
  const { version = "1", fixedDeltaTime = 1 / 60, keepSeconds = 10, keepBytes = 64 * 2 ** 20, onError } = options;
  return {
    ...options, version, fixedDeltaTime, keepSeconds, keepBytes,
    onError: typeof onError === "function" ? onError : printError,
  };
}

/** @param {Error} error */
function printError(error) {
  // Another kind of error is a bug in the game, and its stack says where.
  console.error("replayd: the recording has stopped:", error.name === "Error" ? error.message : error);
}

/** @param {SessionOptions} options */
export function checkOptions(options) {
  if (typeof options !== "object") throw new TypeError(`the options must be an object, not ${describe(options)}`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(optionTypes, name)) throw new TypeError(`a session has no option ${name}`);
    const type = optionTypes[/** @type {keyof SessionOptions} */ (name)];
    if (value !== undefined) checkFits(`the option ${name}`, type, value);
  }
  if (options.fixedDeltaTime !== undefined) checkFixedDeltaTime(options.fixedDeltaTime);
  if (options.path && options.output) throw new TypeError("give the option path or output, but not both");
  if (!options.save !== !options.load) throw new TypeError("the options save and load must both be set, or neither");
  if (options.attach && !options.save) throw new TypeError("the option attach needs save and load");
}
