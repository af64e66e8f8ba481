import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => project.addDemo());

test("the demo lands on the divergence, with both values", async () => {
  await bench.command("replayd: Try the Demo");
  const editor = bench.editor();
  await editor.says("Diverged at step 601", "bad");
  await editor.isAt(601);
  await editor.sceneIs(/step 601: .* both sides overlaid/);
  await editor.shows(".differences .row", /^bodies\[id=30\]\.vx3 ULPsA0\.5290114233294858B0\.5290114233294861\n/);
  await editor.plotIs(/checksums/);
});

test("follows the theme", async () => {
  const editor = bench.editor();
  const themes = [
    ["Light Modern", "vscode-light", "#FFFFFF"],
    ["Dark High Contrast", "vscode-high-contrast", "#1F1F1F"],
    ["Light High Contrast", "vscode-high-contrast-light", "#FFFFFF"],
    ["Dark Modern", "vscode-dark", "#1F1F1F"],
  ] as const;
  for (const [name, kind, paper] of themes) {
    await bench.setTheme(name, kind);
    await becomes(() => editor.find(".picture path").first().getAttribute("fill"), paper);
    await bench.snapshot(kind);
  }
});

test("fits a narrow pane", async () => {
  const editor = bench.editor();
  await bench.page.setViewportSize({ width: 640, height: 860 });
  await becomes(() => editor.find(".picture svg").getAttribute("width"), /^[23]\d\d$/);
  const outside = await editor.find("button:visible, input:visible, select:visible").evaluateAll((controls) =>
    controls.filter((control) => control.getBoundingClientRect().right > innerWidth).map((control) => control.ariaLabel ?? control.textContent),
  );
  assert.deepEqual(outside, []);
  await bench.snapshot("narrow");
  await bench.page.setViewportSize({ width: 1360, height: 860 });
});

test("shows the difference spreading", async () => {
  const editor = bench.editor();
  await editor.goTo(1500);
  await editor.shows(".differences .note", /^\d{3,} fields differ at step 1500/);
  await editor.frame.getByRole("tab", { name: "Divergence" }).click();
  await editor.plotIs(/the divergence/);
  await editor.slider.press("d");
  await editor.isAt(601);
  await editor.goTo(1500);
  await editor.sceneIs(/step 1500: .* both sides overlaid/);
});

test("compares the files selected in the Explorer", async () => {
  await bench.closeAll();
  await bench.explorerMenu(["faulty.replay.jsonl", "sound.replay.jsonl"], "Compare Selected Recordings");
  const editor = bench.editor();
  await editor.says("Diverged at step 601", "bad");
  await editor.isAt(601);
  await editor.shows(".sides", /faulty\.replay\.jsonl, as recorded.*sound\.replay\.jsonl, as recorded/);
  await editor.shows(".differences .note", /jsonl has no state of step 601\. \d+ fields differ at step 660/);
});

test("keeps its comparison and step when the window reloads", async () => {
  await bench.editor().goTo(660);
  await bench.editor().shows(".differences .note", /^\d+ fields differ at step 660/);
  await Promise.all([bench.page.waitForEvent("load"), bench.command("Developer: Reload Window")]);
  await bench.editor().shows(".sides", /faulty\.replay\.jsonl, as recorded.*sound\.replay\.jsonl, as recorded/);
  await bench.editor().isAt(660);
});

test("compares with another build, and stops", async () => {
  const editor = await bench.open("sound.replay.jsonl");
  await editor.button("Compare with a Second Build").click();
  await bench.answer("Compare with a Second Build", "replayd arena --fault 'fma@600'");
  await editor.says("Diverged at step 601", "bad");
  await editor.sceneIs(/step 601: .* both sides overlaid/);
  await editor.button(/^Stop Comparing/).click();
  await editor.says("Same at 1801 compared steps", "good");
  await editor.sceneIs(/step 601: \d+ shapes$/);
});

test("bisects from the Explorer", async () => {
  await bench.closeAll();
  await bench.explorerMenu(["faulty.replay.jsonl"], "Bisect Recording");
  await bench.editor().isAt(601);
  await becomes(() => bench.statusBar.textContent(), /Diverged at step 601/);
});

test("verifies files into Problems, which leads to the step", async () => {
  await bench.closeAll();
  await bench.explorerMenu(["faulty.replay.jsonl", "sound.replay.jsonl"], "Verify Recording");
  await bench.notified("Of 2 recordings, 1 same, 1 diverged.");
  const problems = await bench.problems();
  await becomes(() => problems.textContent(), /faulty\.replay\.jsonl.*Diverged at step 601/);
  await problems.locator("a", { hasText: "show" }).click();
  await bench.editor().isAt(601);
});
