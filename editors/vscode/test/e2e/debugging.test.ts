import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { ballTarget } from "../support/project";
import { becomes, eventually } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  project.addDemo();
  project.addBall();
  // The ball learns its step and process, for a debugger to show, and gets a field that seldom changes.
  const source = project.read("ball.mjs")
    .replace("function step() {", "let steps = 0;\nfunction step() {\n  const tick = ++steps, pid = process.pid;")
    .replace("reset() {", "reset() {\n    steps = 0;")
    .replace('{"ball":', '{"lap":${Math.floor(steps / 70)},"ball":');
  // Each of its processes leaves a line in a file outside the workspace.
  const starts = JSON.stringify(project.path("../starts"));
  const noteStart = `import { appendFileSync } from "node:fs";\nappendFileSync(${starts}, process.pid + "\\n");`;
  project.write("ball.mjs", source.replace("const bounce", `${noteStart}\n\nconst bounce`));
  project.recordBall("ball.replay.jsonl");
  project.setBounce("0.5");
  project.configure(ballTarget);
});

const find = (selector: string) => bench.page.locator(selector);
const press = (key: string) => bench.page.keyboard.press(key);
const tool = (icon: string) => find(`.debug-toolbar .codicon-${icon}:not(.disabled)`).first().click();
const variable = (name: string) => find(".debug-variables .monaco-list-row").filter({ has: bench.page.locator(".name", { hasText: new RegExp(`^${name}\\W*$`) }) }).first();
const valueOf = (name: string) => variable(name).locator(".value").innerText();
const ended = () => find(".debug-toolbar").waitFor({ state: "hidden" });

async function bothAt(step: number): Promise<void> {
  await becomes(() => find(".debug-call-stack .stack-frame .label").allInnerTexts(), [`step ${step}`]);
  await bench.editor().isAt(step);
}

/** Reads the ball's one-line preview, which is there whether or not it is expanded. */
function speedIs(vy: number): Promise<void> {
  return becomes(async () => (JSON.parse(await valueOf("ball")) as { vy: number }).vy, vy);
}

async function pressF5(): Promise<void> {
  await press("F5");
  await find(".debug-toolbar").waitFor();
  await bench.command("View: Show Run and Debug");
}

async function stop(): Promise<void> {
  await tool("debug-stop");
  await ended();
}

async function toggleBreakpoint(file: string, text: string): Promise<void> {
  const line = bench.project.read(file).split("\n").findIndex((row) => row.includes(text)) + 1;
  await bench.command("View: Show Explorer");
  await bench.file(file).click();
  await find(".view-line").filter({ hasText: text }).waitFor();
  await goToLine(line);
  await press("F9");
}

async function goToLine(line: number): Promise<void> {
  await bench.command("Go to Line/Column");
  await becomes(() => bench.quickInput.inputValue(), ":");
  await bench.quickInput.fill(`:${line}`);
  await bench.pickRow(`line ${line}`).click();
}

async function openBall() {
  assert(!(await find(".debug-toolbar").isVisible()), "an earlier test has left a debug session");
  await bench.command("Notifications: Clear All Notifications");
  await bench.command("View: Show Explorer");
  const editor = await bench.open("ball.replay.jsonl");
  await editor.says("Diverged at step 45", "bad");
  return editor;
}

function isGone(pid: number): Promise<void> {
  return eventually(() => assert.throws(() => process.kill(pid, 0), { code: "ESRCH" }));
}

test("F5 starts at the editor's step, and continues to the divergence", async () => {
  const editor = await openBall();
  await editor.goTo(10);
  await pressF5();
  await bothAt(10);
  await tool("debug-continue");
  await bothAt(45);
  await speedIs((45 / 128) * 0.5);
  await variable("ball").locator(".monaco-tl-twistie").click();
  await becomes(() => valueOf("vy"), String((45 / 128) * 0.5));
});

test("Step Back shows the changed variable", async () => {
  await tool("debug-step-back");
  await bothAt(44);
  await becomes(() => valueOf("vy"), String(-44 / 128));
  await variable("vy").locator(".value.changed").waitFor();
});

test("the debugger follows the editor, and neither pulls the other back", async () => {
  const editor = bench.editor();
  await editor.goTo(100);
  await bothAt(100);
  // The keys must keep reaching the editor while the debugger stops.
  for (const step of [101, 102]) {
    await press("ArrowRight");
    await bothAt(step);
  }
  for (let presses = 0; presses < 12; presses++) await press("ArrowRight");
  await bothAt(114);
  await press("Space");
  await bothAt(200);
  await editor.drag(".track", 1, 0.25);
  await bothAt(50);
});

test("F5 starts no second run of the target", async () => {
  await stop();
  const starts = bench.project.read("../starts");
  assert.notEqual(starts, "");
  await pressF5();
  await bothAt(50);
  await becomes(() => valueOf("lap"), "0");
  assert.equal(bench.project.read("../starts"), starts);
});

test("the input listing opens beside the editor, and takes a breakpoint", async () => {
  await tool("list-ordered");
  await find(".view-line").filter({ hasText: /^step\s50$/ }).waitFor();
  await goToLine(61);
  await press("F9");
  await find(".glyph-margin-widgets .codicon-debug-breakpoint").waitFor();
  await tool("debug-continue");
  await bothAt(60);
  await bench.snapshot("listing");
  await bench.command("Remove All Breakpoints");
  await stop();
});

test("F5 uses the editor's comparison", async () => {
  await bench.command("View: Show Explorer");
  const editor = await bench.open("sound.replay.jsonl");
  await editor.button("Compare with Another File").click();
  await bench.pickRow("faulty.replay.jsonl").click();
  await editor.isAt(601);
  await editor.goTo(500);
  await pressF5();
  await bothAt(500);
  await tool("debug-continue");
  await bothAt(601);
  await stop();
});

test("F5 works on a recording as text, and reverse continue finds a change of value", async () => {
  await bench.closeAll();
  await bench.command("View: Show Explorer");
  await bench.file("ball.replay.jsonl").click();
  await find(".view-line").first().click();
  await pressF5();
  await bothAt(0);
  await bench.editor().goTo(150);
  await bothAt(150);
  await becomes(() => valueOf("lap"), "2");
  await variable("lap").click({ button: "right" });
  await bench.page.getByRole("menuitem", { name: "Break on Value Change" }).hover();
  await press("Enter");
  await find(".debug-breakpoints .codicon-debug-breakpoint-data").waitFor();
  await tool("debug-reverse-continue");
  await bothAt(140);
  await tool("debug-reverse-continue");
  await bothAt(70);
  await becomes(() => valueOf("lap"), "1");
  await bench.command("Remove All Breakpoints");
  await stop();
});

test("the debugger gets the editor's new code, outlives the editor, and ends with the daemon", async () => {
  await bench.closeAll();
  await (await openBall()).goTo(45);
  await pressF5();
  await bothAt(45);
  // VS Code leaves State closed if it is told of new values while it opens it.
  await speedIs((45 / 128) * 0.5);
  bench.project.setBounce("0.25");
  await speedIs((45 / 128) * 0.25);
  bench.project.setBounce("0.5");
  await speedIs((45 / 128) * 0.5);
  await bench.closeAll();
  await tool("debug-step-back");
  await speedIs(-44 / 128);
  await bench.command("View: Show Explorer");
  await bench.open("ball.replay.jsonl");
  await bench.command("View: Show Run and Debug");
  await bothAt(44);
  await bench.command("replayd: Restart Daemon");
  await bench.notified("The debug session has ended, because the daemon has stopped");
  await ended();
  await bench.editor().isAt(44);
});

test("a breakpoint in the target's source is hit at the divergent step alone", async () => {
  await bench.closeAll();
  await toggleBreakpoint("ball.mjs", "if (y < 0)");
  const editor = await openBall();
  // The recording's own debug session must make way, and come back afterwards.
  await editor.goTo(45);
  await pressF5();
  await variable("lap").waitFor();
  await editor.button("Debug in My Code").click();
  await becomes(() => valueOf("tick"), "45");
  const pid = Number(await valueOf("pid"));
  await bench.snapshot("own code");
  await tool("debug-continue");
  await bench.notified(/Step 45 gave the checksum \w+, as it does without the debugger\. The recording has/);
  await isGone(pid);
  await variable("lap").waitFor();
  await stop();
});

test("any step can be debugged, and disconnecting ends the process", async () => {
  const editor = await openBall();
  await editor.goTo(123);
  await editor.button("Debug This Step in My Code").click();
  await becomes(() => valueOf("tick"), "123");
  const pid = Number(await valueOf("pid"));
  await tool("debug-disconnect");
  await ended();
  await isGone(pid);
  await bench.command("Remove All Breakpoints");
});

test("with no breakpoint, the step waits for one", async () => {
  const editor = await openBall();
  await editor.goTo(7);
  await bench.command("replayd: Debug This Step in My Code");
  await bench.notified("waits before step 7");
  await toggleBreakpoint("ball.mjs", "if (y < 0)");
  await find(".glyph-margin-widgets .codicon-debug-breakpoint").waitFor();
  await bench.notified("waits before step 7", (notification) => notification.getByRole("button", { name: "Run Step 7" }).click());
  await becomes(() => valueOf("tick"), "7");
  await tool("debug-continue");
  await bench.notified(/Step 7 gave the checksum \w+, as recorded/);
  await ended();
});

test("a target that dies under the debugger gets a plain message, and the editor still works", async () => {
  const editor = await openBall();
  await editor.button("Debug in My Code").click();
  await becomes(() => valueOf("tick"), "45");
  process.kill(Number(await valueOf("pid")), "SIGKILL");
  await bench.notified("The target failed going from step 44 to 45");
  await ended();
  await (await openBall()).goTo(20);
});

test("does not attach while another program has Node's port", async () => {
  const squatter = createServer().listen(9229, "127.0.0.1");
  await once(squatter, "listening");
  try {
    await (await openBall()).button("Debug in My Code").click();
    await bench.notified("Another program has port 9229");
  } finally {
    squatter.close();
  }
});

test("a missing debugger is named", async () => {
  await bench.closeAll();
  bench.project.configure({ ...ballTarget, attach: { type: "go", request: "attach", processId: "${pid}" } });
  await (await openBall()).button("Debug in My Code").click();
  await bench.notified("install or enable the Go extension (golang.go)");
});

test("a wrong launch configuration gets a plain message", async () => {
  bench.project.setSettings({});
  const cases = [
    [{ recording: "absent.replay" }, /absent\.replay/],
    [{ recording: 7 }, /"recording" must be a path, not 7/],
    [{ recording: "ball.replay.jsonl", step: 999 }, /"step" is 999, but .* has steps 0 to 200/],
  ] as const;
  const launch = { type: "replayd", request: "launch" };
  const configurations = cases.map(([given], index) => ({ ...launch, name: `wrong ${index}`, ...given }));
  bench.project.write(".vscode/launch.json", JSON.stringify({ configurations }));
  await bench.command("View: Show Run and Debug");
  await find(".start-debug-action-item option").filter({ hasText: "wrong 2" }).waitFor({ state: "attached" });
  for (const [index, [, message]] of cases.entries()) {
    const name = `wrong ${index}`;
    await bench.command("Debug: Select and Start Debugging");
    await bench.pickRow(name).click();
    await becomes(() => find(".monaco-dialog-box").innerText(), message);
    await bench.snapshot(name);
    await find(".monaco-dialog-box").getByRole("button", { name: "Cancel" }).click();
    await ended();
  }
});
