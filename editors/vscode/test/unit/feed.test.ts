import assert from "node:assert/strict";
import { test } from "node:test";
import { Feed } from "../../src/host/feed";
import type { SessionState } from "../../src/shared/messages";

function page() {
  const got: string[] = [];
  const state = { status: { step: 0 } };
  const feed = new Feed(
    () => state as SessionState,
    ({ kind }) => got.push(`${kind} ${state.status.step}`),
  );
  const move = (step: number, kind: "state" | "status" = "status") => {
    state.status = { step };
    feed.changed(kind);
  };
  return { got, feed, move };
}

test("a page that is drawing gets only the newest status", () => {
  const { got, feed, move } = page();
  for (let step = 1; step <= 1000; step++) move(step);
  feed.drawn();
  feed.drawn();
  assert.deepEqual(got, ["status 1", "status 1000"]);
});

test("a change of the whole state is not lost behind a status", () => {
  const { got, feed, move } = page();
  move(1);
  move(2, "state");
  move(3);
  feed.drawn();
  assert.deepEqual(got, ["status 1", "state 3"]);
});

test("another message comes after the changes before it", () => {
  const { got, feed, move } = page();
  move(1);
  move(2);
  feed.send({ kind: "action", action: "goToDivergence" });
  assert.deepEqual(got, ["status 1", "status 2", "action 2"]);
});
