// Runs a target and writes the run in replayd's text format.

import { checkAmount, describe, isPending } from "./checks.js";
import { isActionEvent } from "./held.js";
import { stringifyExact } from "./json.js";
import { Memory } from "./memory.js";
import { recordingBlob, resolveOptions, writeFailure } from "./options.js";
import { checksumJSON, partsJSON, snapshotJSON, stateJSON } from "./target.js";

/**
 * The game calls applyInput and step on the recorder in place of the target, and the recorder
 * takes checksums, parts and keyframes by itself. Each call hands its line to the output at once.
 */
export class Recorder {
  #target;
  #options;
  #memory;
  #step;
  /** What the current step has had. After an input, the target is no longer in that step's state. */
  #has = { checksum: false, state: false, input: false };
  #closed = false;
  /** @type {Error | undefined} */
  #targetFailure;
  /** @type {Error | undefined} */
  #outputFailure;

  /**
   * Resets the target, unless options.attach is set, and records its first step.
   * @param {import("./target.js").Target} target Its methods must not be async.
   * @param {import("./options.js").RecorderOptions} [options]
   */
  constructor(target, options = {}) {
    this.#target = target;
    this.#options = resolveOptions(target, options);
    const { attach, setup, header, firstStep, keptSteps, noInitialSnapshot } = this.#options;
    this.#step = firstStep;
    this.#memory = keptSteps > 0 ? new Memory(firstStep, keptSteps) : undefined;
    if (!attach) settled("reset", target.reset(setup));
    const first = this.#observe(true, !noInitialSnapshot, this.#isDue(this.#options.stateEvery));
    this.#write(header(firstStep));
    this.#add(first);
  }

  /** The step that the target is at. */
  get currentStep() {
    return this.#step;
  }

  /**
   * Gives the target a copy of an input, as a replay will, and records it. One that JSON cannot
   * hold never reaches the target, and one that the target refuses by throwing is not recorded.
   * @param {unknown} payload
   */
  applyInput(payload) {
    this.#checkDrivable();
    if (!this.#target.applyInput) throw new TypeError("the target takes no inputs: it has no applyInput");
    const text = stringifyExact(payload, `the input of step ${this.#step}`);
    const copy = JSON.parse(text);
    const event = isActionEvent(copy) ? { ...copy } : undefined;
    this.#has.input = true;
    settled("applyInput", this.#target.applyInput(copy));
    this.#add(`,"input":${text}`, { event });
  }

  /** Runs one step. If the target throws, the recording includes that step, so a replay meets the same fault. */
  step() {
    this.#checkDrivable();
    const { checksumEvery, keyframeEvery, stateEvery } = this.#options;
    this.#step++;
    this.#has = { checksum: false, state: false, input: false };
    const keyframe = this.#isDue(keyframeEvery) && this.#target.snapshot !== undefined;
    let members;
    try {
      settled("step", this.#target.step());
      members = this.#observe(this.#isDue(checksumEvery), keyframe, this.#isDue(stateEvery));
    } catch (cause) {
      this.#targetFailure = new Error(
        `the target failed on its way to step ${this.#step}, so the recording ends there`,
        { cause },
      );
      this.#add("");
      throw cause;
    }
    if (members) this.#add(members, { keyframe });
  }

  /** Records the target's state at the current step. Call it before the step's inputs. */
  state() {
    this.#checkDrivable();
    if (!this.#target.state) throw new TypeError("the target has no state method");
    if (this.#has.state) return;
    if (this.#has.input) {
      throw new Error(`step ${this.#step} has had an input, and its state must be taken before that`);
    }
    this.#add(this.#observe(false, false, true));
  }

  /** @param {string} text Labels the current step. */
  mark(text) {
    this.#checkOpen();
    if (typeof text !== "string") throw new TypeError(`a mark is a string, not ${describe(text)}`);
    this.#add(`,"mark":${JSON.stringify(text)}`);
  }

  /**
   * Records that a rendered frame ended at the current step. Without any, every step counts as a frame.
   * @param {number} [droppedTime] The seconds that this frame dropped.
   */
  frame(droppedTime = 0) {
    this.#checkOpen();
    checkAmount("the dropped time", droppedTime);
    this.#add(`,"frame":{"droppedTime":${droppedTime}}`);
  }

  /** @returns {string} What is in memory, as a recording that ends here. Recording goes on. */
  text() {
    return this.#pieces().join("");
  }

  /** @returns {Blob} The same as text, for a download. */
  blob() {
    return recordingBlob(this.#pieces());
  }

  /** Ends the recording and closes the output. It throws if a write ever failed. */
  close() {
    if (this.#closed) return;
    try {
      if (!this.#outputFailure) this.#add(this.#ending());
    } finally {
      this.#closed = true;
      this.#options.output?.close?.();
    }
    if (this.#outputFailure) throw this.#outputFailure;
  }

  #pieces() {
    if (!this.#memory) throw new Error("a recorder with an output keeps nothing in memory unless keepSeconds is set");
    const pieces = [this.#options.header(this.#memory.firstStep), ...this.#memory.pieces()];
    return this.#closed ? pieces : [...pieces, this.#line(this.#ending())];
  }

  #ending() {
    const canChecksum = !this.#has.checksum && !this.#has.input && !this.#targetFailure;
    return `${canChecksum ? this.#checksum() : ""},"end":true`;
  }

  /**
   * Returns members for the current step's line.
   * @param {boolean} checksum
   * @param {boolean} keyframe
   * @param {boolean} state
   */
  #observe(checksum, keyframe, state) {
    const target = this.#target;
    let members = "";
    if (keyframe && target.snapshot) checksum = true;
    if ((checksum || state) && !this.#has.checksum) members += this.#checksum();
    if (keyframe && target.snapshot) members += `,"snapshot":${snapshotJSON(settled("snapshot", target.snapshot()))}`;
    if (state) members += `,"state":${stateJSON(settled("state", target.state?.()))}`;
    this.#has.checksum ||= checksum || state;
    this.#has.state ||= state;
    return members;
  }

  #checksum() {
    const target = this.#target;
    const checksum = `,"checksum":${checksumJSON(settled("checksum", target.checksum()))}`;
    return target.parts && !this.#options.noParts
      ? `${checksum},"parts":${partsJSON(settled("parts", target.parts()))}`
      : checksum;
  }

  /** @param {number} every */
  #isDue(every) {
    return every > 0 && this.#step % every === 0;
  }

  /** @param {string} members */
  #line(members) {
    return `{"step":${this.#step}${members}}\n`;
  }

  /**
   * @param {string} members
   * @param {Parameters<Memory["add"]>[2]} holds
   */
  #add(members, holds = {}) {
    const line = this.#line(members);
    this.#memory?.add(this.#step, line, holds);
    this.#write(line);
  }

  /** @param {string} line */
  #write(line) {
    try {
      this.#options.output?.write(line);
    } catch (cause) {
      // A line after a lost one would show a divergence that never happened, so this is final.
      this.#outputFailure = writeFailure(cause);
      throw this.#outputFailure;
    }
  }

  #checkOpen() {
    if (this.#closed) throw new Error("the recorder is closed");
    if (this.#outputFailure) throw this.#outputFailure;
  }

  #checkDrivable() {
    this.#checkOpen();
    if (this.#targetFailure) throw this.#targetFailure;
  }
}

/** @type {(method: string, result: any) => unknown} */
function settled(method, result) {
  if (!isPending(result)) return result;
  const remedy =
    method === "reset" ? ": await it yourself, and then pass attach: true and noInitialSnapshot: true" : "";
  throw new TypeError(`the target's ${method} is async, and a recorder cannot wait for it${remedy}`);
}
