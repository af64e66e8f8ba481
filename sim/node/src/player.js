// Plays recorded actions into a game that runs its own loop.

import { HeldSet, isActionEvent, valueOf } from "./held.js";

/** @import { ActionEvent } from "./held.js" */

/** While attached, it overrides live input for every action that the recording names. Other live input gets through. */
export class ActionPlayer {
  /** @type {Map<number, unknown[]>} */
  #inputs = new Map();
  /** @type {Set<string>} */
  #overridden = new Set();
  #firstStep;
  #lastInputStep = -1;
  #step;
  /** @type {"playing" | "stopped" | "detached"} */
  #mode = "playing";
  /** What the devices hold, and what the game has been told. */
  #live = new HeldSet();
  #game = new HeldSet();
  /**
   * What the next step must first bring the game to.
   * @type {HeldSet | undefined}
   */
  #wanted;
  #ending = new Ending();

  /**
   * @param {Iterable<{step: number, payload: unknown}>} inputs In order of step.
   * @param {number} [firstStep]
   */
  constructor(inputs, firstStep = 0) {
    this.#step = this.#firstStep = firstStep;
    for (const { step, payload } of inputs) {
      const earliest = Math.max(firstStep, this.#lastInputStep);
      if (!Number.isSafeInteger(step) || step < earliest) {
        throw new RangeError(`an input has step ${step}, but it must be a whole number from ${earliest} on`);
      }
      if (step > this.#lastInputStep) this.#inputs.set(step, []);
      this.#inputs.get(step)?.push(payload);
      this.#lastInputStep = step;
      if (isActionEvent(payload)) this.#overridden.add(payload.action);
    }
  }

  /**
   * Plays the inputs of a text recording as replayd and its libraries write it, with one object to a line.
   * @param {string} text
   * @returns {ActionPlayer}
   */
  static fromText(text) {
    const lines = text.split(/\r\n|\r|\n/);
    const [header, ...records] = lines.flatMap((line, i) => {
      try {
        return line.trim() === "" ? [] : [JSON.parse(line.trim())];
      } catch (cause) {
        if (i === lines.length - 1) return []; // The file was cut off.
        throw new SyntaxError(`line ${i + 1} of the recording is not JSON`, { cause });
      }
    });
    if (header?.replay !== 1) throw new SyntaxError('a text recording starts with {"replay":1');
    const inputs = records
      .filter((record) => record?.input !== undefined)
      .map(({ step, input }) => ({ step, payload: input }));
    return new ActionPlayer(inputs, header.firstStep ?? 0);
  }

  /** The step that the next call of next is for. */
  get step() {
    return this.#step;
  }

  /** Whether the last input has been delivered, or playback was stopped or detached. */
  get done() {
    return this.#ending.over;
  }

  /**
   * @returns {Promise<boolean>} Resolves once done: true if the last input was delivered,
   *   false if playback was ended before it.
   */
  wait() {
    return this.#ending.promise;
  }

  /**
   * Call it once a step. After the last recorded input, what is held stays held until stop or detach.
   * @param {unknown[]} [live] The step's live payloads.
   * @returns {unknown[]} The payloads that the game is to apply.
   */
  next(live = []) {
    /** @type {unknown[]} */
    const payloads = this.#wanted ? this.#catchUp(this.#wanted) : [];
    this.#wanted = undefined;
    if (this.#mode === "playing") {
      payloads.push(...structuredClone(this.#inputs.get(this.#step) ?? []));
      if (this.#lastInputStep <= this.#step) this.#ending.end(true);
    }
    for (const payload of live) {
      const overridden = isActionEvent(payload) && this.#overridden.has(payload.action);
      if (overridden) this.#live.apply(payload);
      if (!overridden || this.#mode === "detached") payloads.push(payload);
    }
    for (const payload of payloads) {
      if (isActionEvent(payload) && this.#overridden.has(payload.action)) this.#game.apply(payload);
    }
    this.#step++;
    return payloads;
  }

  /**
   * Plays on from a step, starting with what was held there. Moving the game itself is up to the caller.
   * @param {number} step
   */
  seek(step) {
    if (!Number.isSafeInteger(step) || step < this.#firstStep) {
      throw new RangeError(`the step must be a whole number from ${this.#firstStep} on, not ${step}`);
    }
    this.#wanted = new HeldSet();
    for (const [inputStep, payloads] of this.#inputs) {
      if (inputStep >= step) break;
      for (const payload of payloads) if (isActionEvent(payload)) this.#wanted.apply(payload);
    }
    this.#step = step;
    this.#mode = "playing";
    if (this.done) this.#ending = new Ending();
  }

  /** Ends playback, and the next step releases what the recording held. Live input stays overridden until detach. */
  stop() {
    if (this.#mode === "playing") this.#leave("stopped", new HeldSet());
  }

  /** Ends playback and hands control back: the next step brings every action to its live value. */
  detach() {
    if (this.#mode !== "detached") this.#leave("detached", this.#live);
  }

  /**
   * @param {"stopped" | "detached"} mode
   * @param {HeldSet} wanted
   */
  #leave(mode, wanted) {
    this.#mode = mode;
    this.#wanted = wanted;
    this.#ending.end(false);
  }

  /**
   * @param {HeldSet} wanted
   * @returns {ActionEvent[]}
   */
  #catchUp(wanted) {
    const afterSeek = this.#mode === "playing";
    /** @type {(event: ActionEvent) => ActionEvent} */
    const released = ({ kind, action }) => (kind === "axis" ? { kind, action, value: 0 } : { kind: "release", action });
    const events = [
      ...this.#game.events().filter(({ action }) => wanted.value(action) === 0).map(released),
      ...wanted.events().filter((event) => afterSeek || this.#game.value(event.action) !== valueOf(event)),
    ];
    for (const event of events) {
      if (afterSeek) event.held = true;
      else delete event.held;
    }
    return events;
  }
}

class Ending {
  over = false;
  /** @type {(delivered: boolean) => void} */
  #resolve = () => {};
  /** @type {Promise<boolean>} */
  promise = new Promise((resolve) => (this.#resolve = resolve));

  /** @param {boolean} delivered */
  end(delivered) {
    this.over = true;
    this.#resolve(delivered);
  }
}
