// Writes the text format while a person plays. A step waits until it is confirmed, is written, and then
// stays in the ring for a while.

import { headerOf } from "../options.js";
import { startKeeping, stopKeeping } from "../trace.js";
import { InputWriter, memberJSON } from "./inputs.js";
import { Keeper } from "./points.js";
import { Ring } from "./ring.js";
import { tapeJSON } from "./state.js";

/** @import { Output } from "../options.js" */
/** @import { Game } from "./game.js" */
/** @import { InputKind, InputValue } from "./inputs.js" */
/** @import { Tape } from "./tape.js" */

/** Ends a recording whose game never confirms, before it takes all the memory. */
const mostWaiting = 3600;

export class Recording {
  #game;
  #output;
  #ring;
  #keeper = new Keeper();
  /** @type {number | bigint | undefined} */
  #seed;
  /**
   * The members of the configuration, by name.
   * @type {Map<string, string>}
   */
  #settings = new Map();
  #inputs = new InputWriter();

  /**
   * The steps after #written. Each has the inputs that led to it, and then its own line without the closing brace.
   * @type {{lines: string, tape?: Tape}[]}
   */
  #waiting = [];
  #written = -1;
  #confirmed = 0;
  #furthest = 0;
  /** The furthest step at the call of desync. */
  #desyncStep = -1;

  /**
   * @param {Game} game
   * @param {Output} output
   */
  constructor(game, output) {
    const { keepSeconds, keepBytes, fixedDeltaTime } = game.options;
    this.#game = game;
    this.#output = output;
    this.#ring = keepSeconds < 0 ? undefined : new Ring(Math.round(keepSeconds / fixedDeltaTime) + 1, keepBytes);
    if (this.#ring) startKeeping(this.#keeper);
  }

  /** Takes no more trace points. */
  release() {
    stopKeeping(this.#keeper);
  }

  /** @param {number | bigint} value */
  seed(value) {
    if (this.#seed !== undefined) {
      throw new Error("seed was called twice; a recording has one seed, so pass any other as an input");
    }
    this.#seed = value;
    return value;
  }

  /** @type {(kind: InputKind, name: string, value: InputValue) => InputValue} */
  setting(_kind, name, value) {
    if (this.#settings.has(name)) {
      const remedy = "give each setting of the match its own name";
      throw new Error(`the input ${JSON.stringify(name)} came twice before begin; ${remedy}`);
    }
    this.#settings.set(name, memberJSON(name, value));
    return value;
  }

  /** @type {(kind: InputKind, name: string, value: InputValue) => InputValue} */
  input(_kind, name, value) {
    this.#inputs.add(name, value);
    return value;
  }

  begin() {
    const game = this.#game;
    const { fixedDeltaTime, attach = false } = game.options;
    const configuration = this.#settings.size > 0 ? `{${[...this.#settings.values()].join()}}` : undefined;
    const header = headerOf({ target: game.info(), fixedDeltaTime, seed: this.#seed, configuration, attach });
    this.#wait(header(0), attach ? `,"snapshot":${game.save()}` : "");
    this.#writeConfirmed();
  }

  step() {
    const { step, options } = this.#game;
    this.#wait(this.#inputs.lines(step - 1), "");
    this.#inputs.clear();
    if (!options.rollback) this.#confirmed = step;
    // A confirmation may come before the rewind that it causes. By the next new step that has been done.
    if (step <= this.#furthest) return;
    this.#furthest = step;
    this.#writeConfirmed();
    if (this.#waiting.length > mostWaiting) {
      const remedy = "call confirm as the players' inputs arrive";
      throw new Error(`no step after ${this.#written} has been confirmed, and the game is at step ${step}; ${remedy}`);
    }
  }

  /** @param {number} step */
  rewind(step) {
    if (step < this.#written) {
      const remedy = "confirm a step only once all inputs before it have arrived";
      throw new RangeError(`cannot rewind to step ${step}, since step ${this.#written} was confirmed; ${remedy}`);
    }
    for (const { tape } of this.#waiting.splice(step - this.#written)) {
      if (tape) this.#ring?.release(tape);
    }
    this.#inputs.clear();
    this.#keeper.take();
  }

  /** @param {number} step */
  confirm(step) {
    this.#confirmed = Math.max(this.#confirmed, step);
  }

  /** @param {string} text */
  mark(text) {
    this.#output.write(this.#line(`"mark":${JSON.stringify(text)}`));
  }

  desync() {
    if (this.#desyncStep >= 0) return;
    this.#writeConfirmed();
    this.#desyncStep = this.#furthest;
    this.mark("desync");
    const tapes = this.#ring?.tapes ?? [];
    const first = this.#written - tapes.length + 1;
    for (const [index, tape] of tapes.entries()) {
      this.#output.write(this.#line(`"earlier":{"step":${first + index},${stateMembers(tape)}}`));
    }
  }

  close() {
    if (this.#written < 0) return;
    this.#writeConfirmed();
    this.#output.write(this.endLine());
  }

  /** The line that would end the recording here. */
  endLine() {
    return this.#written < 0 ? "" : this.#line('"end":true');
  }

  /**
   * Takes the state that has just been described.
   * @param {string} before Lines that go before the step's own.
   * @param {string} after Members that go after its checksums.
   */
  #wait(before, after) {
    const { step, description } = this.#game;
    const lines = `${before}{"step":${step},${description.parts.members()}${after}`;
    this.#waiting.push({ lines, tape: this.#ring?.copy(description.tape, this.#keeper.take()) });
  }

  #writeConfirmed() {
    let text = "";
    for (const { lines, tape } of this.#waiting.splice(0, this.#confirmed - this.#written)) {
      this.#written++;
      text += tape && this.#written <= this.#desyncStep ? `${lines},${stateMembers(tape)}}\n` : `${lines}}\n`;
      if (tape) this.#ring?.add(tape);
    }
    if (text) this.#output.write(text);
  }

  /** @param {string} members */
  #line(members) {
    return `{"step":${this.#written},${members}}\n`;
  }
}

/** @param {Tape} tape */
function stateMembers(tape) {
  return `"state":${tapeJSON(tape)}${tape.points ? `,"trace":${tape.points.json()}` : ""}`;
}
