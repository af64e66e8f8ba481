import { test } from "node:test";
import { ballTarget } from "../support/project";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const config = (script: string) =>
  JSON.stringify({ read: [], targets: [{ ...ballTarget, command: [process.execPath, script] }] });
const same = "Same at 201 compared steps";

const bench = new Workbench((project) => {
  project.addBall();
  project.write("faulty.mjs", project.read("ball.mjs").replace("0.75", "0.76"));
  // It may say how to read the recording, so that cannot be opened.
  project.write("replayd.json", '{"read": [');
  project.setSettings({
    "files.autoSave": "off",
    "editor.autoClosingBrackets": "never",
    "editor.autoSurround": "never",
  });
});
const { project } = bench;

/** Replaces the text of replayd.json in its editor, and saves it. */
async function save(text: string): Promise<void> {
  const { keyboard } = bench.page;
  const tab = bench.page.locator(".tab", { hasText: "replayd.json" });
  await bench.page.locator(".editor-instance .monaco-editor[data-uri$=json]").click();
  await keyboard.press("ControlOrMeta+a");
  await keyboard.insertText(text);
  await becomes(() => tab.getAttribute("class"), /dirty/);
  await keyboard.press("ControlOrMeta+s");
  await becomes(() => tab.getAttribute("class"), /^(?!.*dirty)/);
}

test("a recording that a broken replayd.json kept shut opens once that is mended", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.shows(".banner", /replayd\.json/);
  await bench.snapshot("broken replayd.json");
  project.write("replayd.json", '{"read": [], "targets": 7}');
  await editor.shows(".banner", /must be a list/);
  project.write("replayd.json", '{"read": []}');
  await editor.shows(".banner", /has no target/);
});

test("the extension's own edit of replayd.json holds", async () => {
  const editor = bench.editor();
  await editor.button("Set Up a Target").click();
  await bench.answer("Set Up a Target for ball", `'${process.execPath}' faulty.mjs`);
  await editor.says("Diverged at step 45", "bad");
});

test("the editor settles on the last of several saves in VS Code", async () => {
  const editor = bench.editor();
  for (const text of [config("ball.mjs"), "broken", config("faulty.mjs"), config("absent.mjs"), config("ball.mjs")]) {
    await save(text);
  }
  await editor.says(same, "good");
  for (const text of ["broken", config("ball.mjs"), config("faulty.mjs")]) await save(text);
  await editor.says("Diverged at step 45", "bad");
  await editor.shows(".banner", /^$/);
});
