import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { repository } from "../support/project";
import { becomes, eventually } from "../support/wait";
import { Workbench } from "../support/workbench";

const corpus = process.env.REPLAYD_CORPUS ?? path.join(repository, "../shared/corpus");
const phase10 = path.join(corpus, "fourjs/phase10.replay.json");

const bench = new Workbench((project) => {
  project.addDemo();
  project.replayd("convert", "sound.replay.jsonl", "match.replay");
  fs.copyFileSync(path.join(repository, "testdata/rapier/drop.replay.jsonl"), project.path("drop.replay.jsonl"));
  if (fs.existsSync(phase10)) fs.copyFileSync(phase10, project.path("phase10.replay.json"));
  project.write("hours.replay.jsonl", '{"replay":1,"target":{"name":"slow"}}\n{"step":999990,"snapshot":"AA=="}\n{"step":1000000,"checksum":"f4240","end":true}\n');
  project.configure(
    { name: "rapier2d", command: [process.execPath, path.join(repository, "sim/examples/rapier/target.mjs")] },
    { name: "slow", command: [process.execPath, path.resolve("test/support/slow.mjs")] },
  );
});

test("a text recording opens as text, with a way into the editor", async () => {
  await bench.file("sound.replay.jsonl").click();
  await bench.page.locator(".codelens-decoration a", { hasText: "Open in Replay Editor" }).click();
  await bench.editor().says("Same at 1801 compared steps", "good");
  await becomes(() => bench.statusBar.textContent(), /Same at 1801 compared steps/);
});

test("a binary recording opens in the editor", async () => {
  await bench.closeAll();
  await bench.file("match.replay").click();
  const editor = bench.editor();
  await editor.says("Same at 1801 compared steps", "good");
  await editor.plotIs(/checksums/);
  await editor.sceneIs(/^Scene at step 0: \d{2,} shapes$/);
});

test("steps by button, key and command", async () => {
  const editor = bench.editor();
  await editor.button("Step Forward").click();
  await editor.sceneIs(/step 1:/);
  const start = await editor.picture();
  for (let presses = 0; presses < 10; presses++) await bench.page.keyboard.press("ArrowRight");
  await editor.isAt(11);
  await bench.page.keyboard.press("Shift+ArrowLeft");
  await editor.isAt(10);
  await bench.command("replayd: Step Back");
  await editor.isAt(9);
  await editor.slider.press("End");
  await editor.sceneIs(/step 1800/);
  assert.notEqual(await editor.picture(), start);
  await editor.slider.press("Home");
  await editor.isAt(0);
  await editor.slider.press("ArrowRight");
  await eventually(async () => assert((await editor.picture()) === start));
});

test("scrubs, and lands on a checked state", async () => {
  const editor = bench.editor();
  const near = (step: number) => eventually(async () => assert(Math.abs((await editor.step()) - step) <= 2));
  await editor.drag(".track", 0.1, 0.5, () => near(900));
  await editor.isAt(await editor.step());
  await editor.sceneIs(new RegExp(`step ${await editor.step()}:`));
});

test("plays, pauses and loops", async () => {
  const editor = bench.editor();
  await editor.goTo(1700);
  await editor.frame.getByRole("combobox", { name: "Speed" }).selectOption("4");
  await editor.button("Play").click();
  await editor.isAt(1800);
  await editor.button("Play").waitFor();
  await editor.goTo(1790);
  await editor.button("Loop").click();
  await bench.page.keyboard.press("Space");
  await eventually(async () => assert((await editor.step()) < 1700));
  await bench.page.keyboard.press("Space");
  await editor.button("Play").waitFor();
  assert.equal(await editor.button("Loop").getAttribute("aria-pressed"), "true");
});

test("pans and zooms the scene", async () => {
  const editor = bench.editor();
  await editor.goTo(0);
  await editor.sceneIs(/step 0/);
  const fitted = await editor.picture();
  for (const move of [() => editor.find("canvas").press("+"), () => editor.drag("canvas", 0.4, 0.7)]) {
    await move();
    await eventually(async () => assert((await editor.picture()) !== fitted));
    await editor.button("Fit the Scene").click();
    await eventually(async () => assert((await editor.picture()) === fitted));
  }
});

test("the plot seeks on a click, zooms on a drag, and tells checksums", async () => {
  const editor = bench.editor();
  await editor.plotIs(/checksums, steps 0 to 1800/);
  await bench.page.mouse.click(...(await editor.along(".overlay", 0.25)));
  await eventually(async () => assert(Math.abs((await editor.step()) - 450) <= 3));
  const step = await editor.step();
  const recorded = new RegExp(`"step":${step},"checksum":"(\\w+)"`).exec(bench.project.read("sound.replay.jsonl"))?.[1];
  await editor.shows(".tooltip", new RegExp(`^Step ${step}A.*as recorded${recorded}B.*on arena${recorded}$`));
  await bench.snapshot("hover");
  await editor.drag(".overlay", 0.5, 0.75);
  await editor.plotIs(/steps (89|90)\d to 13[45]\d/);
  await editor.button("Show All Steps").click();
  await editor.plotIs(/steps 0 to 1800/);
});

test("exports the plot", async () => {
  for (const [name, start] of [["plot.svg", /^<svg /], ["plot.png", /^.PNG/]] as const) {
    await bench.editor().button("Export Plot as SVG or PNG").click();
    await becomes(() => bench.quickInput.inputValue(), /match\.svg$/);
    await bench.answer("Export Plot", bench.project.path(name));
    await becomes(() => bench.project.read(name), start);
  }
});

test("browses, searches and plots the state", async () => {
  const editor = bench.editor();
  await editor.goTo(300);
  const pane = await editor.tab("State");
  await pane.getByRole("treeitem", { name: /^bodies/ }).click();
  await pane.locator('[aria-level="2"]').first().waitFor();
  for (const key of ["ArrowDown", "Enter"]) await bench.page.keyboard.press(key);
  await pane.locator('[aria-level="3"] .value.changed').first().waitFor();
  await bench.snapshot("tree");
  await bench.page.keyboard.press("/");
  await bench.page.keyboard.type("bodies[id=30] vx");
  await editor.shows('[role="treeitem"]', /^bodies\[id=30\]\.vx[^\n]*$/);
  await pane.getByRole("treeitem").click();
  await editor.plotIs(/^Plot of bodies\[id=30\]\.vx/);
});

test("lists the inputs around the playhead", async () => {
  const editor = bench.editor();
  const [, step, payload] = /"step":(12\d\d),"input":(.*)}\n/.exec(bench.project.read("sound.replay.jsonl")) ?? [];
  await editor.goTo(Number(step));
  const pane = await editor.tab("Inputs");
  await becomes(() => pane.locator("[aria-current]").first().textContent(), `${step}${payload}`);
});

test("comes back as it was after being hidden", async () => {
  const editor = bench.editor();
  await editor.goTo(777);
  await bench.file("replayd.json").click();
  await becomes(() => bench.page.locator("iframe.webview:visible").count(), 0);
  await bench.file("match.replay").click();
  await editor.isAt(777);
  await editor.plotIs(/bodies\[id=30\]\.vx/);
  await editor.frame.getByRole("tab", { name: "Inputs", selected: true }).waitFor();
});

test("comes back at its step after the daemon is killed", async () => {
  const editor = bench.editor();
  const id = await eventually(() => bench.server.daemonId());
  process.kill(id, "SIGKILL");
  await eventually(() => assert.notEqual(bench.server.daemonId(), id));
  await editor.says("Same at 1801 compared steps", "good");
  await editor.button("Step Forward").click();
  await editor.isAt(778);
  await editor.sceneIs(/step 778/);
});

test("long work shows progress and can be cancelled, and a state ahead of it is marked", async () => {
  const editor = await bench.open("hours.replay.jsonl");
  await editor.shows(".verdict .detail", /\d+ of 1000000/);
  await editor.find(".verdict").getByRole("button", { name: "Cancel" }).click();
  await editor.says("Check cancelled", "neutral");
  await bench.page.mouse.click(...(await editor.along(".scrubber", 0.998)));
  await editor.sceneIs(/step 1000000/);
  await editor.shows(".transport .notice", /Not checked yet/);
  await bench.snapshot("unchecked");
  await editor.slider.press("Home");
  await editor.isAt(0);
});

test("plays a recording on Rapier", async () => {
  const editor = await bench.open("drop.replay.jsonl");
  await editor.shows('[data-tone="good"] .headline', /^Same at \d+ compared steps$/);
  await editor.goTo(60);
  await editor.sceneIs(/step 60: \d+ shapes/);
});

test("plays a four.js recording from the corpus on Rapier", { skip: !fs.existsSync(phase10) && "there is no corpus" }, async () => {
  const editor = await bench.open("phase10.replay.json");
  await editor.shows('[data-tone="good"] .headline', /^Same/);
  await editor.goTo(200);
  await editor.button("Play").click();
  await editor.sceneIs(/step 240: \d+ shapes/);
  await editor.tab("Info");
  await editor.shows(".facts", new RegExp(`Checksum${(2909168031).toString(16).padStart(16, "0")}`));
});
