// The live loop: real time in, whole fixed steps out.

import { checkAmount, checkFixedDeltaTime, looksLikeMilliseconds, warnOfMilliseconds } from "./checks.js";

// Enough in a row that a level's load or a breakpoint is not taken for the wrong unit.
const suspectFramesToWarn = 10;

/**
 * Times are seconds.
 * @typedef {object} TimeState
 * @property {number} realTime The sum of the elapsed times, unscaled.
 * @property {number} renderTime The sum of deltaTime.
 * @property {number} simulationTime Grows by fixedDeltaTime each step.
 * @property {number} deltaTime unscaledDeltaTime times timeScale; 0 while paused.
 * @property {number} unscaledDeltaTime The last elapsed time.
 * @property {number} fixedDeltaTime The length of a step.
 * @property {number} timeScale Kept across pause and resume.
 * @property {boolean} paused Freezes the accumulator.
 * @property {number} interpolationAlpha The leftover fraction of a step, from 0 to 1.
 *   It is for drawing, never for simulating.
 * @property {number} frame Calls of advance completed.
 * @property {number} simulationStep Steps completed.
 * @property {number} droppedTime The simulation time that maxSubSteps has discarded.
 */

export class Scheduler {
  /** @type {TimeState} */
  #time;
  #maxSubSteps;
  #accumulator = 0;
  #suspectFrames = 0;

  /** @param {{fixedDeltaTime?: number, maxSubSteps?: number}} [options] 1/60 and 5 by default. */
  constructor({ fixedDeltaTime = 1 / 60, maxSubSteps = 5 } = {}) {
    checkFixedDeltaTime(fixedDeltaTime);
    if (!Number.isInteger(maxSubSteps) || maxSubSteps < 1) {
      throw new RangeError(`maxSubSteps must be a whole number above 0, not ${maxSubSteps}`);
    }
    this.#maxSubSteps = maxSubSteps;
    this.#time = {
      realTime: 0,
      renderTime: 0,
      simulationTime: 0,
      deltaTime: 0,
      unscaledDeltaTime: 0,
      fixedDeltaTime,
      timeScale: 1,
      paused: false,
      interpolationAlpha: 0,
      frame: 0,
      simulationStep: 0,
      droppedTime: 0,
    };
  }

  /** @returns {TimeState} A copy. */
  get time() {
    return { ...this.#time };
  }

  /** @param {number} timeScale The factor on elapsed time. */
  setTimeScale(timeScale) {
    checkAmount("the time scale", timeScale);
    this.#time.timeScale = timeScale;
  }

  /** @param {boolean} paused */
  setPaused(paused) {
    this.#time.paused = paused;
  }

  /**
   * Runs one frame, calling step for each fixed step that is due.
   * If more than a step is left after maxSubSteps, the excess is dropped.
   * @param {number} elapsed Seconds since the last frame.
   * @param {(step: number) => void} [step] Gets the number of the step that it starts from.
   * @returns {{steps: number, droppedTime: number}} How many steps ran, and the seconds that this frame dropped.
   */
  advance(elapsed, step) {
    const time = this.#time;
    checkAmount("the elapsed time", elapsed);
    const deltaTime = time.paused ? 0 : elapsed * time.timeScale;
    checkAmount("the scaled time", this.#accumulator + deltaTime);
    time.realTime += elapsed;
    time.renderTime += deltaTime;
    time.unscaledDeltaTime = elapsed;
    time.deltaTime = deltaTime;
    this.#accumulator += deltaTime;

    let steps = 0;
    for (; this.#accumulator >= time.fixedDeltaTime && steps < this.#maxSubSteps; steps++) {
      step?.(time.simulationStep);
      this.#accumulator -= time.fixedDeltaTime;
      time.simulationTime += time.fixedDeltaTime;
      time.simulationStep++;
    }
    const droppedTime = Math.max(this.#accumulator - time.fixedDeltaTime, 0);
    this.#accumulator = Math.min(this.#accumulator, time.fixedDeltaTime);
    time.droppedTime += droppedTime;
    time.interpolationAlpha = this.#accumulator / time.fixedDeltaTime;
    time.frame++;
    this.#watchUnit(elapsed, droppedTime);
    return { steps, droppedTime };
  }

  /**
   * Warns once if frames seem to come in milliseconds, as requestAnimationFrame gives them.
   * @param {number} elapsed
   * @param {number} droppedTime
   */
  #watchUnit(elapsed, droppedTime) {
    if (this.#suspectFrames === suspectFramesToWarn) return;
    this.#suspectFrames = droppedTime > 0 && looksLikeMilliseconds(elapsed) ? this.#suspectFrames + 1 : 0;
    if (this.#suspectFrames === suspectFramesToWarn) warnOfMilliseconds("the elapsed time given to advance", elapsed);
  }
}
