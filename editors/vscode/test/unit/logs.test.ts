import assert from "node:assert/strict";
import { test } from "node:test";
import { withLogOption } from "../../src/host/config/edits";
import { forEditor, logOptionsIn } from "../../src/shared/advice";

const entries = (text: string) => (JSON.parse(text) as { read: unknown }).read;

test("advice about flags names the options of replayd.json", () => {
  const advice = "pass --log-step-radix 16, or name them with --log-step and --log-checksum";
  assert.deepEqual(logOptionsIn(advice), ["stepRadix", "step", "checksums"]);
  assert.equal(forEditor(advice), "set log.stepRadix 16, or name them with log.step and log.checksums");
});

test("advice about a shift says where it can be given", () => {
  assert.equal(forEditor("If they count differently, pass --shift -2, which moves it."), 'If they count differently, run "replayd bisect --shift -2" in a terminal, which moves it.');
  assert.equal(forEditor("Pass --shift 0 to compare them."), 'Run "replayd bisect --shift 0" in a terminal to compare them.');
  assert.equal(forEditor("; --shift tries that."), '; "replayd bisect --shift" in a terminal tries that.');
});

test("a log's options gather in one entry", () => {
  const text = withLogOption(withLogOption("", "a[1].log", "match", 2), "a[1].log", "radix", 16);
  assert.deepEqual(entries(text), [{ files: ["a\\[1\\].log"], log: { match: 2, radix: 16 } }]);
});

test("a new entry keeps what a wider one said of the file", () => {
  const wider = [{ files: ["*.csv"], log: { step: "t" } }, { files: ["*.log"], log: { radix: 10 } }];
  const text = withLogOption(JSON.stringify({ read: wider }), "logs/a.log", "match", 1);
  assert.deepEqual(entries(text), [{ files: ["logs/a.log"], log: { radix: 10, match: 1 } }, ...wider]);
});

test("a broken replayd.json is left alone", () => {
  assert.throws(() => withLogOption('{"read": [', "a.log", "match", 1), /has errors/);
});
