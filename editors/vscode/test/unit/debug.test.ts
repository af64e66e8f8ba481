import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Lockstep, restMs } from "../../src/host/debug/lockstep";
import { seekRequest } from "../../src/host/debug/messages";
import { describeOutcome } from "../../src/host/debug/outcome";
import { Readiness } from "../../src/host/debug/readiness";

/** An editor and a debugger, both at step 0, whose seeks end only when the test says so. */
async function pair({ mock }: TestContext) {
  mock.timers.enable({ apis: ["setTimeout"] });
  const side = (arrive: (step: number) => void) => {
    const [sent, flying] = [[] as number[], [] as (() => void)[]];
    const seek = (step: number) => new Promise<void>((resolve) => void (sent.push(step), flying.push(() => resolve(arrive(step)))));
    return { sent, flying, seek, finish: () => (flying.shift()?.(), setImmediate()) };
  };
  const at = { editor: 0, adapter: 0 };
  const move = (step: number, more = {}) => lockstep.editorMoved({ step: (at.editor = step), playing: false, approximate: false, ...more });
  const stop = (step: number, command = "next") => {
    lockstep.adapterSent({ type: "response", command });
    lockstep.adapterSent({ type: "event", event: "stopped", body: { step: (at.adapter = step) } });
  };
  const [editor, adapter] = [side(move), side((step) => stop(step, seekRequest))];
  const lockstep = new Lockstep(editor.seek, adapter.seek);
  stop(0);
  await editor.finish();
  editor.sent.length = 0;
  return { at, editor, adapter, move, stop, rest: () => mock.timers.tick(restMs) };
}

test("the editor goes to the debugger's newest stop, and is not echoed", async (t) => {
  const { editor, adapter, stop, rest } = await pair(t);
  for (const step of [1, 2, 3, 4]) stop(step);
  await editor.finish();
  rest();
  await editor.finish();
  rest();
  assert.deepEqual([editor.sent, adapter.sent], [[1, 4], []]);
});

test("the debugger follows only a playhead at rest", async (t) => {
  const { adapter, move, rest } = await pair(t);
  for (const more of [{ playing: true }, { approximate: true }]) {
    move(5, more);
    rest();
  }
  for (let step = 6; step <= 50; step++) move(step);
  rest();
  assert.deepEqual(adapter.sent, [50]);
});

test("a late stop does not pull back an editor that has moved on", async (t) => {
  const { editor, adapter, move, rest } = await pair(t);
  move(10);
  rest();
  move(20);
  await adapter.finish();
  rest();
  await adapter.finish();
  assert.deepEqual([editor.sent, adapter.sent], [[], [10, 20]]);
});

test("a status that brings no new step does not interrupt a search", async (t) => {
  const { adapter, move, rest } = await pair(t);
  move(0);
  rest();
  assert.deepEqual(adapter.sent, []);
});

test("after any mix of moves, both come to rest on one step", async (t) => {
  const { at, editor, adapter, move, stop, rest } = await pair(t);
  let seed = 1;
  const random = (below: number) => (seed = (seed * 48271) % 0x7fffffff) % below;
  // The adapter answers in order, so its own moves wait for a seek.
  const events: (() => unknown)[] = [() => move(random(5)), () => adapter.flying.length === 0 && stop(random(5)), editor.finish, adapter.finish, rest];
  for (let walk = 0; walk < 500; walk++) {
    for (let count = random(12); count > 0; count--) await events[random(events.length)]?.();
    for (let round = 0; round < 4; round++) for (const settle of events.slice(2)) await settle();
    assert.deepEqual([editor.flying.length, adapter.flying.length, at.editor], [0, 0, at.adapter], `walk ${walk}`);
  }
});

test("a debugger is ready once it has attached and answered for every breakpoint", () => {
  const readiness = new Readiness();
  const answer = (command: string, more = {}) => readiness.adapterSent({ type: "response", command, success: true, ...more });
  answer("initialize", { body: { supportsConfigurationDoneRequest: true } });
  answer("attach");
  answer("threads");
  assert.equal(readiness.ready, false);
  readiness.clientSent({ type: "request", seq: 3, command: "setBreakpoints", arguments: { source: { path: "a.ts" } } });
  answer("configurationDone");
  assert.equal(readiness.ready, false);
  answer("setBreakpoints", { request_seq: 3, body: { breakpoints: [{ id: 1, verified: false }] } });
  assert.deepEqual([readiness.ready, readiness.verified], [true, [false]]);
  readiness.adapterSent({ type: "event", event: "breakpoint", body: { reason: "changed", breakpoint: { id: 1, verified: true } } });
  assert.deepEqual(readiness.verified, [true]);
});

test("a debugger that failed to attach is not ready", () => {
  const readiness = new Readiness();
  readiness.adapterSent({ type: "response", command: "attach", success: false });
  readiness.adapterSent({ type: "response", command: "threads", success: true });
  assert.equal(readiness.ready, false);
  readiness.adapterSent({ type: "response", command: "attach", success: true });
  assert.equal(readiness.ready, true);
});

test("warns when the debugged step was not the straight run's", () => {
  const faithful = (straight: string | null, recorded: string | null) => describeOutcome({ step: 9, checksum: "aa", straight, recorded }).faithful;
  assert.deepEqual([faithful("aa", "aa"), faithful("aa", "bb"), faithful("aa", null), faithful("bb", "aa"), faithful(null, "aa")], [true, true, true, false, false]);
});
