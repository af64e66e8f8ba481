// The methods of the target protocol for a Target, apart from how requests arrive.

import { isPending } from "./checks.js";
import {
  checkCallable, codes, drawResult, readReset, readRestore, readRun, RequestError, runResult, secondReset,
  traceResult, unknownMethod,
} from "./protocol.js";
import { checksumJSON, checkTarget, infoOf, partsJSON, snapshotJSON, stateJSON } from "./target.js";
import { pauseTracing, resumeTracing, tracer } from "./trace.js";

/** @import { Batch } from "./protocol.js" */
/** @import { Setup, Target } from "./target.js" */

export class Methods {
  #target;
  #capabilities;
  #hasWorld = false;
  #wasReset = false;
  #wasCalled = false;
  /** Where a run was when it failed, for the message. */
  doing = "";

  /** @param {Target} target */
  constructor(target) {
    checkTarget(target);
    // Only the methods that the capabilities declare are ever called.
    this.#target = /** @type {Required<Target>} */ (target);
    const [inputs, snapshots, state, draw, parts] = [
      target.applyInput,
      target.snapshot,
      target.state,
      target.draw,
      target.parts,
    ].map((method) => typeof method === "function");
    const singleRun = target.singleRun === true || undefined;
    this.#capabilities = { inputs, snapshots, state, draw, parts, trace: true, singleRun };
    tracer?.claim();
  }

  /**
   * @param {string} method
   * @param {any} params
   * @returns {Promise<string>} The result, as JSON.
   */
  async call(method, params) {
    const target = this.#target;
    const can = this.#capabilities;
    this.doing = "";
    // Loading is traced, and goes on after the call of serve.
    if (!this.#wasCalled) pauseTracing();
    this.#wasCalled = true;
    switch (method) {
      case "initialize":
        return JSON.stringify({ protocol: 1, ...infoOf(target), capabilities: can });
      case "reset":
        return this.#reset(readReset(params));
      case "run":
        this.#require(method, true);
        return this.#run(readRun(params));
      case "checksum": {
        this.#require(method, true);
        const checksum = checksumJSON(await target.checksum());
        const parts = can.parts ? `,"parts":${partsJSON(await target.parts())}` : "";
        return `{"checksum":${checksum}${parts}}`;
      }
      case "snapshot":
        this.#require(method, can.snapshots);
        return `{"snapshot":${snapshotJSON(await target.snapshot())}}`;
      case "restore":
        this.#require(method, can.snapshots);
        return this.#restore(readRestore(params));
      case "state":
        this.#require(method, can.state);
        return `{"state":${stateJSON(await target.state())}}`;
      case "draw":
        this.#require(method, can.draw);
        return drawResult(await target.draw());
      case "startTrace":
      case "readTrace":
      case "traceSites":
        return traceResult(method, params);
      default:
        throw unknownMethod(method);
    }
  }

  /**
   * @param {string} method
   * @param {boolean} able
   */
  #require(method, able) {
    checkCallable(method, able, this.#hasWorld);
  }

  /** @param {Setup} setup */
  async #reset(setup) {
    if (this.#capabilities.singleRun && this.#wasReset) throw secondReset();
    this.#wasReset = true;
    this.#hasWorld = false;
    resumeTracing();
    try {
      await this.#target.reset(setup);
    } finally {
      endWork();
    }
    this.#hasWorld = true;
    return "null";
  }

  /** @param {{step: number, snapshot: Uint8Array}} params */
  async #restore({ step, snapshot }) {
    await this.#target.restore(snapshot, step);
    return "null";
  }

  /** @param {Batch} batch */
  async #run(batch) {
    const { from, count, inputs } = batch;
    if (inputs.length > 0 && !this.#capabilities.inputs) {
      throw new RequestError(codes.refused, "this target takes no inputs: it has no applyInput");
    }
    const target = this.#target;
    const withParts = batch.parts && this.#capabilities.parts;
    const checksums = [];
    const parts = [];
    let step = from;
    try {
      // Only promises are awaited, so a synchronous game runs as it does live: with no microtask between its calls.
      for (let next = 0, result; step < from + count; step++) {
        resumeTracing();
        try {
          while (inputs[next]?.step === step) {
            if (isPending((result = target.applyInput(inputs[next++].payload ?? null)))) await result;
          }
          if (isPending((result = target.step()))) await result;
        } finally {
          endWork();
        }
        if (batch.checksums) {
          checksums.push(checksumJSON(isPending((result = target.checksum())) ? await result : result));
        }
        if (withParts) parts.push(partsJSON(isPending((result = target.parts())) ? await result : result));
      }
    } catch (error) {
      this.doing = `running step ${step} to ${step + 1}: `;
      throw error;
    }
    return runResult(checksums, withParts ? parts : undefined);
  }
}

/** Ends a reset or a step, which are all that is traced. */
function endWork() {
  pauseTracing();
  tracer?.endStep();
}
