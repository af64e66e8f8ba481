import type { Editor } from "./editor";
import { pressInNotification } from "./notifications";
import type { Workbench } from "./workbench";

/** The JavaScript starter's source. Its bounce is the only "-0.8" there, and first counts at step 155. */
export const javaScriptGame = "replayd-node/game.mjs";
export const starterVerdict = "Same at 601 compared steps";

export async function setUpGame(bench: Workbench, language: "JavaScript" | "Go" | "C" | "C#"): Promise<void> {
  await bench.command("replayd: Set Up a Game");
  await bench.page.locator(".quick-input-list .label-name").getByText(language, { exact: true }).click();
}

/** Presses the button that setting up offers, and waits for the green verdict. The source is in the second group. */
export async function recordStarter(bench: Workbench): Promise<Editor> {
  await pressInNotification(bench, /is set up/, "Record the Game");
  const editor = bench.editor();
  await editor.says(starterVerdict, "good");
  return editor;
}

export async function setUpAndRecordJavaScript(bench: Workbench): Promise<Editor> {
  await setUpGame(bench, "JavaScript");
  return recordStarter(bench);
}
