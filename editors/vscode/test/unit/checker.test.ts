import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Checker } from "../../src/host/checker";
import type { Checked, Verdict } from "../../src/shared/protocol";

const divergedAt = (step: number) => ({ outcome: "diverged", step }) as Verdict;
const checkedAt = (step: number): Checked => ({ player: "1", revision: 2, verdict: divergedAt(step), change: "moved", previousStep: 1 });

function held() {
  const questions: ((verdict: Verdict) => void)[] = [];
  const checker = new Checker(() => new Promise((resolve) => questions.push(resolve)), () => undefined);
  const answer = (index: number, step: number) => setImmediate(questions[index]?.(divergedAt(step)));
  return { checker, answer, shown: () => [checker.state.verdict?.step, checker.state.running] };
}

test("an answer from before a reload is not final", async () => {
  const { checker, answer, shown } = held();
  void checker.ask();
  checker.reloaded();
  await answer(0, 10);
  assert.deepEqual(shown(), [10, true]);
  checker.checked(checkedAt(20), false);
  assert.deepEqual(shown(), [20, false]);
});

test("a check that may be of the last comparison is asked again, not believed", async () => {
  const { checker, answer, shown } = held();
  void checker.ask();
  checker.checked(checkedAt(99), false);
  await answer(0, 10);
  assert.deepEqual(shown(), [10, true]);
  await answer(1, 20);
  assert.deepEqual(shown(), [20, false]);
});

test("a check during a second request is of the same comparison, and is not asked for again", async () => {
  const { checker, answer, shown } = held();
  void checker.ask();
  await answer(0, 10);
  void checker.ask();
  checker.outdate();
  checker.reloaded();
  checker.checked(checkedAt(20), false);
  await answer(1, 20);
  assert.deepEqual(shown(), [20, false]);
});

test("nothing of a cancelled question is shown", async () => {
  const { checker, answer } = held();
  void checker.ask();
  checker.cancel();
  await answer(0, 10);
  checker.checked(checkedAt(99), false);
  assert.deepEqual(checker.state, { running: false, cancelled: true });
});

test("a check that is cancelled during a reload stays so until the next one", () => {
  const { checker, shown } = held();
  void checker.ask();
  checker.outdate();
  checker.cancel(true);
  checker.reloaded();
  assert.deepEqual(checker.state, { running: false, cancelled: true });
  checker.reloaded();
  assert.deepEqual(shown(), [undefined, true]);
});
