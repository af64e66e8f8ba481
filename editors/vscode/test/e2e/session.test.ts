import { test } from "node:test";
import { Debugger } from "../support/debugger";
import { ballTarget } from "../support/project";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const launch = (more: object) => {
  const configuration = { type: "replayd", request: "launch", name: "Ball", recording: "ball.replay.jsonl", ...more };
  return JSON.stringify({ configurations: [configuration] });
};

const bench = new Workbench((project) => {
  project.addBall();
  // The state shows which build it is from, and has a list, and a field that comes only as the ball rises.
  const fields = '{"bounce":${bounce},"walls":[1,2],${vy > 0 ? \'"rising":true,\' : ""}"ball":';
  project.write("ball.mjs", project.read("ball.mjs").replace('{"ball":', fields));
  project.write("ball.replay.jsonl", project.read("ball.replay.jsonl").replace(/,"state":.*/g, "}"));
  project.write("peer.replay.jsonl", project.read("ball.replay.jsonl").replace(/("step":90,"checksum":")\w+/, "$11"));
  project.setBounce("0.5");
  project.configure({ ...ballTarget, build: [process.execPath, "--check", "ball.mjs"] });
  project.setSettings({});
  project.write(".vscode/launch.json", launch({ step: 10 }));
});
const { project } = bench;
const debug = new Debugger(bench);

/** Waits until a breakpoint is unverified, and hovers for its reason. */
async function isUnverified(text: string, reason: RegExp): Promise<void> {
  await debug.breakpoint(text).locator(".codicon[class*=-unverified]").waitFor({ state: "attached" });
  await debug.breakpoint(text).locator(".name").hover();
  await becomes(() => debug.find(".workbench-hover").allInnerTexts(), reason);
  await bench.snapshot(`unverified ${text}`);
  await bench.page.mouse.move(0, 0);
  await debug.find(".workbench-hover").waitFor({ state: "hidden" });
}

test("the debugger runs while the editor plays, and either can pause", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.says("Diverged at step 45", "bad");
  await bench.command("View: Show Run and Debug");
  await debug.find(".start-debug-action-item").filter({ hasText: "Ball" }).waitFor();
  await debug.start();
  await debug.bothAt(10);
  await editor.slider.press("l");
  await editor.slider.press("Space");
  await becomes(() => debug.frames(), []);
  await debug.tool("debug-pause");
  await editor.button("Play").waitFor();
  await becomes(async () => String(await debug.frames()) === `step ${await editor.step()}`, true);
  await editor.slider.press("l");
});

test("a fix takes the divergence from both", async () => {
  const editor = bench.editor();
  await editor.goTo(20);
  await debug.bothAt(20);
  await debug.tool("debug-continue");
  await debug.bothAt(45);
  await debug.stoppedFor(/Diverged/i);
  project.setBounce("0.75");
  await editor.says("Same at 201 compared steps", "good");
  await debug.shows("bounce", /^0\.75$/);
  await debug.stoppedFor(/Paused/i);
  await debug.bothAt(45);
});

test("after a failed build both step through the last good one, and neither gives a verdict", async () => {
  const editor = bench.editor();
  project.setBounce("0.75 +");
  await editor.says("Could not be checked", "warning");
  await debug.tool("debug-step-back");
  await debug.bothAt(44);
  await debug.shows("bounce", /^0\.75$/);
  await debug.tool("debug-continue");
  await debug.stoppedFor(/Cannot go on/i);
  await bench.snapshot("cannot go on");
  project.setBounce("0.75");
  await editor.says("Same at 201 compared steps", "good");
  await debug.stoppedFor(/Paused/i);
  await debug.bothAt(44);
});

test("the debugger takes the editor's new comparison", async () => {
  const editor = bench.editor();
  await editor.button("Compare with Another File").click();
  await bench.pickRow("peer.replay.jsonl").click();
  await debug.bothAt(90);
  await editor.goTo(60);
  await debug.bothAt(60);
  await debug.tool("debug-continue");
  await debug.bothAt(90);
  await editor.button("Stop Comparing with peer.replay.jsonl").click();
  await editor.says("Same at 201 compared steps", "good");
  await debug.stoppedFor(/Paused/i);
  await debug.tool("debug-reverse-continue");
  await debug.bothAt(0);
  await debug.tool("debug-continue");
  await debug.bothAt(200);
});

test("a wrong breakpoint is unverified, with the reason on it", async () => {
  await bench.editor().goTo(0);
  await debug.bothAt(0);
  const cases = [
    ["state.bal.y < 0", /no state\.bal at step 0; did you mean state\.ball\?/],
    ["state.walls.length > 2", /did you mean len\(state\.walls\)\?/],
    ["step <", /unexpected end/],
  ] as const;
  for (const [expression, reason] of cases) {
    await debug.breakWhen(expression);
    await isUnverified(expression, reason);
    await bench.notified(reason);
  }
  await bench.command("Remove All Breakpoints");
});

test("a breakpoint on a field that comes later stops there", async () => {
  await debug.breakWhen("state.rising");
  await isUnverified("state.rising", /still works at any step that has the field/);
  await debug.tool("debug-continue");
  await debug.bothAt(45);
  await debug.breakpoint("state.rising").locator(".codicon-debug-breakpoint-function").waitFor();
});

test("Restart goes back to the launch's step on the present code, and keeps the breakpoints", async () => {
  project.setBounce("0.7");
  await debug.tool("debug-restart");
  await debug.bothAt(10);
  await debug.shows("bounce", /^0\.7$/);
  await debug.breakWhen("step == 30");
  await debug.breakpoint("step == 30").locator(".codicon-debug-breakpoint-function").waitFor();
  await debug.tool("debug-continue");
  await debug.bothAt(30);
});

test("Restart takes launch.json as it is now", async () => {
  const added = { type: "replayd", request: "launch", name: "Added" };
  const changed = JSON.parse(launch({ recording: "peer.replay.jsonl" })) as { configurations: object[] };
  project.write(".vscode/launch.json", JSON.stringify({ configurations: [...changed.configurations, added] }));
  await debug.find(".start-debug-action-item option").filter({ hasText: "Added" }).waitFor({ state: "attached" });
  await debug.tool("debug-restart");
  await debug.find(".tab.active").filter({ hasText: "peer.replay.jsonl" }).waitFor();
  await becomes(() => debug.find("iframe.webview.ready:visible").count(), 1);
  await debug.bothAt(30);
});

test("a Restart whose build fails says why, and ends the session", async () => {
  // The build quotes this line, which must not become a link.
  project.setBounce("[press](command:replayd.demo)");
  await debug.tool("debug-restart");
  await bench.notified(/could not restart.*build.*failed.*\[press\] \(command:replayd\.demo\)/is);
  await debug.ended();
  await bench.editor().isAt(30);
});

test("the editor goes on after its session has stopped", async () => {
  const editor = bench.editor();
  project.setBounce("0.75");
  await editor.says("Diverged at step 90", "bad");
  await debug.start();
  await debug.stoppedFor(/breakpoint/i);
  await debug.bothAt(30);
  await debug.stop();
  await editor.goTo(31);
});

test("a wrong breakpoint in the listing is hollow, with the reason on it", async () => {
  await bench.command("Remove All Breakpoints");
  await debug.start();
  await debug.bothAt(90);
  await debug.tool("list-ordered");
  const cases = [
    ["Add Conditional Breakpoint", "state.ball.yv > 0", /mean\sstate\.ball\.vy\?/],
    ["Add Logpoint", "hello", /no\slogpoints/],
  ] as const;
  for (const [command, text, reason] of cases) {
    await debug.find(".view-line").filter({ hasText: /^step\s92$/ }).click();
    await bench.command(`Debug: ${command}`);
    await debug.find(".breakpoint-widget .monaco-editor.focused").waitFor();
    await bench.page.keyboard.insertText(text);
    await bench.page.keyboard.press("Enter");
    await debug.find(".glyph-margin-widgets [class*=-unverified]").hover();
    await becomes(() => debug.find(".monaco-hover:visible").allInnerTexts(), reason);
    await bench.snapshot(command);
    await bench.command("Remove All Breakpoints");
  }
  await debug.stop();
});
