// A session in a Node process of its own. internal/dev/sdks tests what all SDKs share.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";

const opening = `
  import { open } from ${JSON.stringify(new URL("../src/index.js", import.meta.url))};
  const log = [];
  const session = open("game", (f) => log.forEach((entry) => f.text("log", entry)), { path: "run" });
  const note = (value) => log.push(typeof value + " " + value);`;

const nodeArguments = (script) => ["--input-type=module", "-e", opening + script];

function folder(t) {
  const dir = mkdtempSync(join(tmpdir(), "session-"));
  t.after(() => rmSync(dir, { recursive: true }));
  return dir;
}

/** Sends each request once the last is answered, as replayd does. A request is a method and its params as JSON. */
async function replay(t, script, ...requests) {
  const cwd = folder(t);
  const child = spawn(process.execPath, nodeArguments(script), { cwd, env: { ...process.env, REPLAYD_TARGET: "1" } });
  t.after(() => child.kill());
  const ended = Promise.all([text(child.stderr), once(child, "close")]);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const answers = [];
  for (const [method, params = "{}"] of requests) {
    child.stdin.write(`{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}\n`);
    const { result, error } = JSON.parse((await lines.next()).value);
    answers.push(error?.message ?? result);
  }
  child.stdin.end();
  const [stderr, [status]] = await ended;
  assert.equal(status, 0, stderr);
  assert.deepEqual(readdirSync(cwd), []);
  return { answers, stderr };
}

const reset = (members = "") => ["reset", `{"fixedDeltaTime":1${members}}`];
const run = (from, count, payload = "{}") => [
  "run",
  `{"from":${from},"count":${count},"inputs":[{"step":${from},"payload":${payload}}]}`,
];

test("any kind of loop is replayed", async (t) => {
  const tick = 'session.begin(); function tick() { note(session.inputInt("n", 9)); session.step(); }';
  for (const loop of ["for (;;) tick();", "setInterval(tick);", "for (;;) tick(await new Promise(setImmediate));"]) {
    const { answers } = await replay(t, tick + loop, reset(), run(0, 2, '{"n":4}'), run(2, 1, '{"n":5}'), ["state"]);
    assert.deepEqual(answers[3].state.log, ["number 4", "number 0", "number 5"], loop);
  }
});

test("requests, answers and prints that overfill a non-blocking pipe arrive whole", async (t) => {
  const script = `
    process.stdin.on("data", () => {});
    session.begin();
    log.push(session.inputText("big", ""));
    console.log(log[0]);
    console.error(log[0]);
    session.step();`;
  const big = "é😀".repeat(300_000);
  const { answers, stderr } = await replay(t, script, reset(), run(0, 1, `{"big":"${big}"}`), ["state"]);
  assert.ok(answers[2].state.log === big);
  assert.ok(stderr === `${big}\n${big}\n`);
});

test("a whole number comes back in the type that the game passes", async (t) => {
  const script = `
    note(session.seed(0n));
    note(session.inputInt("level", 0n));
    session.begin();
    for (const value of [0n, 0]) note(session.inputInt("n", value));
    note(session.inputFloat("x", 0));
    note(session.inputInt("constructor", 1));
    session.step();
    session.inputInt("n", 0);`;
  const { answers } = await replay(
    t, script,
    reset(',"seed":7,"configuration":{"level":-9007199254740993}'),
    run(0, 1, '{"n":9223372036854775807,"x":100000000000000000000}'),
    ["state"],
    run(1, 1, '{"n":9007199254740993}'),
  );
  assert.deepEqual(answers[2].state.log, [
    "bigint 7", "bigint -9007199254740993", "bigint 9223372036854775807", "number 0",
    "number 100000000000000000000", "number 0",
  ]);
  assert.match(answers[3], /"n" of step 1 was recorded as 9007199254740993, .* pass a BigInt/);
});

test("a seed that is a Number comes back exactly, or fails the run", async (t) => {
  const stateWith = async (seed) => {
    const { answers } = await replay(t, "note(session.seed(1)); session.begin();", reset(`,"seed":${seed}`), ["state"]);
    return answers[1].state?.log ?? answers[1];
  };
  assert.equal(await stateWith("0.25"), "number 0.25");
  assert.equal(await stateWith('"9007199254740994"'), "number 9007199254740994");
  assert.match(await stateWith('"9007199254740993"'), /a Number cannot hold/);
});

test("a script that runs out fails the run, and a second session writes nothing", async (t) => {
  const script = 'open("other", () => {}).begin(); session.begin(); session.step();';
  const { answers, stderr } = await replay(t, script, reset(), run(0, 5));
  assert.match(answers[1], /^the game ended at step 1, but the replay has more steps/);
  assert.equal(stderr, "");
});

test("a normal exit ends the recording, and a crash does not", (t) => {
  const cwd = folder(t);
  const endings = { "": true, "process.exit();": true, "process.exit(3);": false, "null.x;": false };
  for (const [last, hasEnd] of Object.entries(endings)) {
    spawnSync(process.execPath, nodeArguments(`session.begin(); session.step(); ${last}`), { cwd });
    const line = JSON.parse(readFileSync(join(cwd, "run"), "utf8").trim().split("\n").at(-1));
    assert.deepEqual([line.step, line.end === true], [1, hasEnd], last);
  }
});
