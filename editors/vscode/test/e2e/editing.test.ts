import * as fs from "node:fs";
import { test } from "node:test";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const command = [process.execPath, "ball.mjs"];
const rules = (bounce: string) => `export const bounce = ${bounce};\n`;
/** The build lasts for as long as the file .hold is there. */
const heldBuild = [process.execPath, "-e", "const timer = setInterval(() => require('fs').existsSync('.hold') || clearInterval(timer), 20)"];

const bench = new Workbench((project) => {
  project.addBall();
  fs.mkdirSync(project.path("lib"));
  project.write("lib/rules.mjs", rules("0.75"));
  project.write("ball.mjs", project.read("ball.mjs").replace(/const bounce = .*;/, 'import { bounce } from "./lib/rules.mjs";'));
  project.write("crashed.replay.jsonl", project.read("ball.replay.jsonl").split("\n").slice(0, 102).join("\n") + "\n");
  project.recordBall("peer.replay.jsonl");
  project.configure({ name: "ball", command, build: heldBuild });
});
const { project } = bench;
const same = "Same at 201 compared steps";
const rows = () => bench.page.locator(".test-explorer .monaco-list-row");
const labels = async () => (await rows().evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel))).join("\n");

test("an imported module is followed with no watch list, and nothing is green during its build", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.says(same, "good");
  await editor.plotIs(/steps 0 to 200/);
  project.write(".hold", "");
  project.write("lib/rules.mjs", rules("0.76"));
  await editor.says("Reloading…", "neutral");
  await becomes(() => bench.statusBar.textContent(), /Reloading…/);
  await bench.snapshot("during a build");
  fs.rmSync(project.path(".hold"));
  await editor.says("Diverged at step 45", "bad");
  project.write("lib/rules.mjs", rules("0.75"));
  await editor.says(same, "good");
});

test("a deleted script takes the verdict away until it is back", async () => {
  const editor = bench.editor();
  const script = project.read("ball.mjs");
  fs.rmSync(project.path("ball.mjs"));
  await editor.says("Could not be checked", "warning");
  await editor.shows(".banner", /cannot be used.*ball\.mjs/s);
  await becomes(() => bench.statusBar.textContent(), /Could not be checked/);
  await editor.shows(".picture", /unpaired/);
  await bench.snapshot("script deleted");
  project.write("ball.mjs", script);
  await editor.says(same, "good");
});

test("a crashed run's file that replaces a finished one is the same so far", async () => {
  const editor = bench.editor();
  project.write("ball.replay.jsonl", project.read("crashed.replay.jsonl"));
  await editor.says("Same so far", "neutral");
  await editor.endsAt(100);
  await editor.plotIs(/steps 0 to 100/);
  await bench.snapshot("same so far");
  project.recordBall("ball.replay.jsonl");
  await editor.says(same, "good");
});

test("a second side that goes is missed, and picked up when it comes", async () => {
  const editor = bench.editor();
  const peer = project.read("peer.replay.jsonl");
  await editor.button("Compare with Another File").click();
  await bench.pickRow("peer.replay.jsonl").click();
  await editor.button("Stop Comparing with peer.replay.jsonl").waitFor();
  await editor.says(same, "good");
  fs.rmSync(project.path("peer.replay.jsonl"));
  await editor.says("Could not be checked", "warning");
  await editor.shows(".banner", /peer\.replay\.jsonl/);
  await bench.snapshot("side deleted");

  // A new daemon cannot open the file, and so does not watch it.
  const daemon = bench.server.daemonId();
  await bench.command("replayd: Restart Daemon");
  await becomes(() => bench.server.daemonId() !== daemon, true);
  await editor.says("Could not be checked", "warning");
  project.write("peer.replay.jsonl", peer.replace(/("step":7,"checksum":")\w+/, "$11"));
  await editor.says("Diverged at step 7", "bad");
  project.write("peer.replay.jsonl", peer);
  await editor.says(same, "good");
});

test("Verify does not pass a recording with no end", async () => {
  await bench.closeAll();
  await bench.explorerMenu(["ball.replay.jsonl", "crashed.replay.jsonl"], "Verify");
  await bench.notified(/1 same, 0 diverged, 1 could not be checked \(crashed\.replay\.jsonl\)/);
});

test("the Test Explorer does not pass it either, and an edit takes its passes back", async () => {
  await bench.command("Testing: Focus on Test Explorer View");
  await rows().filter({ hasText: "crashed.replay.jsonl" }).waitFor();
  await bench.command("Test: Run All Tests");
  await becomes(labels, /ball\.replay\.jsonl \(Passed\).*crashed\.replay\.jsonl \(Errored\).*peer\.replay\.jsonl \(Passed\)/s);
  project.write("lib/rules.mjs", rules("0.76"));
  await becomes(labels, /ball\.replay\.jsonl \(Skipped\).*peer\.replay\.jsonl \(Skipped\)/s);
});
