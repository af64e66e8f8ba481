// What a recorder records, and the header that says so.

import { checkFixedDeltaTime, checkSeed, describe, isStep, messageOf } from "./checks.js";
import { stringifyExact } from "./json.js";
import { checkTarget, infoOf } from "./target.js";

/** @import { Setup, Target } from "./target.js" */

/**
 * Takes whole lines as they are recorded.
 * @typedef {{write(text: string): unknown, close?(): unknown}} Output
 */

/**
 * An interval N means the steps that are multiples of N, and 0 means never.
 * @typedef {object} RecorderOptions
 * @property {number} [fixedDeltaTime] The length of a step in seconds; 1/60.
 * @property {number | bigint} [seed]
 * @property {unknown} [configuration] Any JSON, for the target's reset.
 * @property {unknown} [metadata] Any JSON, for people.
 * @property {Output | ((text: string) => unknown)} [output] Where the recording streams to.
 * @property {number} [keepSeconds] How much stays in memory for text and blob: at least this, back to a keyframe.
 *   Infinity without an output, else 0.
 * @property {number} [checksumEvery] 1. The first and last step, keyframes and states always have a checksum.
 * @property {number} [keyframeEvery] 60.
 * @property {number} [stateEvery] 0.
 * @property {boolean} [noParts] Leaves out the parts that otherwise go with each checksum.
 * @property {boolean} [noInitialSnapshot] Leaves out the snapshot of step 0, so a replay starts from reset
 *   even with attach.
 * @property {boolean} [attach] Records from the state that the target is in, without resetting it.
 * @property {number} [firstStep] The step that an attached target is at; 0.
 */

/**
 * Checks the options against the target, and fills in the defaults.
 * @param {Target} target
 * @param {RecorderOptions} options
 */
export function resolveOptions(target, options) {
  const {
    fixedDeltaTime = 1 / 60,
    seed,
    configuration,
    metadata,
    output,
    keepSeconds = output ? 0 : Infinity,
    checksumEvery = 1,
    keyframeEvery = 60,
    stateEvery = 0,
    noParts = false,
    noInitialSnapshot = false,
    attach = false,
    firstStep = 0,
    ...unknown
  } = options;
  const [misspelt] = Object.keys(unknown);
  if (misspelt) throw new TypeError(`a recorder has no option ${misspelt}`);
  checkFixedDeltaTime(fixedDeltaTime);
  for (const [name, steps] of Object.entries({ checksumEvery, keyframeEvery, stateEvery, firstStep })) {
    if (!isStep(steps)) {
      throw new RangeError(`${name} must be a whole number of steps, 0 or more, not ${describe(steps)}`);
    }
  }
  if (typeof keepSeconds !== "number" || !(keepSeconds >= 0)) {
    throw new RangeError(`keepSeconds must be 0 or more, not ${describe(keepSeconds)}`);
  }
  if (keepSeconds === 0 && !output) throw new RangeError("with keepSeconds 0 and no output, nothing would be recorded");
  if (output && typeof output !== "function" && typeof output.write !== "function") {
    throw new TypeError(`the output is a function or fileOutput(path), not ${describe(output)}`);
  }
  checkTarget(target, stateEvery > 0 ? ["state"] : []);
  if (keepSeconds > 0 && keepSeconds < Infinity && (!target.snapshot || keyframeEvery === 0)) {
    throw new TypeError("keepSeconds needs keyframes to start from: a target with snapshot, and keyframeEvery above 0");
  }
  if (firstStep > 0 && (!attach || !target.snapshot || noInitialSnapshot)) {
    throw new TypeError("a firstStep above 0 needs attach, and an initial snapshot");
  }

  return {
    ...begin(target, { fixedDeltaTime, seed, configuration }, metadata, attach),
    output: outputOf(output),
    keptSteps: Math.ceil(keepSeconds / fixedDeltaTime),
    checksumEvery, keyframeEvery, stateEvery, noParts, noInitialSnapshot, attach, firstStep,
  };
}

/**
 * Returns the header for any first step, and the setup exactly as a replay will see it.
 * @param {Target} target
 * @param {Setup} setup
 * @param {unknown} metadata
 * @param {boolean} attach
 */
function begin(target, { fixedDeltaTime, seed, configuration }, metadata, attach) {
  if (seed !== undefined) checkSeed(seed);
  const text = configuration === undefined ? undefined : stringifyExact(configuration, "the configuration");
  const header = headerOf({
    target: infoOf(target), fixedDeltaTime, seed, attach,
    configuration: text,
    metadata: metadata === undefined ? undefined : stringifyExact(metadata, "the metadata"),
  });
  if (text !== undefined) configuration = JSON.parse(text);
  return { setup: { fixedDeltaTime, seed: seed === undefined ? seed : replayedSeed(seed), configuration }, header };
}

/**
 * A BigInt exactly if the seed is an integer past 2^53.
 * @param {number | bigint} seed
 */
function replayedSeed(seed) {
  if (typeof seed === "number" && !Number.isInteger(seed)) return seed;
  return Number.isSafeInteger(Number(seed)) ? Number(BigInt(seed)) : BigInt(seed);
}

/**
 * Returns the header line for any first step.
 * @param {object} header
 * @param {object} header.target
 * @param {number} header.fixedDeltaTime
 * @param {number | bigint} [header.seed]
 * @param {string} [header.configuration] As JSON.
 * @param {string} [header.metadata] As JSON.
 * @param {boolean} header.attach
 * @returns {(firstStep: number) => string}
 */
export function headerOf({ target, fixedDeltaTime, seed, configuration, metadata, attach }) {
  let members = `"replay":1,"target":${JSON.stringify(target)},"fixedDeltaTime":${fixedDeltaTime}`;
  if (seed !== undefined) {
    const exact = replayedSeed(seed);
    members += `,"seed":${typeof exact === "bigint" ? `"${exact}"` : exact}`;
  }
  if (configuration !== undefined) members += `,"configuration":${configuration}`;
  if (metadata !== undefined) members += `,"metadata":${metadata}`;
  const start = attach ? "" : `,"start":"reset"`;
  return (firstStep) => `{${members}${firstStep > 0 ? `,"firstStep":${firstStep}` : start}}\n`;
}

/**
 * @param {Output | ((text: string) => unknown) | undefined} output
 * @returns {Output | undefined}
 */
export function outputOf(output) {
  return typeof output === "function" ? { write: output } : output;
}

/** @param {unknown} cause What an output threw. */
export function writeFailure(cause) {
  return new Error(`cannot write the recording: ${messageOf(cause)}`, { cause });
}

/** @param {string[]} pieces */
export function recordingBlob(pieces) {
  return new Blob(pieces, { type: "application/jsonl" });
}
