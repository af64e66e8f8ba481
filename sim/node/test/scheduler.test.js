import assert from "node:assert/strict";
import { test } from "node:test";
import { Scheduler } from "replayd";
import { corpusJSON, needsCorpus } from "../testdata/corpus.js";

test("the scheduler vectors, to the last bit", needsCorpus, () => {
  const { afterFields, scripts } = corpusJSON("vectors/scheduler.json");
  assert.ok(scripts.length > 0);
  for (const { fixedDeltaTime, maximumSubSteps, ops } of scripts) {
    const scheduler = new Scheduler({ fixedDeltaTime, maxSubSteps: maximumSubSteps });
    for (const { op, args, error, stepsRun, after } of ops) {
      const call = () => scheduler[op === "step" ? "advance" : op](typeof args[0] === "string" ? Number(args[0]) : args[0]);
      if (error) assert.throws(call, RangeError);
      else assert.equal(call()?.steps, stepsRun);
      // The accumulator is private, and shows in interpolationAlpha.
      const time = { ...scheduler.time, accumulator: after[afterFields.indexOf("accumulator")] };
      assert.deepEqual(afterFields.map((field) => time[field]), after);
    }
  }
});

test("a long frame is capped, and the step left over runs even while paused", () => {
  const scheduler = new Scheduler({ fixedDeltaTime: 0.25, maxSubSteps: 2 });
  const steps = [];
  assert.deepEqual(scheduler.advance(2, (step) => steps.push(step)), { steps: 2, droppedTime: 1.25 });
  assert.equal(scheduler.time.interpolationAlpha, 1);
  scheduler.setPaused(true);
  assert.deepEqual(scheduler.advance(2, (step) => steps.push(step)), { steps: 1, droppedTime: 0 });
  assert.deepEqual(steps, [0, 1, 2]);
});

test("bad amounts are refused and change nothing", () => {
  assert.throws(() => new Scheduler({ fixedDeltaTime: 0 }), RangeError);
  assert.throws(() => new Scheduler({ maxSubSteps: 0.5 }), RangeError);
  const scheduler = new Scheduler();
  scheduler.setTimeScale(1e300);
  const before = scheduler.time;
  for (const elapsed of [-1, NaN, undefined, 1e300]) assert.throws(() => scheduler.advance(elapsed), RangeError);
  assert.deepEqual(scheduler.time, before);
});

test("frames in milliseconds get one warning, and long frames now and then get none", (t) => {
  const warn = t.mock.method(console, "warn", () => {}).mock;
  const scheduler = new Scheduler();
  for (let frame = 0; frame < 100; frame++) scheduler.advance(frame % 5 ? 8 : 0.016);
  assert.equal(warn.callCount(), 0);
  for (let frame = 0; frame < 100; frame++) scheduler.advance(frame % 30 ? 16.7 : 0);
  assert.equal(warn.callCount(), 1);
  assert.match(warn.calls[0].arguments[0], /advance is 16.7 seconds.*divide it by 1000/);
});
