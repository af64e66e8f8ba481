// A session as a target.
//
// The game owns the thread, so requests are taken only inside open, begin and step, which block meanwhile.
// Two requests need the game to go on: reset, which begin answers, and run, which the step that ends it answers.

import {
  checkCallable, codes, drawResult, errorLine, readRequest, readReset, readRestore, readRun, RequestError, resultLine,
  runResult, secondReset, traceResult, unknownMethod,
} from "../protocol.js";
import { tracer } from "../trace.js";
import { CallCounts } from "./inputs.js";
import { membersOf, readInput, readSeed, restoreIntegers } from "./recorded.js";
import { tapeJSON } from "./state.js";
import { printToStderr, stdinLines, writeAll } from "./stdio.js";

/** @import { Batch, Request } from "../protocol.js" */
/** @import { Game } from "./game.js" */
/** @import { InputKind, InputValue } from "./inputs.js" */

/**
 * A run that is under way, and its results so far.
 * @typedef {{batch: Batch, nextInput: number, checksums: string[], parts: string[]}} Run
 */

export class Replay {
  /** Whether replayd has closed stdin, so that the process is on its way out. */
  #done = false;
  #game;
  #lines = stdinLines();
  /**
   * The request that the game is working on.
   * @type {Request | undefined}
   */
  #request;
  #wasReset = false;
  /** @type {number | bigint} */
  #seed = 0;
  /** @type {Map<string, unknown>} */
  #settings = new Map();

  /** @type {Run | undefined} */
  #run;
  /**
   * The inputs of the step that is under way.
   * @type {Map<string, unknown>[]}
   */
  #inputs = [];
  #calls = new CallCounts();

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    printToStderr();
    tracer?.claim();
  }

  waitForReset() {
    this.#serve();
  }

  /** @param {number | bigint} own */
  seed(own) {
    return readSeed(this.#seed, own);
  }

  /** @type {(kind: InputKind, name: string, own: InputValue) => InputValue} */
  setting(kind, name, own) {
    return this.#settings.has(name) ? readInput({ kind, name, step: 0 }, this.#settings.get(name), own) : own;
  }

  /** @type {(kind: InputKind, name: string, own: InputValue) => InputValue} */
  input(kind, name, own) {
    return readInput({ kind, name, step: this.#game.step }, this.#inputs[this.#calls.next(name)]?.get(name), own);
  }

  begin() {
    tracer?.endStep();
    this.#answer("null");
    this.#serve();
    this.#takeInputs();
  }

  step() {
    if (!this.#run) return;
    tracer?.endStep();
    const { batch, checksums, parts } = this.#run;
    const { step, description } = this.#game;
    if (batch.checksums) checksums.push(description.parts.checksumJSON());
    if (batch.parts) parts.push(description.parts.partsJSON());
    if (step === batch.from + batch.count) {
      this.#run = undefined;
      this.#answer(runResult(checksums, batch.parts ? parts : undefined));
      this.#serve();
    }
    this.#takeInputs();
  }

  rewind() {
    throw new Error("rewind was called in a replay; while replaying, run the game with no network");
  }

  close() {
    const { step } = this.#game;
    throw new Error(`the game ended at step ${step}, but the replay has more steps; check what ends its loop`);
  }

  /**
   * Refuses the request that is under way, and all that follow. It returns only to the game's own exit listeners.
   * @param {unknown} error
   */
  fail(error) {
    while (!this.#done) send(errorLine(this.#takeRequest() ?? this.#nextRequest(), error, ""));
  }

  /** Answers requests until one needs the game to go on. */
  #serve() {
    while (!this.#request) {
      const request = this.#nextRequest();
      let line = "";
      try {
        const result = this.#call(request);
        if (result === undefined) this.#request = request;
        else line = resultLine(request, result);
      } catch (error) {
        line = errorLine(request, error, "");
      }
      send(line);
    }
  }

  /** @param {string} result Of the request that the game was working on. */
  #answer(result) {
    const request = this.#takeRequest();
    if (request) send(resultLine(request, result));
  }

  #takeRequest() {
    const request = this.#request;
    this.#request = undefined;
    return request;
  }

  /**
   * Ends the process if there is none.
   * @returns {Request}
   */
  #nextRequest() {
    for (let next = this.#lines.next(); !next.done; next = this.#lines.next()) {
      const line = next.value.trim();
      if (line === "") continue;
      const request = readRequest(line);
      restoreIntegers(request.params, line);
      return request;
    }
    this.#done = true;
    return process.exit(0);
  }

  /**
   * @param {Request} request
   * @returns {string | undefined} The result as JSON, or nothing if the game must go on first.
   */
  #call({ method, params, error }) {
    if (error) throw error;
    const game = this.#game;
    const { description, options } = game;
    const can = { inputs: true, snapshots: !!options.save, state: true, draw: !!options.draw, parts: true };
    const check = (able = true) => checkCallable(method, able, this.#wasReset);
    switch (method) {
      case "initialize":
        return JSON.stringify({ protocol: 1, ...game.info(), capabilities: { ...can, trace: true, singleRun: true } });
      case "reset":
        this.#reset(params);
        return undefined;
      case "run":
        check();
        return this.#startRun(readRun(params));
      case "checksum":
        check();
        game.describe();
        return `{${description.parts.members()}}`;
      case "state":
        check();
        game.describe();
        return `{"state":${tapeJSON(description.tape)}}`;
      case "snapshot":
        check(can.snapshots);
        return `{"snapshot":${game.save()}}`;
      case "restore":
        check(can.snapshots);
        this.#restore(params);
        return "null";
      case "draw":
        check(can.draw);
        return drawResult(options.draw?.() ?? []);
      case "startTrace":
      case "readTrace":
      case "traceSites":
        return traceResult(method, params);
      default:
        throw unknownMethod(method);
    }
  }

  /** @param {unknown} params */
  #reset(params) {
    if (this.#wasReset) throw secondReset();
    const { seed = 0, configuration } = readReset(params);
    this.#settings = membersOf("the configuration", configuration ?? {});
    this.#seed = seed;
    this.#wasReset = true;
  }

  /** @param {unknown} params */
  #restore(params) {
    const { snapshot, step } = readRestore(params);
    this.#game.load(snapshot, step);
    this.#game.describe();
  }

  /** @param {Batch} batch */
  #startRun(batch) {
    const { step } = this.#game;
    if (batch.from !== step) {
      throw new RequestError(codes.refused, `cannot run from step ${batch.from}, since the game is at step ${step}`);
    }
    if (batch.count === 0) return runResult([], batch.parts ? [] : undefined);
    this.#run = { batch, nextInput: 0, checksums: [], parts: [] };
    return undefined;
  }

  #takeInputs() {
    const run = this.#run;
    const { step } = this.#game;
    this.#calls.clear();
    this.#inputs.length = 0;
    while (run && run.batch.inputs[run.nextInput]?.step === step) {
      this.#inputs.push(membersOf(`an input of step ${step}`, run.batch.inputs[run.nextInput++].payload));
    }
  }
}

/** @param {string} line */
function send(line) {
  writeAll(1, Buffer.from(line));
}
