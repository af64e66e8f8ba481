// The lines that a recorder keeps: all of them, or a ring that starts at a keyframe.

import { HeldSet } from "./held.js";

/** @import { ActionEvent } from "./held.js" */

export class Memory {
  /**
   * Each starts at a step that can be played from.
   * @type {{step: number, text: string, events: ActionEvent[]}[]}
   */
  #segments;
  #keptSteps;
  /** What the dropped inputs left held. */
  #held = new HeldSet();

  /**
   * @param {number} firstStep
   * @param {number} keptSteps Infinity keeps everything.
   */
  constructor(firstStep, keptSteps) {
    this.#segments = [{ step: firstStep, text: "", events: [] }];
    this.#keptSteps = keptSteps;
  }

  get firstStep() {
    return this.#segments[0].step;
  }

  /**
   * @param {number} step
   * @param {string} line
   * @param {{keyframe?: boolean, event?: ActionEvent}} holds
   */
  add(step, line, { keyframe, event }) {
    const segments = this.#segments;
    if (keyframe && step > this.firstStep) segments.push({ step, text: "", events: [] });
    const last = segments[segments.length - 1];
    last.text += line;
    if (event && this.#keptSteps !== Infinity) last.events.push(event);
    while (segments.length > 1 && segments[1].step <= step - this.#keptSteps) {
      for (const dropped of segments[0].events) this.#held.apply(dropped);
      segments.shift();
    }
  }

  /** @returns {string[]} Pieces of text, each of whole lines. */
  pieces() {
    const [first, ...rest] = this.#segments.map((segment) => segment.text);
    const afterKeyframe = first.indexOf("\n") + 1;
    const held = this.#held.events().map((event) => `${JSON.stringify({ step: this.firstStep, input: event })}\n`);
    return [first.slice(0, afterKeyframe), ...held, first.slice(afterKeyframe), ...rest];
  }
}
