import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { Debugger } from "../support/debugger";
import { pressInNotification } from "../support/notifications";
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

const debug = new Debugger(bench);
const press = (key: string) => bench.page.keyboard.press(key);

/** Reads the ball's one-line preview, which is there whether or not it is expanded. */
function speedIs(vy: number): Promise<void> {
  return becomes(async () => (JSON.parse(await debug.value("ball")) as { vy: number }).vy, vy);
}

async function pressF5(): Promise<void> {
  await debug.start();
  await bench.command("View: Show Run and Debug");
}

async function toggleBreakpoint(file: string, text: string): Promise<void> {
  const line = bench.project.read(file).split("\n").findIndex((row) => row.includes(text)) + 1;
  await bench.command("View: Show Explorer");
  await bench.file(file).click();
  await debug.find(".view-line").filter({ hasText: text }).waitFor();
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
  assert(!(await debug.find(".debug-toolbar").isVisible()), "an earlier test has left a debug session");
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
  await debug.bothAt(10);
  await debug.tool("debug-continue");
  await debug.bothAt(45);
  await speedIs((45 / 128) * 0.5);
  await debug.variable("ball").locator(".monaco-tl-twistie").click();
  await becomes(() => debug.value("vy"), String((45 / 128) * 0.5));
});

test("Step Back shows the changed variable", async () => {
  await debug.tool("debug-step-back");
  await debug.bothAt(44);
  await becomes(() => debug.value("vy"), String(-44 / 128));
  await debug.variable("vy").locator(".value.changed").waitFor();
});

test("the debugger follows the editor, and neither pulls the other back", async () => {
  const editor = bench.editor();
  await editor.goTo(100);
  await debug.bothAt(100);
  // The keys must keep reaching the editor while the debugger stops.
  for (const step of [101, 102]) {
    await press("ArrowRight");
    await debug.bothAt(step);
  }
  for (let presses = 0; presses < 12; presses++) await press("ArrowRight");
  await debug.bothAt(114);
  await press("Space");
  await debug.bothAt(200);
  await editor.drag(".track", 1, 0.25);
  await debug.bothAt(50);
});

test("F5 starts no second run of the target", async () => {
  await debug.stop();
  const starts = bench.project.read("../starts");
  assert.notEqual(starts, "");
  await pressF5();
  await debug.bothAt(50);
  await becomes(() => debug.value("lap"), "0");
  assert.equal(bench.project.read("../starts"), starts);
});

test("the input listing opens beside the editor, and takes a breakpoint", async () => {
  await debug.tool("list-ordered");
  await debug.find(".view-line").filter({ hasText: /^step\s50$/ }).waitFor();
  await goToLine(61);
  await press("F9");
  await debug.find(".glyph-margin-widgets .codicon-debug-breakpoint").waitFor();
  await debug.tool("debug-continue");
  await debug.bothAt(60);
  await bench.snapshot("listing");
  await bench.command("Remove All Breakpoints");
  await debug.stop();
});

test("F5 uses the editor's comparison", async () => {
  await bench.command("View: Show Explorer");
  const editor = await bench.open("sound.replay.jsonl");
  await editor.button("Compare with Another File").click();
  await bench.pickRow("faulty.replay.jsonl").click();
  await editor.isAt(601);
  await editor.goTo(500);
  await pressF5();
  await debug.bothAt(500);
  await debug.tool("debug-continue");
  await debug.bothAt(601);
  await debug.stop();
});

test("F5 works on a recording as text, and reverse continue finds a change of value", async () => {
  await bench.closeAll();
  await bench.command("View: Show Explorer");
  await bench.file("ball.replay.jsonl").click();
  await debug.find(".view-line").first().click();
  await pressF5();
  await debug.bothAt(0);
  await bench.editor().goTo(150);
  await debug.bothAt(150);
  await becomes(() => debug.value("lap"), "2");
  await debug.variable("lap").click({ button: "right" });
  await bench.page.getByRole("menuitem", { name: "Break on Value Change" }).hover();
  await press("Enter");
  await debug.find(".debug-breakpoints .codicon-debug-breakpoint-data").waitFor();
  await debug.tool("debug-reverse-continue");
  await debug.bothAt(140);
  await debug.tool("debug-reverse-continue");
  await debug.bothAt(70);
  await becomes(() => debug.value("lap"), "1");
  await bench.command("Remove All Breakpoints");
  await debug.stop();
});

test("the debugger gets the editor's new code, outlives the editor, and ends with the daemon", async () => {
  await bench.closeAll();
  await (await openBall()).goTo(45);
  await pressF5();
  await debug.bothAt(45);
  // VS Code leaves State closed if it is told of new values while it opens it.
  await speedIs((45 / 128) * 0.5);
  bench.project.setBounce("0.25");
  await speedIs((45 / 128) * 0.25);
  bench.project.setBounce("0.5");
  await speedIs((45 / 128) * 0.5);
  await bench.closeAll();
  await debug.tool("debug-step-back");
  await speedIs(-44 / 128);
  await bench.command("View: Show Explorer");
  await bench.open("ball.replay.jsonl");
  await bench.command("View: Show Run and Debug");
  await debug.bothAt(44);
  await bench.command("replayd: Restart Daemon");
  await bench.notified("The debug session has ended, because the daemon has stopped");
  await debug.ended();
  await bench.editor().isAt(44);
});

test("a changed setting ends the debug session, and F5 starts another", async () => {
  await bench.closeAll();
  await (await openBall()).goTo(45);
  await pressF5();
  await debug.bothAt(45);
  bench.project.setSettings({ "replayd.keyframeMemory": 100 });
  await bench.notified("Press F5 to start another");
  await debug.ended();
  await bench.editor().isAt(45);
  await pressF5();
  await debug.bothAt(45);
  await debug.stop();
});

test("a breakpoint in the target's source is hit at the divergent step alone", async () => {
  await bench.closeAll();
  await toggleBreakpoint("ball.mjs", "if (y < 0)");
  const editor = await openBall();
  // The recording's own debug session must make way, and come back afterwards.
  await editor.goTo(45);
  await pressF5();
  await debug.variable("lap").waitFor();
  await editor.button("Debug in My Code").click();
  await becomes(() => debug.value("tick"), "45");
  const pid = Number(await debug.value("pid"));
  await bench.snapshot("own code");
  await debug.tool("debug-continue");
  await bench.notified(/Step 45 gave the checksum \w+, as it does without the debugger\. The recording has/);
  await isGone(pid);
  await debug.variable("lap").waitFor();
  await debug.stop();
});

test("any step can be debugged, and disconnecting ends the process", async () => {
  const editor = await openBall();
  await editor.goTo(123);
  await editor.button("Debug This Step in My Code").click();
  await becomes(() => debug.value("tick"), "123");
  const pid = Number(await debug.value("pid"));
  await debug.tool("debug-disconnect");
  await debug.ended();
  await isGone(pid);
  await bench.command("Remove All Breakpoints");
});

test("with no breakpoint, the step waits for one", async () => {
  const editor = await openBall();
  await editor.goTo(7);
  await bench.command("replayd: Debug This Step in My Code");
  await bench.notified("waits before step 7");
  await toggleBreakpoint("ball.mjs", "if (y < 0)");
  await debug.find(".glyph-margin-widgets .codicon-debug-breakpoint").waitFor();
  await pressInNotification(bench, "waits before step 7", "Run Step 7");
  await becomes(() => debug.value("tick"), "7");
  await debug.tool("debug-continue");
  await bench.notified(/Step 7 gave the checksum \w+, as recorded/);
  await debug.ended();
});

test("a target that dies under the debugger gets a plain message, and the editor still works", async () => {
  const editor = await openBall();
  await editor.button("Debug in My Code").click();
  await becomes(() => debug.value("tick"), "45");
  process.kill(Number(await debug.value("pid")), "SIGKILL");
  await bench.notified("The target failed going from step 44 to 45");
  await debug.ended();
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
  await debug.find(".start-debug-action-item option").filter({ hasText: "wrong 2" }).waitFor({ state: "attached" });
  for (const [index, [, message]] of cases.entries()) {
    const name = `wrong ${index}`;
    await bench.command("Debug: Select and Start Debugging");
    await bench.pickRow(name).click();
    await becomes(() => debug.find(".monaco-dialog-box").innerText(), message);
    await bench.snapshot(name);
    await debug.find(".monaco-dialog-box").getByRole("button", { name: "Cancel" }).click();
    await debug.ended();
  }
});
