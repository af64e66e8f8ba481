// Checks on what a game passes in, and the words for a value that fails one.

/**
 * @param {unknown} value
 * @returns {string}
 */
export function describe(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "bigint") return `${value}n`;
  return typeof value === "object" && value !== null
    ? `an instance of ${value.constructor?.name ?? "Object"}`
    : String(value).slice(0, 40);
}

/** @type {(value: any) => boolean} */
export const isPending = (value) => typeof value?.then === "function";

/** @type {(value: any) => boolean} */
export const isStep = (value) => Number.isSafeInteger(value) && value >= 0;

/**
 * @param {string} what
 * @param {number} amount
 */
export function checkAmount(what, amount) {
  if (!Number.isFinite(amount) || amount < 0) {
    throw new RangeError(`${what} must be finite and not negative, but is ${amount}`);
  }
}

/**
 * Whether a time would be a frame at 20 to 250 Hz if it were in milliseconds.
 * @param {number} seconds
 */
export const looksLikeMilliseconds = (seconds) => seconds >= 4 && seconds <= 50;

/**
 * Only a warning, since a slow simulation may really have steps or frames that long.
 * @param {string} what
 * @param {number} seconds
 */
export function warnOfMilliseconds(what, seconds) {
  console.warn(`replayd: ${what} is ${seconds} seconds. If you meant milliseconds, divide it by 1000.`);
}

/** @param {number} seconds */
export function checkFixedDeltaTime(seconds) {
  if (!Number.isFinite(seconds) || seconds <= 0) {
    throw new RangeError(`fixedDeltaTime must be seconds above 0, not ${describe(seconds)}`);
  }
  if (looksLikeMilliseconds(seconds)) warnOfMilliseconds("fixedDeltaTime", seconds);
}

/** @param {unknown} seed */
export function checkSeed(seed) {
  if (typeof seed === "bigint" || Number.isFinite(seed)) return;
  throw new TypeError(`the seed is a finite number or a BigInt, not ${describe(seed)}`);
}

/** @param {unknown} thrown */
export function messageOf(thrown) {
  if (thrown instanceof Error) return thrown.message;
  return typeof thrown === "string" ? thrown : describe(thrown);
}
