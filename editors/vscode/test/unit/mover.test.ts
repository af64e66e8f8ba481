import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Failure } from "../../src/shared/failure";
import { Mover } from "../../src/webview/transport/mover";
import { Setting } from "../../src/webview/transport/setting";

/** A mover whose requests end only when the test says so, or when they are cancelled. */
function held() {
  const sent: object[] = [];
  let end: (error?: Error) => void = () => undefined;
  const mover = new Mover(
    ({ params }, { signal }) =>
      new Promise<void>((resolve, reject) => {
        sent.push(params);
        end = (error) => (error ? reject(error) : resolve());
        signal?.addEventListener("abort", () => reject(Failure.cancelled()));
      }),
  );
  return { mover, sent, finish: (error?: Error) => setImmediate(end(error)) };
}

test("a drag sends only its first seek and its last", async ({ mock }) => {
  mock.timers.enable({ apis: ["Date"] });
  const { mover, sent, finish } = held();
  for (let step = 1; step <= 50; step++) mover.seek(step, true);
  mover.seek(50);
  assert.equal(mover.destination, 50);
  await finish();
  await finish();
  assert.deepEqual(sent, [{ step: 1, approximate: true }, { step: 50, approximate: false }]);
  assert.equal(mover.busy, false);
});

test("a new seek does not wait for an exact one", async () => {
  const { mover, sent } = held();
  mover.seek(90);
  mover.seek(5, true);
  await setImmediate();
  assert.deepEqual(sent.at(-1), { step: 5, approximate: true });
  assert.equal(mover.error, undefined);
});

test("presses of one key add up while a move is in flight, and none is dropped", async () => {
  const { mover, sent, finish } = held();
  for (const count of [1, 1, 1, -1]) mover.advance("replay/step", count);
  for (const count of [1, 1]) mover.advance("replay/frame", count);
  for (let moves = 0; moves < 4; moves++) await finish();
  assert.deepEqual(sent, [{ count: 1 }, { count: 2 }, { count: -1 }, { count: 2 }]);
  assert.equal(mover.busy, false);
});

test("a press after a seek counts from where that lands", async () => {
  const { mover, sent, finish } = held();
  mover.advance("replay/step", 1);
  mover.advance("replay/step", 1);
  mover.seek(100);
  mover.advance("replay/frame", -1);
  await finish();
  await finish();
  assert.deepEqual(sent, [{ count: 1 }, { step: 100, approximate: false }, { count: -1 }]);
});

test("a setting is the value last asked for, until that is answered", async () => {
  const answers: (() => void)[] = [];
  let known = 1;
  const speed = new Setting(() => known, (value) => new Promise<void>((resolve) => answers.push(() => resolve(void (known = value)))));
  const asked = [speed.set(speed.value * 2), speed.set(speed.value * 2)];
  answers[0]?.();
  await asked[0];
  assert.equal(speed.value, 4);
  answers[1]?.();
  await asked[1];
  known = 8;
  assert.equal(speed.value, 8);
});

test("a failure is shown until the next move", async () => {
  const { mover, finish } = held();
  mover.seek(3);
  await finish(Failure.of("target", "it crashed"));
  assert.equal(mover.error, "it crashed");
  mover.seek(2);
  assert.equal(mover.error, undefined);
});
