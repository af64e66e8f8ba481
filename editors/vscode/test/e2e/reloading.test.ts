import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { ballTarget } from "../support/project";
import { becomes, eventually } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  project.addDemo();
  project.addBall();
  project.setBounce("0.76");
  project.write("broken.replay.jsonl", '{"replay":1}\n{"step":5,"checksum":"1"}\n{"step":2,"checksum":"2"}\n{"step":9,"end":true}\n');
  project.write("live.replay", "");
  project.setSettings({});
});
const { project } = bench;

test("a file with no target shows its recorded state, digit for digit and as text", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.shows(".banner", /has no target/);
  await editor.shows('[role="treeitem"]', /serial18446744073709551615\ntilt-0\nowner"<img src=x onerror=alert\(1\)>"/);
  assert.equal(await editor.find("img").count(), 0);
});

test("setting up a target finds its fault", async () => {
  const editor = bench.editor();
  await editor.button("Set Up a Target").click();
  await bench.answer("Set Up a Target for ball", `'${process.execPath}' ball.mjs`);
  await editor.says("Diverged at step 45", "bad");
  assert.deepEqual(JSON.parse(project.read("replayd.json")), { targets: [{ name: "ball", command: ballTarget.command }] });
  await editor.tab("Log");
  await editor.shows(".log", /^<b>ball dropped<\/b>/);
});

test("fixing the target's source turns the verdict green", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.button("Go to Divergence").click();
  await editor.shows(".differences .row", /^ball\.vy/);
  await bench.snapshot("before the fix");
  project.setBounce("0.75");
  await editor.says("Same at 201 steps", "good");
  await editor.shows(".change", /divergence at step 45 is gone/);
  await editor.isAt(45);
  await becomes(() => bench.statusBar.textContent(), /Same at 201 steps/);
});

test("a failed build shows its output and marks the verdict stale", async () => {
  const editor = bench.editor();
  project.configure({ ...ballTarget, build: [process.execPath, "--check", "ball.mjs"] });
  project.setBounce("0.75 +");
  await editor.shows(".banner", /The build failed.*SyntaxError/s);
  await editor.says("Same at 201 steps (stale)", "warning");
  await bench.snapshot("failed build");
  project.setBounce("0.75");
  await editor.says("Same at 201 steps", "good");
});

test("a target of another version can be run anyway", async () => {
  const editor = bench.editor();
  project.write("ball.replay.jsonl", project.read("ball.replay.jsonl").replace('"version":"1"', '"version":"0"'));
  await editor.button("Run It Anyway").click();
  await editor.says("Same at 201 steps", "good");
});

test("a recording that changes on disk reloads at its step", async () => {
  const editor = await bench.open("sound.replay.jsonl");
  await editor.says("Same at 1801 steps", "good");
  await editor.goTo(700);
  project.write("sound.replay.jsonl", project.read("faulty.replay.jsonl"));
  await editor.says("Diverged at step 601", "bad");
  await editor.shows(".picture", /Diverged at step 601/);
  await editor.isAt(700);
  project.write("sound.replay.jsonl", project.read("broken.replay.jsonl"));
  await editor.shows(".banner", /last good version/);
  await editor.endsAt(1800);
});

test("a file that cannot be opened shows why, and opens once it is mended", async () => {
  const editor = await bench.open("broken.replay.jsonl");
  await editor.shows(".banner", /cannot be opened.*broken\.replay\.jsonl:3/s);
  await editor.button("Open as Text").waitFor();
  const problems = await bench.problems();
  await becomes(() => problems.textContent(), /broken\.replay\.jsonl.*Ln 3/);
  await bench.snapshot("cannot open");
  project.write("broken.replay.jsonl", project.read("broken.replay.jsonl").replace('"step":2', '"step":7'));
  await editor.endsAt(9);
  await becomes(() => problems.textContent(), /No problems/);
  await bench.command("View: Toggle Panel Visibility");
});

test("a file is followed while it is written", async () => {
  project.addDemo();
  project.replayd("convert", "sound.replay.jsonl", "whole.replay");
  const whole = fs.readFileSync(project.path("whole.replay"));
  const editor = await bench.open("live.replay");
  await editor.shows(".banner", /cannot be opened/);

  const writer = fs.openSync(project.path("live.replay"), "a");
  const third = Math.floor(whole.length / 3);
  fs.writeSync(writer, whole.subarray(0, third));
  await editor.button("Follow the End").click();
  await eventually(async () => assert((await editor.step()) > 0));
  const first = await editor.step();
  fs.writeSync(writer, whole.subarray(third, 2 * third));
  await eventually(async () => assert((await editor.step()) > first));
  fs.writeSync(writer, whole.subarray(2 * third));
  fs.closeSync(writer);
  await editor.sceneIs(/step 1800/);
  await editor.says("Same at 1801 steps", "good");
});

test("a daemon that cannot start is explained", async () => {
  const editor = bench.editor();
  project.setSettings({ "replayd.path": project.path("missing") });
  await editor.shows(".banner", /daemon is not running.*missing: there is no such program/s);
  await bench.snapshot("no daemon");
  project.setSettings({ "replayd.path": project.program });
  await editor.isAt(1800);
});

test("replayd.json is checked against its schema", async () => {
  await bench.closeAll();
  project.write("replayd.json", '// Comments are allowed.\n{"targets": [{"name": "ball"}]}');
  await bench.file("replayd.json").click();
  const problems = await bench.problems();
  await becomes(() => problems.textContent(), /Missing property "command"/);
  assert.doesNotMatch((await problems.textContent()) ?? "", /Comments/);
});

test("the walkthrough opens", async () => {
  await bench.command("Welcome: Open Walkthrough...");
  await bench.pickRow("Get Started with replayd").click();
  await bench.page.getByRole("button", { name: "Try the Demo" }).waitFor();
});
