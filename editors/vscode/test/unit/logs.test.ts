import assert from "node:assert/strict";
import { test } from "node:test";
import { withLogOption } from "../../src/host/logs/reading";
import { logOptionsIn, withLogOptions } from "../../src/shared/logs";

const entries = (text: string) => (JSON.parse(text) as { read: unknown }).read;

test("advice about flags names the options of replayd.json", () => {
  const advice = "pass --log-step-radix 16, or name them with --log-step and --log-checksum";
  assert.deepEqual(logOptionsIn(advice), ["stepRadix", "step", "checksums"]);
  assert.equal(withLogOptions(advice), "set log.stepRadix 16, or name them with log.step and log.checksums");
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
