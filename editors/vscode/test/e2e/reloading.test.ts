import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { ballTarget } from "../support/project";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  project.addDemo();
  project.addBall();
  project.setBounce("0.76");
  project.write("broken.replay.jsonl", '{"replay":1,"target":{"name":"unknown"}}\n{"step":5,"checksum":"1"}\n{"step":2,"checksum":"2"}\n{"step":9,"end":true}\n');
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
  await editor.says("Same at 201 compared steps", "good");
  await editor.shows(".change", /divergence at step 45 is gone/);
  await editor.isAt(45);
  await becomes(() => bench.statusBar.textContent(), /Same at 201 compared steps/);
});

test("a click on the scene finds the entity in the state", async () => {
  const editor = bench.editor();
  await editor.goTo(0);
  await editor.sceneIs(/step 0/);
  await editor.button("Fit the Scene").click();
  const { width = 0, height = 0 } = (await editor.find("canvas").boundingBox()) ?? {};
  await editor.find("canvas").click({ position: { x: width / 2, y: height * 0.08 } });
  await editor.shows('[role="treeitem"]', /^ball\.y8\nball\.vy0$/);
});

test("a target that is not deterministic shows its field, until it is mended", async () => {
  const editor = bench.editor();
  project.setBounce("0.75 + Math.random() / 10");
  await editor.says("Diverged at step 45", "bad");
  await editor.button("Go to Divergence").click();
  await becomes(() => editor.step(), 45);
  await editor.shows(".transport .notice", /is not deterministic/);
  await editor.tab("Diff");
  await editor.shows(".differences .origin", /from another run/);
  await editor.shows(".differences .row", /^ball\.vy/);
  await bench.snapshot("not deterministic");
  await editor.button("Step Forward").click();
  await becomes(() => editor.step(), 46);
  project.setBounce("0.75");
  await editor.says("Same at 201 compared steps", "good");
  await editor.isAt(46);
  await editor.shows(".transport .notice", /^$/);
});

test("a failed build shows its output and takes the verdict away", async () => {
  const editor = bench.editor();
  project.configure({ ...ballTarget, build: [process.execPath, "--check", "ball.mjs"] });
  project.setBounce("0.75 +");
  await editor.shows(".banner", /The build failed.*SyntaxError/s);
  await editor.says("Could not be checked", "warning");
  await bench.snapshot("failed build");
  project.setBounce("0.75");
  await editor.says("Same at 201 compared steps", "good");
});

test("a target of another version can be run anyway", async () => {
  const editor = bench.editor();
  project.write("ball.replay.jsonl", project.read("ball.replay.jsonl").replace('"version":"1"', '"version":"0"'));
  await editor.button("Run It Anyway").click();
  await editor.says("Same at 201 compared steps", "good");
});

test("a recording that changes on disk reloads at its step", async () => {
  const editor = await bench.open("sound.replay.jsonl");
  await editor.says("Same at 1801 compared steps", "good");
  await editor.goTo(700);
  project.write("sound.replay.jsonl", project.read("faulty.replay.jsonl"));
  await editor.says("Diverged at step 601", "bad");
  await editor.shows(".picture", /step 601/);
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
  await becomes(() => problems.innerText(), /broken\.replay\.jsonl.*Ln 3/s);
  await bench.snapshot("cannot open");
  project.write("broken.replay.jsonl", project.read("broken.replay.jsonl").replace('"step":2', '"step":7'));
  await editor.endsAt(9);
  await becomes(() => problems.innerText(), /No problems/);
  await bench.command("View: Toggle Panel Visibility");
});

test("a running game is followed as it records", async (t) => {
  const program = path.join(project.root, "recorder");
  execFileSync("go", ["build", "-o", program, "./test/support/testdata/game"]);
  const editor = await bench.open("live.replay");
  await editor.shows(".banner", /cannot be opened/);

  const game = spawn(program, [project.path("live.replay")], { stdio: ["pipe", "inherit", "inherit"] });
  t.after(() => game.kill());
  game.stdin.write("\n");
  await editor.endsAt(600);
  await editor.button("Follow the End").click();
  await editor.sceneIs(/step 600/);
  game.stdin.write("\n");
  await editor.sceneIs(/step 1200/);
  await editor.says("Same so far", "neutral");
  game.stdin.end("\n");
  await editor.sceneIs(/step 1800/);
  await editor.plotIs(/steps 0 to 1800/);
  await editor.says("Same at 1801 compared steps", "good");
});

test("a daemon that cannot start is explained", async () => {
  const editor = bench.editor();
  project.setSettings({ "replayd.path": project.path("missing") });
  await editor.shows(".banner", /daemon is not running.*missing: there is no such program/s);
  await bench.snapshot("no daemon");
  project.setSettings({ "replayd.path": project.program });
  await editor.isAt(1800);
});

test("the memory for keyframes reaches the daemon", { skip: process.platform !== "linux" }, async () => {
  const setting = () => /REPLAYD_MAX_KEYFRAMES_MIB=(\d+)/.exec(fs.readFileSync(`/proc/${bench.server.daemonId()}/environ`, "utf8"))?.[1] ?? "none";
  for (const [mebibytes, passed] of [[64, "64"], [0.5, "1"], [-1, "none"]] as const) {
    project.setSettings({ "replayd.keyframeMemory": mebibytes });
    await becomes(setting, passed);
    await bench.editor().isAt(1800);
  }
});

test("a target that does not draw is told what it would gain", async () => {
  project.write("blind.mjs", project.read("ball.mjs").replace("draw: true", "draw: false"));
  project.configure({ name: "ball", command: [process.execPath, "blind.mjs"] });
  project.recordBall("blind.replay.jsonl");
  const editor = await bench.open("blind.replay.jsonl");
  await editor.tab("Info");
  await editor.shows(".facts", /SceneNone\. Give the target a draw method/);
});

test("replayd.json is checked against its schema", async () => {
  await bench.closeAll();
  project.write("replayd.json", '// Comments are allowed.\n{"targets": [{"name": "ball"}]}');
  await bench.file("replayd.json").click();
  const problems = await bench.problems();
  await becomes(() => problems.innerText(), /Missing property "command"/);
  assert.doesNotMatch(await problems.innerText(), /Comments/);
});

test("the walkthrough opens", async () => {
  await bench.command("Welcome: Open Walkthrough...");
  await bench.pickRow("Get Started with replayd").click();
  await bench.page.getByRole("button", { name: "Try the Demo" }).waitFor();
});
