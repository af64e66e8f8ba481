import * as fs from "node:fs";
import { test } from "node:test";
import { ballTarget } from "../support/project";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  project.addBall();
  project.setBounce("0.76");
  project.recordBall("old.replay.jsonl");
  project.recordBall("older.replay.jsonl");
  project.setBounce("0.75");
  project.configure(ballTarget);
  project.setSettings({ "testing.automaticallyOpenTestResults": "neverOpen" });
});
const { project } = bench;

/** Each test's name and result. */
async function results(): Promise<string[]> {
  const rows = bench.page.locator(".test-explorer .monaco-list-row");
  const labels = await rows.evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel ?? ""));
  return labels.map((label) => label.replace(/\.replay\.jsonl \((.*?)\).*/, " $1")).sort();
}

async function problems(): Promise<string[]> {
  const names = await bench.page.locator(".markers-panel .monaco-list-row .label-name").allInnerTexts();
  return names.sort();
}

/** Checks every recording, as a test and with Verify. */
async function checkAll(): Promise<void> {
  await bench.command("View: Show Explorer");
  await bench.explorerMenu(["old.replay.jsonl", "older.replay.jsonl"], "Verify");
  await becomes(problems, ["old.replay.jsonl", "older.replay.jsonl"]);
  await bench.command("Testing: Focus on Test Explorer View");
  await bench.command("Test: Run All Tests");
  await becomes(results, ["ball Passed", "old Failed", "older Failed"]);
}

async function nothingIsCurrent(): Promise<void> {
  await becomes(results, ["ball Skipped", "old Skipped", "older Skipped"]);
  await becomes(problems, []);
}

test("an edit to the target outdates passes, failures and problems", async () => {
  await bench.problems();
  await checkAll();
  await bench.snapshot("current");
  project.setBounce("0.750");
  await nothingIsCurrent();
});

test("so does an edit to replayd.json", async () => {
  await checkAll();
  project.configure({ ...ballTarget, env: { MODE: "fast" } });
  await nothingIsCurrent();
});

test("so does a new daemon, which has not watched them", async () => {
  await checkAll();
  await bench.command("replayd: Restart Daemon");
  await nothingIsCurrent();
});

test("a recording that is changed, renamed or deleted loses only its own result", async () => {
  await checkAll();
  project.recordBall("old.replay.jsonl");
  await becomes(results, ["ball Passed", "old Skipped", "older Failed"]);
  await becomes(problems, ["older.replay.jsonl"]);
  fs.renameSync(project.path("older.replay.jsonl"), project.path("renamed.replay.jsonl"));
  await becomes(results, ["ball Passed", "old Skipped", "renamed Not yet run"]);
  await becomes(problems, []);
  fs.rmSync(project.path("ball.replay.jsonl"));
  await becomes(results, ["old Skipped", "renamed Not yet run"]);
  project.recordBall("ball.replay.jsonl");
  await becomes(results, ["ball Skipped", "old Skipped", "renamed Not yet run"]);
});
