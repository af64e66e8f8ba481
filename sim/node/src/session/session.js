// A session connects a game that keeps its own loop. This file checks the game's calls, and passes them on
// to a Recording when a person plays, or to a Replay when replayd runs the game.

import { checkSeed, isPending, isStep, messageOf } from "../checks.js";
import { outputOf, recordingBlob, writeFailure } from "../options.js";
import { untraced } from "../trace.js";
import { Game } from "./game.js";
import { callback, checkOptions, withDefaults } from "./options.js";
import { Recording } from "./recording.js";
import { checkFits, misfit, types } from "./values.js";

/** @import { Output } from "../options.js" */
/** @import { Fields } from "./fields.js" */
/** @import { InputKind, InputValue } from "./inputs.js" */
/** @import { SessionOptions } from "./options.js" */
/** @import { Replay } from "./replay.js" */

/**
 * What a session gets from Node. A browser has none of it.
 * @typedef {object} Host
 * @property {() => string} [detectBuild]
 * @property {(game: Game) => Replay} [replay] Is there only if replayd runs the game.
 * @property {Output} [output] Is used if the options have none.
 * @property {() => void} [onEnd] Is called once the session has nothing more to write.
 */

const stepType = { wanted: "a whole number, 0 or more", fits: isStep };

/**
 * Makes a session that records, to the option output or else in memory.
 * @param {string} name
 * @param {(fields: Fields) => unknown} describe Names everything that later steps depend on, and changes nothing.
 * @param {SessionOptions} [options]
 */
export function open(name, describe, options) {
  return new Session(name, describe, options ?? {}, {});
}

/** One match. No call throws: after a failed write or a wrong call, the recording stops and the game plays on. */
export class Session {
  #game;
  #host;
  /** @type {Replay | undefined} */
  #replay;
  /**
   * Takes the game's calls, until the session stops or is closed.
   * @type {Recording | Replay | undefined}
   */
  #mode;
  /** @type {Output | undefined} */
  #output;
  /**
   * The recording, if it has nowhere else to go.
   * @type {string[] | undefined}
   */
  #memory;
  #begun = false;
  #stopped = false;
  #closed = false;

  /**
   * @param {string} name
   * @param {(fields: Fields) => unknown} describe
   * @param {SessionOptions} options
   * @param {Host} host
   */
  constructor(name, describe, options, host) {
    this.#host = host;
    this.#game = new Game(name, describe, withDefaults(options), host.detectBuild ?? (() => ""));
    this.#replay = host.replay?.(this.#game);
    this.#attempt(() => {
      checkFits("the name of a session", types.text, name);
      checkFits("describe", callback, describe);
      checkOptions(options);
      this.#replay?.waitForReset();
      this.#mode = this.#replay ?? this.#record(outputOf(options.output) ?? host.output);
    });
  }

  /** Whether replayd runs the game, which then needs no menus, waiting, sound or network. */
  get replaying() {
    return this.#replay !== undefined;
  }

  /** The step that the game is at. */
  get currentStep() {
    return this.#game.step;
  }

  /** The checksum that the last step or begin took. */
  get checksum() {
    return this.#game.description.parts.checksum.toBigInt();
  }

  /**
   * Records a seed and returns it. In a replay it returns the recorded one, or 0.
   * @template {number | bigint} T
   * @param {T} value
   * @returns {T extends number ? number : bigint}
   */
  seed(value) {
    /** @type {any} */
    let seed = withoutMinusZero(value);
    this.#attempt(() => {
      if (this.#begun) throw new Error("seed was called after begin; call it before the world is made");
      checkSeed(seed);
      seed = this.#mode?.seed(seed) ?? seed;
    });
    return seed;
  }

  /** Says that the world is ready, and is at step 0. */
  begin() {
    this.#attempt(() => {
      if (this.#begun) throw new Error("begin was called twice; open a new session for each match");
      this.#begun = true;
      this.#game.describe();
      this.#mode?.begin();
    });
  }

  /**
   * Records a whole number from outside the game, and returns it. In a replay it returns the recorded one.
   * A name may come several times in a step. Before begin, it is a setting of the match.
   * @template {number | bigint} T
   * @param {string} name
   * @param {T} value
   * @returns {T extends number ? number : bigint}
   */
  inputInt(name, value) {
    return this.#input("int", name, withoutMinusZero(value));
  }

  /**
   * As inputInt, for any number.
   * @param {string} name
   * @param {number} value
   * @returns {number}
   */
  inputFloat(name, value) {
    return this.#input("float", name, value);
  }

  /**
   * As inputInt, for a flag.
   * @param {string} name
   * @param {boolean} value
   * @returns {boolean}
   */
  inputBool(name, value) {
    return this.#input("bool", name, value);
  }

  /**
   * As inputInt, for a string.
   * @param {string} name
   * @param {string} value
   * @returns {string}
   */
  inputText(name, value) {
    return this.#input("text", name, value);
  }

  /**
   * Records the memory of a typed array. In a replay it overwrites it with what was recorded.
   * @param {string} name
   * @param {ArrayBufferView} bytes
   */
  inputBytes(name, bytes) {
    this.#input("bytes", name, bytes);
  }

  /** Says that a step has ended. In a replay it blocks until another is wanted, and ends the process if none is. */
  step() {
    this.#afterBegin("step", () => {
      this.#game.step++;
      this.#game.describe();
      this.#mode?.step();
    });
  }

  /**
   * Says that the game is back at an earlier step, and will run the later ones again.
   * @param {number} step
   */
  rewind(step) {
    this.#afterBegin("rewind", () => {
      checkFits("the step to rewind to", stepType, step);
      const from = this.#game.step;
      this.#game.step = step;
      if (step > from) throw new RangeError(`cannot rewind from step ${from} to step ${step}, which is later`);
      if (!this.replaying && !this.#game.options.rollback) throw new Error("rewind needs the rollback option");
      this.#mode?.rewind(step);
    });
  }

  /**
   * Says that every player's inputs before a step have arrived.
   * @param {number} step Netcode often starts this at -1, which confirms nothing.
   */
  confirm(step) {
    this.#attempt(() => {
      checkFits("the step to confirm", { wanted: "a whole number", fits: Number.isSafeInteger }, step);
      this.#recording?.confirm(step);
    });
  }

  /** @param {string} text Labels the last step that has been written. */
  mark(text) {
    this.#afterBegin("mark", () => {
      checkFits("a mark", types.text, text);
      this.#recording?.mark(text);
    });
  }

  /** Adds the states of the last seconds to the recording. Call it on every peer. Only the first call counts. */
  desync() {
    this.#afterBegin("desync", () => this.#recording?.desync());
  }

  /** Ends the recording at the last confirmed step. */
  close() {
    this.#attempt(() => {
      this.#mode?.close();
      this.#release();
    });
    this.#closed = true;
  }

  /** @returns {string} What is in memory, as a recording that ends here. Recording goes on. */
  text() {
    return this.#pieces().join("");
  }

  /** @returns {Blob} The same as text, for a download. */
  blob() {
    return recordingBlob(this.#pieces());
  }

  get #recording() {
    return this.#mode instanceof Recording ? this.#mode : undefined;
  }

  #pieces() {
    if (this.#memory) return [...this.#memory, this.#recording?.endLine() ?? ""];
    if (this.#recording) console.warn("replayd: this session records to a file or an output, so its text is empty");
    return [];
  }

  /** @param {Output | undefined} output */
  #record(output) {
    if (!output) this.#memory = [];
    this.#output = output;
    return new Recording(this.#game, { write: (text) => this.#write(text) });
  }

  /** @param {string} text */
  #write(text) {
    this.#memory?.push(text);
    this.#useOutput(() => this.#output?.write(text));
  }

  /**
   * Words the output's failure, which comes later if the output is async.
   * @param {() => any} action
   */
  #useOutput(action) {
    let result;
    try {
      result = action();
    } catch (cause) {
      throw writeFailure(cause);
    }
    if (isPending(result)) result.then(undefined, (/** @type {unknown} */ cause) => this.#stop(writeFailure(cause)));
  }

  /** @type {(kind: InputKind, name: string, value: InputValue) => any} */
  #input(kind, name, value) {
    const mode = this.#mode;
    if (!mode) return value;
    try {
      checkFits("the name of an input", types.text, name);
      if (!types[kind].fits(value)) {
        throw misfit(`the input ${JSON.stringify(name)} of step ${this.#game.step}`, types[kind], value);
      }
      return this.#begun ? mode.input(kind, name, value) : mode.setting(kind, name, value);
    } catch (error) {
      this.#stop(error);
      return value;
    }
  }

  /**
   * @param {string} call
   * @param {() => void} action
   */
  #afterBegin(call, action) {
    if (this.#begun) {
      this.#attempt(action);
    } else if (!this.#closed) {
      this.#stop(new Error(`${call} was called before begin; call begin once the world is ready`));
    }
  }

  /** @param {() => void} action */
  #attempt(action) {
    if (this.#closed) return;
    untraced(() => {
      try {
        action();
      } catch (error) {
        this.#stop(error);
      }
    });
  }

  /**
   * Stops the recording at the first error. In a replay it fails the run, and the game goes no further.
   * @param {unknown} error
   */
  #stop(error) {
    if (this.#stopped) return;
    this.#stopped = true;
    if (this.#replay) {
      this.#mode = undefined;
      this.#replay.fail(error);
      return;
    }
    try {
      this.#release();
    } catch {
      // The error that stopped the recording is the one to report.
    }
    this.#game.options.onError(error instanceof Error ? error : new Error(messageOf(error)));
  }

  /** Lets go of the ring and of the output. */
  #release() {
    const output = this.#output;
    this.#recording?.release();
    this.#mode = undefined;
    this.#output = undefined;
    this.#host.onEnd?.();
    this.#useOutput(() => output?.close?.());
  }
}

/**
 * A recording has no -0 for a whole number, so the game must not get one while it records either.
 * @param {number | bigint} value
 */
function withoutMinusZero(value) {
  return value === 0 ? 0 : value;
}
