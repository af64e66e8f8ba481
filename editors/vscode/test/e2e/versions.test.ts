import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  const git = (...args: string[]) => execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: project.dir, env: project.env });
  project.addDemo();
  project.setSettings({ "git.enabled": true });
  project.replayd("convert", "sound.replay.jsonl", "match.replay");
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "--message=Record a match");
  project.replayd("convert", "faulty.replay.jsonl", "match.replay", "--force");
});

test("a changed recording in Source Control has its two versions compared", async () => {
  const { page } = bench;
  await page.getByRole("tab", { name: /^Source Control.*1 pending/ }).waitFor();
  // A window's first webview sets up VS Code's service worker. Two at once may race for that, so one goes first.
  await (await bench.open("sound.replay.jsonl")).says("Same at 1801 compared steps", "good");
  await bench.closeAll();
  // After a click, the tab's tooltip would cover the list.
  await page.keyboard.press("Control+Shift+G");
  await page.locator(".scm-view").getByRole("treeitem", { name: /^match\.replay, Modified/ }).click();
  const webviews = page.locator("iframe.webview.ready:visible");
  const pages = async () => (await webviews.all()).map((webview) => webview.contentFrame().frameLocator("#active-frame"));
  const headlines = async () => Promise.all((await pages()).map((each) => each.locator(".headline").innerText()));
  await becomes(async () => (await headlines()).toSorted(), ["Diverged at step 601", "Diverged at step 601"]);
  const texts = async () => (await Promise.all((await pages()).map((each) => each.locator("body").innerText()))).join("\n");
  await becomes(texts, /match \(Index\)\.replay, as recorded[^]*match\.replay, as recorded/);
});
