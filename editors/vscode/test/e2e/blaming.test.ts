// From an empty folder to the guilty line and back to green, with no terminal.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { Debugger } from "../support/debugger";
import { clearNotifications } from "../support/notifications";
import { repository } from "../support/project";
import { retype, sourceLine, valuesBeside } from "../support/source";
import { javaScriptGame as game, setUpAndRecordJavaScript, starterVerdict } from "../support/starter";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

/** This line has no trace point. It first runs in step 155. */
const [sound, faulty] = ["this.x = 5;", "this.x = 4.75;"];

const bench = new Workbench(() => undefined);
const debug = new Debugger(bench);

const find = (selector: string, options?: { hasText: string }) => bench.page.locator(selector, options);
const lineOf = (text: string) => bench.project.read(game).split("\n").findIndex((line) => line.includes(text)) + 1;

async function debugAtLine(click: Promise<void>, line: number): Promise<void> {
  await click;
  await becomes(() => find(".debug-call-stack .stack-frame .line-number").first().innerText(), new RegExp(`^${line}:`));
  await becomes(() => find(".debug-call-stack").innerText(), /Step 155/);
  await bench.snapshot(`stopped at ${line}`);
  await debug.tool("debug-disconnect");
  await debug.ended();
  await becomes(() => find(".glyph-margin-widgets [class*=codicon-debug-breakpoint]").count(), 0);
  await bench.command("View: Show Explorer");
}

test("one button opens the line of an edit, with both values, the stack and a problem", async () => {
  assert.deepEqual(fs.readdirSync(bench.project.dir), []);
  const editor = await setUpAndRecordJavaScript(bench);
  assert.equal(await editor.button("Find the Line").count(), 0);
  await bench.command("View: Toggle Panel Visibility");
  await retype(bench, game, sound, faulty);
  await editor.says("Diverged at step 155", "bad");
  await editor.button("Find the Line").click();
  await editor.shows(".guilty .claim", new RegExp(`^game.mjs:${lineOf(faulty)}ConfirmedStep 155Debug`));
  await editor.isAt(155);
  await editor.shows(".guilty .values", /^A5B4\.75$/);
  await becomes(() => valuesBeside(sourceLine(bench, faulty)), ["A: 5", "B: 4.75"]);
  await find(".codelens-decoration", { hasText: "Confirmed: step 155" }).waitFor();
  await editor.find(".guilty summary").click();
  await editor.shows(".guilty li", /step game.mjs:\d+\n.*main.mjs:\d+/);
  await bench.snapshot("guilty line");
  const problems = await bench.problems();
  await becomes(() => problems.innerText(), /Confirmed: \S+ goes wrong here, at step 155[^]*Called from/);
});

test("one more click stops the debugger on that line, at that step", async () => {
  await debugAtLine(find(".codelens-decoration a", { hasText: "Debug at This Line" }).click(), lineOf(faulty));
});

test("saving a fix turns the verdict green, and takes the marks away", async () => {
  await retype(bench, game, faulty, sound);
  const editor = bench.editor();
  await editor.says(starterVerdict, "good");
  await editor.find(".guilty").waitFor({ state: "hidden" });
  await becomes(() => valuesBeside(sourceLine(bench, sound)), []);
  await becomes(() => find(".codelens-decoration", { hasText: "Confirmed" }).count(), 0);
  const problems = await bench.problems();
  await becomes(() => problems.innerText(), /No problems have been detected/);
});

test("a second build's line is shown and debugged in that build", async () => {
  const { project } = bench;
  fs.cpSync(project.path("replayd-node"), project.path("../other"), { recursive: true });
  project.write("../other/game.mjs", `// Another build.\n${project.read(game).replace(sound, faulty)}`);
  const editor = bench.editor();
  await editor.button("Compare with a Second Build").click();
  await bench.answer("Compare with a Second Build", "node ../other/main.mjs");
  await editor.button("Find the Line").click();
  const line = lineOf(sound) + 1;
  await editor.shows(".guilty .claim", new RegExp(`^game.mjs:${line}Confirmed`));
  await sourceLine(bench, faulty).waitFor();
  await debugAtLine(editor.button("Debug at This Line").click(), line);
  // The line no longer holds once that build is edited, even if the verdict stays red.
  await retype(bench, "../other/game.mjs", faulty, "this.x = 4.5;");
  await editor.find(".guilty").waitFor({ state: "hidden" });
  await editor.button("Find the Line").waitFor();
});

test("with nothing to trace the recording by, it says how to get a line", async () => {
  await bench.closeAll();
  const { project } = bench;
  project.write(game, project.read(game).replace("this.vx += push;", "this.vx += push * 1.001;"));
  fs.copyFileSync(project.path(`replays/${fs.readdirSync(project.path("replays"))[0]}`), project.path("unseen.replay.jsonl"));
  const editor = await bench.open("unseen.replay.jsonl");
  await editor.button("Find the Line").click();
  await editor.shows(".guilty", /^No line was found.*trace points/);
  await bench.snapshot("no line");
  await editor.find(".guilty").getByRole("button", { name: "Close" }).click();
  await editor.find(".guilty").waitFor({ state: "hidden" });
});

test("the demo shows its guilty line, and offers no debugger", async () => {
  await bench.closeAll();
  await bench.command("replayd: Try the Demo");
  const editor = bench.editor();
  await editor.button("Find the Line").waitFor();
  assert.equal(await editor.button(/^Debug/).count(), 0);
  await editor.button("Find the Line").click();
  await editor.shows(".guilty .claim", /^rules.go:\d+ConfirmedStep 601$/);
  await becomes(async () => (await valuesBeside(find(".editor-instance .view-line"))).length, 2);
  assert.equal(await find(".codelens-decoration", { hasText: "Debug" }).count(), 0);
  if (process.env.UPDATE_SCREENSHOTS) await takeManualsPicture();
});

async function takeManualsPicture(): Promise<void> {
  await clearNotifications(bench);
  for (const view of ["Toggle Panel Visibility", "Toggle Primary Side Bar Visibility", "Toggle Minimap", "Toggle Word Wrap"]) await bench.command(`View: ${view}`);
  await bench.page.setViewportSize({ width: 1760, height: 900 });
  await becomes(() => bench.editor().find(".picture svg").getAttribute("width"), /^8\d\d$/);
  await bench.editor().plotIs(/checksums/);
  await bench.page.mouse.move(0, 0);
  await bench.page.screenshot({ path: path.join(repository, "docs/images/editor.png") });
}
