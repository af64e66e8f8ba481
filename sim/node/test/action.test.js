import assert from "node:assert/strict";
import { test } from "node:test";
import { ActionPlayer, ActionRecorder, ActionState } from "replayd";
import { corpusJSON, needsCorpus } from "../testdata/corpus.js";

const press = (action) => ({ kind: "press", action });
const release = (action) => ({ kind: "release", action });
const axis = (action, value) => ({ kind: "axis", action, value });
const held = (event) => ({ ...event, held: true });

test("forge's recorder vectors", needsCorpus, () => {
  const { cases } = corpusJSON("forge/recorder-vectors.json");
  assert.ok(cases.length > 0);
  for (const { digital, axes, ticks, document } of cases) {
    const recorder = new ActionRecorder({ buttons: digital, axes });
    const got = ticks.flatMap(({ tick, state }) => recorder.poll((name) => state[name]).map((event) => ({ ...event, tick })));
    assert.deepEqual(got, JSON.parse(document).frames.flatMap((frame) => frame.events));
  }
});

// Tick T is step T - 1, tick 0 is never applied, and of two frames with one tick the last counts.
function playForge({ frames }) {
  const byTick = [...new Map(frames.map(({ tick, events }) => [tick, events]))].filter(([tick]) => tick > 0).sort(([a], [b]) => a - b);
  const inputs = byTick.flatMap(([tick, events]) => events.map(({ kind, action, value }) => ({ step: tick - 1, payload: { kind, action, value } })));
  const player = new ActionPlayer(inputs);
  const state = new ActionState();
  const changesSeen = [];
  while (!player.done) {
    const before = new ActionState(state.toJSON());
    const payloads = player.next();
    for (const payload of payloads) state.applyInput(payload);
    for (const name of new Set(inputs.map(({ payload }) => payload.action))) {
      if (state.value(name) !== before.value(name)) changesSeen.push([player.step - 1, name, state.value(name)]);
    }
    state.endStep();
  }
  return { stepsUntilComplete: player.step, changesSeen };
}

test("forge's playback vectors and real replays", needsCorpus, () => {
  const vectors = corpusJSON("forge/playback-vectors.json").cases.map((expected) => [JSON.parse(expected.document), expected]);
  const real = Object.entries(corpusJSON("forge/expected.json")).map(([name, expected]) => [corpusJSON(`forge/${name}`), expected]);
  assert.ok(vectors.length > 0 && real.length > 0);
  for (const [document, { stepsUntilComplete, changesSeen }] of [...vectors, ...real]) {
    assert.deepEqual(playForge(document), { stepsUntilComplete, changesSeen });
  }
});

test("only transitions are recorded, and small moves add up", () => {
  const recorder = new ActionRecorder({ buttons: ["fire"], axes: ["x"] });
  const poll = (values) => recorder.poll((name) => values[name]);
  assert.deepEqual(poll({ fire: true, x: 6e-7 }), [press("fire")]);
  assert.throws(() => poll({ x: NaN }), /"x" has the value NaN/);
  assert.deepEqual(poll({ fire: 0.5, x: 12e-7 }), [axis("x", 12e-7)]);
  assert.deepEqual(poll({}), [release("fire"), axis("x", 0)]);
});

test("edges last one step, survive a snapshot, and do not come from held", () => {
  const state = new ActionState();
  for (const payload of [press("tap"), release("tap"), held(press("fire")), axis("__proto__", -0.5)]) state.applyInput(payload);
  const copy = new ActionState(JSON.parse(JSON.stringify(state)));
  assert.deepEqual([copy.held("tap"), copy.justPressed("tap"), copy.justReleased("tap")], [false, true, true]);
  assert.deepEqual([copy.held("fire"), copy.justPressed("fire"), copy.value("__proto__")], [true, false, -0.5]);
  copy.endStep();
  assert.equal(JSON.stringify(copy), '{"__proto__":{"value":-0.5},"fire":{"value":1}}');
  for (const bad of [null, press(""), { ...press("a"), value: 1 }, axis("a", "1"), { ...press("a"), player: 2 }]) {
    assert.throws(() => state.applyInput(bad), /an action looks like/);
  }
});

const inputs = [{ step: 0, payload: press("fire") }, { step: 1, payload: axis("x", 1) }, { step: 3, payload: release("fire") }];

test("a player overrides live input until it is detached", async () => {
  const player = new ActionPlayer(inputs);
  assert.deepEqual(player.next([axis("x", -1), press("pause")]), [press("fire"), press("pause")]);
  player.stop();
  assert.deepEqual(player.next(), [release("fire")]);
  player.detach();
  assert.deepEqual(player.next([press("fire")]), [axis("x", -1), press("fire")]);
  assert.equal(await player.wait(), false);
});

test("a seek starts with what was held", async () => {
  const player = new ActionPlayer(inputs);
  player.seek(3);
  const delivered = player.wait();
  assert.deepEqual(player.next(), [held(press("fire")), held(axis("x", 1)), release("fire")]);
  assert.equal(await delivered, true);
  player.seek(0);
  assert.deepEqual([player.next(), player.done], [[held(axis("x", 0)), press("fire")], false]);
});

test("a player reads a text recording that has a BOM and CRLF, and was cut off", () => {
  const text = '\ufeff{"replay":1,"firstStep":4}\r\n{"step":4,"input":-0}\r\n{"step":4,"input":null}\r\n{"step":5,"inp';
  assert.deepEqual(ActionPlayer.fromText(text).next(), [-0, null]);
  assert.throws(() => ActionPlayer.fromText(`${text}\n{}`), /line 4/);
  assert.throws(() => new ActionPlayer(inputs.toReversed()), RangeError);
});
