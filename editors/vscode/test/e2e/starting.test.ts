import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { clearNotifications, pressInNotification } from "../support/notifications";
import { isRunning } from "../support/processes";
import { recordStarter, setUpGame, starterVerdict } from "../support/starter";
import { Tools } from "../support/tools";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

let tools: Tools;
const bench = new Workbench((project) => {
  tools = new Tools(project);
  // Only then is a terminal's text in the page, with nothing after the prompt.
  const settings = { "terminal.integrated.gpuAcceleration": "off", "terminal.integrated.initialHint": false };
  fs.mkdirSync(`${project.root}/user/Machine`, { recursive: true });
  fs.writeFileSync(`${project.root}/user/Machine/settings.json`, JSON.stringify(settings));
});
const { project } = bench;

const starters = [
  { language: "JavaScript", source: "game.mjs", programs: ["node"], advice: "Install Node.js" },
  { language: "Go", source: "game.go", programs: ["go"], advice: "Install Go" },
  { language: "C#", source: "Game.cs", programs: ["dotnet"], advice: "Install the .NET SDK" },
  { language: "C", source: "game.c", programs: ["cc", "gcc", "clang"], advice: "Install a C compiler" },
] as const;

const recordings = () => fs.readdirSync(project.path("replays")).sort();
const exists = (name: string) => fs.existsSync(project.path(name));
const terminalRows = () => bench.page.locator(".terminal-wrapper.active .xterm-rows");
const terminalText = async () => (await terminalRows().innerText()).replace(/\s+/g, " ");
const activeTabs = () => bench.page.locator(".tabs-container .tab.active .label-name").allTextContents();
const record = () => bench.command("replayd: Record the Game");

async function emptyFolder(): Promise<void> {
  await bench.command("View: Close All Editor Groups");
  await becomes(activeTabs, []);
  await clearNotifications(bench);
  for (const name of fs.readdirSync(project.dir)) fs.rmSync(project.path(name), { recursive: true });
}

async function reloadWindow(url = bench.page.url()): Promise<void> {
  await bench.page.goto(url);
  await bench.page.waitForFunction(() => performance.getEntriesByName("code/didLoadExtensions").length > 0);
}

/** Runs a line in a new terminal, once its shell has shown a prompt. */
async function typeInTerminal(line: string): Promise<void> {
  await bench.command("Terminal: Kill All Terminals");
  await becomes(() => bench.page.locator(".terminal-wrapper").count(), 0);
  await bench.command("Terminal: Create New Terminal (In Active Workspace)");
  await becomes(terminalText, /[$#%]\s*$/);
  await bench.page.locator(".terminal-wrapper.active textarea").pressSequentially(`${line}\n`);
}

test("with nothing to record, setting up is offered", async () => {
  await emptyFolder();
  await record();
  await pressInNotification(bench, "no game to record", "Set Up a Game");
  await bench.pickRow("JavaScript").waitFor();
  await bench.snapshot("languages");
  await bench.quickInput.press("Escape");
});

for (const { language, programs, advice } of starters) {
  test(`without the tools for ${language}, a message says what to install`, async () => {
    await emptyFolder();
    await tools.without([...programs], async () => {
      await setUpGame(bench, language);
      await bench.notified(advice);
      await clearNotifications(bench);
      await record();
      await bench.notified(advice);
    });
    assert(!exists("replays"));
  });
}

for (const { language, source } of starters) {
  test(`an empty folder gets a green recording in ${language.replace("#", " sharp")}`, async () => {
    await emptyFolder();
    await setUpGame(bench, language);
    const editor = await recordStarter(bench);
    await editor.sceneIs(/2 shapes/);
    assert.deepEqual(await activeTabs(), [...recordings(), source]);
  });
}

test("a second recording is a new file, also in a new window", async () => {
  const [first = ""] = recordings();
  const { mtimeMs } = fs.statSync(project.path(`replays/${first}`));
  for (const count of [2, 3]) {
    const earlier = recordings();
    await record();
    await becomes(() => recordings().length, count);
    await becomes(async () => (await activeTabs())[0], recordings().find((name) => !earlier.includes(name)));
    await becomes(() => bench.statusBar.textContent(), new RegExp(starterVerdict));
    if (count === 3) break;
    await bench.closeAll();
    await reloadWindow();
  }
  assert.equal(fs.statSync(project.path(`replays/${first}`)).mtimeMs, mtimeMs);
});

test("a build that fails records nothing, and its output is on show", async () => {
  await bench.closeAll();
  project.write("replayd-c/game.c", "#error planted by the test\n");
  await record();
  await bench.notified('The task "Build game" failed');
  await becomes(terminalText, /planted by the test/);
  assert.equal(recordings().length, 3);
});

test("files of the user's are kept, and a Go module changes only when allowed", async () => {
  await emptyFolder();
  const manifest = "module example.com/mine\n\ngo 1.24\n";
  project.write("go.mod", manifest);
  project.write("replayd.json", '{"targets": [{"name": "mine", "command": ["mine"]}]} // Mine');
  await setUpGame(bench, "Go");
  const allow = bench.page.getByRole("dialog").getByRole("button", { name: "Add the SDK" });
  await allow.waitFor();
  assert.equal(project.read("go.mod"), manifest);
  await allow.click();
  await recordStarter(bench);
  assert.match(project.read("replayd.json"), /"name": "mine".*\/\/ Mine/s);
});

test("a broken replayd.json is named, with its line", async () => {
  await emptyFolder();
  project.write("replayd.json", '{"targets": [\n{"command": "game"}]}');
  await record();
  await bench.notified(/replayd\.json:2: "command" must be a list/);
  await setUpGame(bench, "C");
  await bench.notified(/replayd\.json:2:13: targets\[0\]\.command/);
  assert.deepEqual(fs.readdirSync(project.dir), ["replayd.json"]);
});

/** Makes the JavaScript starter a game that a script starts. */
async function recordWith(script: string, ...args: string[]): Promise<void> {
  await emptyFolder();
  project.replayd("init", "--language", "node");
  project.write("play.sh", script);
  const game = { name: "game", command: ["node", "replayd-node/main.mjs"], env: { WORD: "hello" } };
  project.configure({ name: "other", command: ["other"] }, { ...game, record: ["sh", "play.sh", ...args] });
  await record();
  await bench.pickRow("sh play.sh").click();
}

test("a game of the user's gets the keyboard and a file, and a crash keeps its recording", async () => {
  const script = 'echo "$WORD, player"; read status; node replayd-node/main.mjs record "$1"; exit $status';
  await recordWith(script, "${file}");
  await becomes(terminalText, /hello, player/);
  await bench.snapshot("a game in its terminal");
  await bench.page.keyboard.type("3\n");
  await bench.editor().says(starterVerdict, "good");
  await bench.notified("The game ended with status 3");
  assert.match(recordings().join(), /^game-\d{8}-\d{6}\.replay\.jsonl$/);
});

test("a game that always writes one file loses no recording", async () => {
  await recordWith("node replayd-node/main.mjs record replays/last.replay.jsonl");
  await bench.editor().says(starterVerdict, "good");
  await record();
  await bench.pickRow("sh play.sh").click();
  await becomes(() => recordings().join(), /^(last-[\d-]+\.replay\.jsonl,){2}last\.replay\.jsonl$/);
  await becomes(() => bench.page.locator(".tabs-container .tab").count(), 2);
});

test("Cancel ends a game behind a launcher, though both ignore signals", async () => {
  await recordWith(`trap '' HUP INT TERM\nsh -c 'echo $$ > pid; echo playing; exec sleep 600'\necho over`);
  await becomes(terminalText, /playing/);
  await record();
  await bench.notified("A game is being recorded already");
  await pressInNotification(bench, "Recording game", "Cancel");
  await bench.notified("Nothing was recorded");
  await becomes(() => isRunning(Number(project.read("pid"))), false);
});

test("a terminal has the bundled program", async () => {
  await typeInTerminal("replayd --version");
  const version = project.replayd("--version").trim();
  await becomes(async () => (await terminalText()).includes(version), true);
});

test("a terminal has the program that replayd.path chooses", async () => {
  await emptyFolder();
  project.write("chosen.sh", `#!/bin/sh\necho "chosen for $1"\n`);
  fs.chmodSync(project.path("chosen.sh"), 0o755);
  project.setSettings({ "replayd.path": "./chosen.sh" });
  await reloadWindow();
  // The command answers only once the extension has started.
  await record();
  await bench.notified("no game to record");
  await typeInTerminal("replayd --version");
  await becomes(terminalText, /chosen for --version/);
});

test("with no folder, opening one is offered", async () => {
  await reloadWindow(bench.page.url().replace(/\?.*/, "?ew=true"));
  await bench.command("replayd: Set Up a Game");
  await pressInNotification(bench, "Open your game's folder", "Open Folder");
  await bench.page.locator(".quick-input-title", { hasText: "Open Folder" }).waitFor();
});
