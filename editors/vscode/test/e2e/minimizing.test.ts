import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

/** Counts its steps. Given a step, it goes wrong there, and starts only once the file open-STEP exists. */
const gated = `
import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const wrongFrom = Number(process.argv[2] ?? Infinity);
if (process.argv[2]) {
  writeFileSync("waiting-" + wrongFrom, "");
  while (!existsSync("open-" + wrongFrom)) await setTimeout(20);
}
let step = 0;
const checksum = () => (step + (step >= wrongFrom ? 1000 : 0)).toString(16);
const methods = {
  initialize: () => ({ protocol: 1, name: "gated", version: "1" }),
  reset: () => void (step = 0),
  run: ({ count }) => ({ checksums: Array.from({ length: count }, () => (step++, checksum())) }),
  checksum: () => ({ checksum: checksum() }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method]?.(params) ?? null }));
}
`;

const bench = new Workbench((project) => {
  project.write("gated.mjs", gated);
  project.configure({ name: "gated", command: [process.execPath, "gated.mjs"], watch: ["*.mjs"] });
  project.replayd("record", "--config", "replayd.json", "--name", "gated", "--steps", "60", "-o", "run.replay.jsonl");
});
const exists = (name: string) => Promise.resolve(fs.existsSync(bench.project.path(name)));

async function startMinimizing(step: number): Promise<void> {
  await bench.explorerMenu(["run.replay.jsonl"], "Minimize Recording");
  await bench.pickRow("A second build differs").click();
  await bench.answer("Minimize against a Second Build", `"${process.execPath}" gated.mjs ${step}`);
  await becomes(() => exists(`waiting-${step}`), true);
}

async function stepsOf(name: string): Promise<number> {
  await becomes(() => exists(name), true);
  return (JSON.parse(bench.project.replayd("info", name, "--json")) as { steps: number }).steps;
}

test("two runs at once write a file each", async () => {
  await startMinimizing(20);
  await startMinimizing(30);
  bench.project.write("open-30", "");
  assert.equal(await stepsOf("run.min-2.replay.jsonl"), 30);
  bench.project.write("open-20", "");
  assert.equal(await stepsOf("run.min.replay.jsonl"), 20);
  await bench.editor().says("Diverged at step 20", "bad");
});

test("a file that takes the name during a run is kept", async () => {
  await bench.closeAll();
  await startMinimizing(40);
  bench.project.write("run.min-3.replay.jsonl", "mine");
  bench.project.write("open-40", "");
  assert.equal(await stepsOf("run.min-4.replay.jsonl"), 40);
  assert.equal(bench.project.read("run.min-3.replay.jsonl"), "mine");
  await bench.editor().says("Diverged at step 40", "bad");
});

test("a minimized crash opens at the step before it", async () => {
  await bench.closeAll();
  const crashing = gated.replace("(step++, checksum())", "(++step < 25 ? checksum() : process.exit(3))");
  bench.project.write("gated.mjs", crashing);
  await bench.explorerMenu(["run.replay.jsonl"], "Minimize Recording");
  await bench.pickRow("The target crashes").click();
  assert.equal(await stepsOf("run.min-5.replay.jsonl"), 25);
  await bench.editor().endsAt(25);
  await bench.editor().isAt(24);
});

test("it opens there later too", async () => {
  await (await bench.open("run.min-5.replay.jsonl")).isAt(24);
});
