import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { test } from "node:test";
import { retype, sourceLine, valuesBeside } from "../support/source";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const game = "replayd-node/game.mjs";
const [sound, faulty] = ["this.vx *= -0.8;", "this.vx *= -0.81;"];

const bench = new Workbench((project) => {
  project.replayd("init", "--language", "node");
  execFileSync(process.execPath, ["replayd-node/main.mjs", "record", "match.replay.jsonl"], { cwd: project.dir });
  fs.cpSync(project.path("replayd-node"), `${project.root}/other`, { recursive: true });
  fs.writeFileSync(`${project.root}/other/game.mjs`, `// Another build.\n${project.read(game).replace(sound, faulty)}`);
});

const find = (selector: string, options?: { hasText: string }) => bench.page.locator(selector, options);
const lineOf = (text: string) => bench.project.read(game).split("\n").findIndex((line) => line.includes(text)) + 1;
const editGame = (old: string, text: string) => bench.project.write(game, bench.project.read(game).replace(old, text));
let step = "";

async function debugAtLine(click: Promise<void>, line: number): Promise<void> {
  await click;
  await becomes(() => find(".debug-call-stack .stack-frame .line-number").first().innerText(), new RegExp(`^${line}:`));
  await becomes(() => find(".debug-call-stack").innerText(), new RegExp(`Step ${step}`));
  await bench.snapshot(`stopped at ${line}`);
  await find(".debug-toolbar .codicon-debug-disconnect").first().click();
  await find(".debug-toolbar").waitFor({ state: "hidden" });
  await becomes(() => find(".glyph-margin-widgets [class*=codicon-debug-breakpoint]").count(), 0);
  await bench.command("View: Show Explorer");
}

test("one button opens the line of an edit, with both values, the stack and a problem", async () => {
  const editor = await bench.open("match.replay.jsonl");
  await editor.says("Same at 601 compared steps", "good");
  assert.equal(await editor.button("Find the Line").count(), 0);
  editGame(sound, faulty);
  await editor.button("Find the Line").click();
  step = /\d+/.exec(await editor.find(".headline").innerText())?.[0] ?? "";
  await editor.shows(".guilty .claim", new RegExp(`^game.mjs:${lineOf(faulty)}ConfirmedStep ${step}Debug`));
  await editor.isAt(Number(step));
  const values = await editor.find(".guilty .reading > :last-child").allInnerTexts();
  assert(Math.abs(Number(values[1]) / Number(values[0]) - 0.81 / 0.8) < 1e-12, String(values));
  await becomes(() => valuesBeside(sourceLine(bench, faulty)), [`A: ${values[0]}`, `B: ${values[1]}`]);
  await find(".codelens-decoration", { hasText: `Confirmed: step ${step}` }).waitFor();
  await editor.find(".guilty summary").click();
  await editor.shows(".guilty li", /step game.mjs:\d+\n.*main.mjs:\d+/);
  await bench.snapshot("guilty line");
  const problems = await bench.problems();
  await becomes(() => problems.innerText(), new RegExp(`Confirmed: match.replay.jsonl goes wrong here, at step ${step}[^]*Called from`));
});

test("one more click stops the debugger on that line, at that step", async () => {
  await debugAtLine(find(".codelens-decoration a", { hasText: "Debug at This Line" }).click(), lineOf(faulty));
});

test("saving a fix turns the verdict green, and takes the marks away", async () => {
  await retype(bench, game, faulty, sound);
  const editor = bench.editor();
  await editor.says("Same at 601 compared steps", "good");
  await editor.find(".guilty").waitFor({ state: "hidden" });
  await becomes(() => valuesBeside(sourceLine(bench, sound)), []);
  await becomes(() => find(".codelens-decoration", { hasText: "Confirmed" }).count(), 0);
  await becomes(async () => (await bench.problems()).innerText(), /No problems have been detected/);
});

test("a second build's line is shown and debugged in that build", async () => {
  const editor = await bench.open("match.replay.jsonl");
  await editor.button("Compare with a Second Build").click();
  await bench.answer("Compare with a Second Build", "node ../other/main.mjs");
  await editor.button("Find the Line").click();
  const line = lineOf(sound) + 1;
  await editor.shows(".guilty .claim", new RegExp(`^game.mjs:${line}Confirmed`));
  await sourceLine(bench, faulty).waitFor();
  await debugAtLine(editor.button("Debug at This Line").click(), line);
  // The line no longer holds once that build is edited, even if the verdict stays red.
  await retype(bench, "../other/game.mjs", faulty, "this.vx *= -0.7;");
  await editor.find(".guilty").waitFor({ state: "hidden" });
  await editor.button("Find the Line").waitFor();
});

test("with nothing to trace the recording by, it says how to get a line", async () => {
  await bench.closeAll();
  editGame(sound, faulty);
  fs.copyFileSync(bench.project.path("match.replay.jsonl"), bench.project.path("unseen.replay.jsonl"));
  const editor = await bench.open("unseen.replay.jsonl");
  await editor.button("Find the Line").click();
  await editor.shows(".guilty", /^No line was found.*no trace points.*Compare with a Second Build$/);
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
});
