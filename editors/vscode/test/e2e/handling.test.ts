import assert from "node:assert/strict";
import * as path from "node:path";
import { test } from "node:test";
import { becomes, eventually } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench(() => undefined);

test("a plot of the demo is exported to the workspace", async () => {
  await bench.command("replayd: Try the Demo");
  const editor = bench.editor();
  await editor.isAt(601);
  await editor.plotIs(/checksums/);
  await editor.button("Export Plot as SVG or PNG").click();
  await becomes(() => bench.quickInput.inputValue(), path.join(bench.project.dir, "sound.svg"));
  await bench.quickInput.press("Enter");
  await becomes(() => bench.project.read("sound.svg"), /^<svg .*Diverged at step 601/s);
});

test("Left and Right step after a click on anything", async () => {
  const editor = bench.editor();
  const { keyboard } = bench.page;
  const speed = editor.frame.getByRole("combobox", { name: "Speed" });
  const clicks = [
    () => editor.find(".differences .row").first().click(),
    () => editor.tab("Timeline"),
    () => editor.tab("State"),
    () => editor.frame.getByRole("treeitem", { name: /^bodies/ }).click(),
    () => editor.frame.getByRole("checkbox").first().click(),
    () => editor.find("canvas").click({ position: { x: 2, y: 2 } }),
    () => editor.find(".figure").click({ position: { x: 2, y: 2 } }),
    () => editor.find(".sash").click(),
    () => editor.button("Zoom In").click(),
    () => speed.click().then(() => keyboard.press("Enter")),
  ];
  for (const [index, click] of clicks.entries()) {
    await click();
    for (const key of ["ArrowRight", "ArrowRight", "ArrowLeft"]) await keyboard.press(key);
    await editor.isAt(602 + index);
  }
  assert.equal(await speed.inputValue(), "1");
  assert.equal(await editor.find(".sash").getAttribute("aria-valuenow"), "38");
  await editor.frame.getByRole("treeitem", { name: /^bodies/, expanded: true }).waitFor();
});

test("a text box keeps them, and so do the tabs and the tree when the keyboard led there", async () => {
  const editor = bench.editor();
  const { keyboard } = bench.page;
  await editor.goTo(700);
  const box = editor.frame.getByRole("textbox", { name: "Search the state" });
  await box.click();
  await keyboard.type("x");
  await keyboard.press("ArrowLeft");
  await keyboard.type("v");
  assert.equal(await box.inputValue(), "vx");
  await keyboard.press("Escape");
  const bodies = (expanded: boolean) => editor.frame.getByRole("treeitem", { name: /^bodies\s*\(/, expanded });
  await bodies(true).waitFor();
  await keyboard.press("Tab");
  await keyboard.press("ArrowLeft");
  await bodies(false).waitFor();

  await editor.frame.getByRole("checkbox").first().click();
  await keyboard.press("Shift+Tab");
  await keyboard.press("ArrowRight");
  await editor.frame.getByRole("tab", { name: "Inputs", selected: true }).waitFor();
  await editor.isAt(700);
});

test("a search shows more of its matches", async () => {
  const editor = bench.editor();
  const pane = await editor.tab("State");
  await pane.getByRole("textbox").fill("bodies v");
  await editor.shows(".state .note", /^\d{3} fields match\.$/);
  const total = parseInt((await pane.locator(".note").textContent()) ?? "");
  for (let left = total - 100; left > 0; left -= 100) {
    await pane.getByRole("treeitem", { name: `Show more (${left} left)` }).click();
  }
  await becomes(async () => new Set(await pane.locator(".name").allTextContents()).size, total);
  assert.equal(await pane.locator(".more").count(), 0);
});

test("a double click on the plot only zooms out, however slow it is", async () => {
  const editor = bench.editor();
  const { mouse, keyboard } = bench.page;
  const zoomIn = async () => {
    await editor.drag(".overlay", 0.5, 0.75);
    await editor.plotIs(/steps (89|90)\d to/);
  };
  await zoomIn();
  await mouse.dblclick(...(await editor.along(".overlay", 0.5)));
  await editor.plotIs(/steps 0 to 1800/);
  // A key makes any seek that is still waiting.
  await keyboard.press("ArrowRight");
  await editor.isAt(701);

  await zoomIn();
  await mouse.click(...(await editor.along(".overlay", 0.5)));
  await eventually(async () => assert((await editor.step()) > 1000));
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
  await editor.plotIs(/steps 0 to 1800/);
  await editor.isAt(701);
});

test("after Pause, the scene and each pane are at the transport's step", async () => {
  const editor = bench.editor();
  const stepsShown = (body: HTMLElement) => {
    const pane = body.querySelector<HTMLElement>(".pane:not([hidden])");
    return {
      transport: body.querySelector(".scrubber")?.ariaValueNow,
      scene: /step (\d+): .*both sides overlaid/.exec(body.querySelector("canvas")?.ariaLabel ?? "")?.[1],
      pane: pane?.dataset.step ?? /at step (\d+)/.exec(pane?.textContent ?? "")?.[1],
    };
  };
  for (const name of ["Diff", "State", "Inputs", "Info"]) {
    await editor.goTo(700);
    await editor.tab(name);
    await editor.button("Play").click();
    await eventually(async () => assert((await editor.step()) > 710));
    await editor.button("Pause").click();
    await eventually(async () => {
      const { transport, scene, pane } = await editor.find("body").evaluate(stepsShown);
      assert.deepEqual([scene, pane], [transport, transport], name);
    });
  }
});
