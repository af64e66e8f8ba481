// Each test holds the game in a step, so the work cannot end before Cancel is pressed.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { isRunning } from "../support/processes";
import { javaScriptGame as game, starterVerdict } from "../support/starter";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  project.replayd("init", ".", "--language", "node");
  fs.copyFileSync("test/support/gate.mjs", project.path("replayd-node/gate.mjs"));
  const main = project.read("replayd-node/main.mjs");
  const gated = main.replace("world.step(push);", "if (session.currentStep === 100) waitAtGate();\n  $&");
  project.write("replayd-node/main.mjs", `import { waitAtGate } from "./gate.mjs";\n${gated}`);
  Object.assign(project.env, { GATE_FOLDER: project.root });
  project.node("replayd-node/main.mjs", "record", "puck.replay.jsonl");
  // Otherwise the time-out would end a held process, whatever Cancel does.
  project.setSettings({ "replayd.timeout": 600 });
});
const { project } = bench;

const heldList = path.join(project.root, "held");
const stillHeld = () => (fs.readFileSync(heldList, "utf8").match(/\d+/g) ?? []).map(Number).filter(isRunning);

/** Only a search starts old or traced processes. */
type Gate = "plain" | "old" | "traced";

/** Does `start` with the gate shut, and `whileHeld` once a process waits there. */
async function holding(gate: Gate, start: () => Promise<void>, whileHeld: () => Promise<void>): Promise<void> {
  fs.writeFileSync(heldList, "");
  fs.writeFileSync(path.join(project.root, gate), "");
  try {
    await start();
    await becomes(() => stillHeld().length > 0, true);
    await whileHeld();
  } finally {
    fs.rmSync(path.join(project.root, gate));
  }
}

/** The game first reaches the wall, and this line, in step 155. */
function setWall(x: string): void {
  project.write(game, project.read(game).replace(/this\.x = [\d.]+;/, `this.x = ${x};`));
}

const findLine = () => bench.editor().button("Find the Line").click();

async function cancelSearch(): Promise<void> {
  const editor = bench.editor();
  const step = await editor.step();
  await editor.find(".guilty").getByRole("button", { name: "Cancel" }).click();
  await becomes(stillHeld, []);
  await editor.find(".guilty").waitFor({ state: "hidden" });
  await editor.says("Diverged at step 155", "bad");
  // A search that finishes moves to the divergence, and opens the source.
  await editor.button("Step Forward").click();
  await editor.isAt(step + 1);
  assert.deepEqual(await bench.page.locator(".tabs-container .tab").allInnerTexts(), ["puck.replay.jsonl"]);
}

test("Cancel ends the code from before the edit, and shows no line", async () => {
  const editor = await bench.open("puck.replay.jsonl");
  await editor.says(starterVerdict, "good");
  setWall("4.75");
  await editor.says("Diverged at step 155", "bad");
  await holding("old", findLine, cancelSearch);
});

test("Cancel ends the traced processes, and shows no line", async () => {
  await holding("traced", findLine, cancelSearch);
});

test("a cancelled search can be run again", async () => {
  const editor = bench.editor();
  await findLine();
  await editor.shows(".guilty .claim", /^game.mjs:\d+ConfirmedStep 155/);
  await editor.isAt(155);
  await bench.page.locator(".codelens-decoration", { hasText: "Confirmed: step 155" }).waitFor();
  await bench.page.locator(".tabs-container .tab", { hasText: "game.mjs" }).click({ button: "middle" });
});

test("cancelling a second search does not pass for finishing it", async () => {
  const editor = bench.editor();
  await editor.goTo(20);
  await holding("traced", () => bench.command("replayd: Find the Line"), cancelSearch);
  const problems = await bench.problems();
  await becomes(() => problems.innerText(), /Diverged at step 155/);
  assert.doesNotMatch(await problems.innerText(), /goes wrong here/);
});

test("closing the editor ends a search", async () => {
  await holding("traced", findLine, async () => {
    await bench.closeAll();
    await becomes(stillHeld, []);
  });
});

async function cancelComparison(command: string, afterwards?: () => Promise<void>): Promise<void> {
  const editor = bench.editor();
  const compare = async () => {
    await editor.button("Compare with a Second Build").click();
    await bench.answer("Compare with a Second Build", command);
  };
  await holding("plain", compare, async () => {
    await editor.find(".verdict").getByRole("button", { name: "Cancel" }).click();
    await editor.says("Check cancelled", "neutral");
    await becomes(() => bench.statusBar.textContent(), /Check cancelled/);
    await afterwards?.();
  });
}

test("a cancelled comparison has no verdict, and can be run again", async () => {
  const editor = await bench.open("puck.replay.jsonl");
  await editor.says("Diverged at step 155", "bad");
  await cancelComparison("node replayd-node/main.mjs");
  await editor.button("Run Again").click();
  await editor.says(starterVerdict, "good");
});

// Cancel leaves a straight run going, since seeks and plots use it too.
test("closing the editor ends the runs of a cancelled comparison", async () => {
  // The run of the last command is kept, and so would not come to the gate again.
  await cancelComparison("node ./replayd-node/main.mjs", async () => {
    await bench.closeAll();
    await becomes(stillHeld, []);
  });
});
