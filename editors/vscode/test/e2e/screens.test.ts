// Visits every screen in each kind of theme and at each width. REPLAYD_SNAPSHOTS saves their pictures.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Editor } from "../support/editor";
import { clippedTexts, faintTexts } from "../support/legibility";
import { ballTarget } from "../support/project";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const themes = [
  ["Light Modern", "vscode-light", "#FFFFFF"],
  ["Dark High Contrast", "vscode-high-contrast", "#1F1F1F"],
  ["Dark Modern", "vscode-dark", "#1F1F1F"],
] as const;

/** The editor's own widths: all of a wide window and half of a narrow one, and then the two between. */
const [extremeWidths, middleWidths] = [[1360, 375], [750, 680]];
const activityBarWidth = 48;
const leastContrast = 4.5;

const log = (partsAt: number) => {
  const crc = (step: number) => `a${(step * 7919 + (step >= partsAt ? 1 : 0)).toString(16).padStart(7, "0")}`;
  return Array.from({ length: 60 }, (_, step) => `[net] frame=${step} crc=${crc(step)}\n`).join("");
};

const bench = new Workbench((project) => {
  project.addBall();
  project.setBounce("0.7500000000000001");
  project.configure(ballTarget);
  project.write("client.log", log(Infinity));
  project.write("server.log", log(30));
  project.write("orphan.replay.jsonl", project.read("ball.replay.jsonl").replace('"name":"ball"', '"name":"other"'));
  project.write("broken.replay", "This is no recording.\n");
});

/** Each brings up one screen, and resolves once it is filled. */
type Screens = Record<string, () => Promise<unknown>>;

/** Waits until the plot, if there is one, has been drawn for the present size and theme. */
async function plotSettles(editor: Editor, paper: string): Promise<void> {
  const isDrawn = (figure: HTMLElement, fill: string) =>
    !figure.checkVisibility() ||
    (figure.ariaBusy === "false" &&
      figure.getAnimations({ subtree: true }).length === 0 &&
      figure.querySelector("svg")?.getAttribute("width") === String(figure.clientWidth) &&
      figure.querySelector("path")?.getAttribute("fill") === fill);
  await becomes(() => editor.find(".figure").evaluate(isDrawn, paper), true);
}

async function visit(editor: Editor, screens: Screens, moreWidths: number[] = []): Promise<void> {
  const faults: string[] = [];
  const body = editor.find("body");
  await bench.command("View: Toggle Primary Side Bar Visibility");
  for (const [theme, kind, paper] of themes) {
    await bench.setTheme(theme, kind);
    // A theme changes no size, so one of them is enough for the widths in between.
    for (const width of kind === "vscode-dark" ? [...extremeWidths, ...moreWidths] : extremeWidths) {
      await bench.page.setViewportSize({ width: width + activityBarWidth, height: 860 });
      await becomes(() => body.evaluate(() => innerWidth), width);
      const sceneSizes = new Set<string>();
      for (const [name, show] of Object.entries(screens)) {
        await show();
        await plotSettles(editor, paper);
        await bench.page.mouse.move(0, 0);
        await bench.snapshot(`screen ${kind} ${width} ${name}`);
        const where = `${name}, ${theme}, ${width} wide`;
        for (const text of await body.evaluate(clippedTexts)) faults.push(`${where}: clipped: ${text}`);
        for (const text of await body.evaluate(faintTexts, leastContrast)) faults.push(`${where}: faint: ${text}`);
        sceneSizes.add(await editor.find("canvas").evaluate((scene) => `${scene.clientWidth}×${scene.clientHeight}`));
      }
      if (sceneSizes.size > 1) faults.push(`${theme}, ${width} wide: the scene is ${[...sceneSizes].join(", ")}`);
    }
    await bench.page.setViewportSize({ width: 1360, height: 860 });
  }
  await bench.command("View: Toggle Primary Side Bar Visibility");
  assert.deepEqual(faults, []);
}

async function showPane(editor: Editor, tab: string, content: string): Promise<void> {
  await (await editor.tab(tab)).locator(content).first().waitFor();
}

async function showPlot(editor: Editor, tab: string, label: RegExp): Promise<void> {
  await editor.tab(tab);
  await editor.plotIs(label);
}

test("a comparison is legible, and its scene keeps its size", async () => {
  await bench.command("replayd: Try the Demo");
  const editor = bench.editor();
  await editor.isAt(601);
  await editor.find(".differences .row").first().click();
  const state = await editor.tab("State");
  await state.getByRole("treeitem", { name: /^bodies/ }).click();
  await state.locator('[aria-level="2"]', { has: editor.find(".differs-mark") }).first().click();
  await state.locator(".reading").first().waitFor();
  const screens = {
    diff: () => showPane(editor, "Diff", ".row"),
    state: async () => (await editor.tab("State")).locator(".reading").first().scrollIntoViewIfNeeded(),
    inputs: () => showPane(editor, "Inputs", ".row"),
    info: () => showPane(editor, "Info", ".reading"),
    divergence: () => showPlot(editor, "Divergence", /the divergence/),
    field: () => showPlot(editor, "Field", /bodies/),
    timeline: () => showPlot(editor, "Timeline", /checksums/),
  };
  await visit(editor, screens, middleWidths);
});

test("the guilty line is legible", async () => {
  const editor = bench.editor();
  await editor.button("Find the Line").click();
  await bench.page.locator(".codelens-decoration").waitFor();
  await bench.command("View: Close All Editors in Group");
  await editor.find(".guilty summary").click();
  await visit(editor, { guilty: () => editor.find(".guilty li").first().waitFor() });
});

test("the doctor's report and the target's log are legible", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.says("Diverged at step 45", "bad");
  await editor.button("Find the Cause").click();
  await editor.find(".report:not(.outdated) .finding").waitFor();
  await visit(editor, {
    doctor: () => showPane(editor, "Doctor", ".finding"),
    log: () => showPane(editor, "Log", ".log:not(:empty)"),
  });
});

test("compared logs are legible", async () => {
  await bench.closeAll();
  await bench.explorerMenu(["client.log", "server.log"], "Compare Selected Logs or Dumps");
  const editor = bench.editor();
  await editor.isAt(30);
  await visit(editor, {
    lines: () => showPane(editor, "Lines", ".line"),
    files: () => showPane(editor, "Files", ".at-step mark"),
  });
});

test("a banner and the page of a file that cannot be read are legible", async () => {
  const orphan = await bench.open("orphan.replay.jsonl");
  await orphan.find(".banner").waitFor();
  await visit(orphan, { banner: () => showPane(orphan, "State", ".row") });
  const broken = await bench.open("broken.replay");
  await broken.find("body.failed").waitFor();
  await visit(broken, { failed: () => broken.find(".banner").waitFor() });
});
