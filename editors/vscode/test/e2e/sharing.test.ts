import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { clearNotifications } from "../support/notifications";
import { ballTarget } from "../support/project";
import { becomes, eventually } from "../support/wait";
import { Workbench } from "../support/workbench";

const strangers: string[] = [];
const bench = new Workbench((project) => {
  project.addDemo();
  project.addBall();
  project.write("other.mjs", project.read("ball.mjs").replace('name: "ball"', 'name: "other"'));
  for (const target of ["", ',"target":{"name":"other","version":"1"}']) {
    project.write("stranger.txt", project.read("ball.replay.jsonl").replace(',"target":{"name":"ball","version":"1"}', target));
    strangers.push(project.replayd("convert", "stranger.txt", "-", "--format", "link"));
  }
  // The pattern would take any file, and the build leaves a trace.
  project.configure({ ...ballTarget, files: ["*.replay"], build: ["touch", "built"] });
});
const clipboard = () => bench.page.evaluate(() => navigator.clipboard.readText());

async function openLink(text?: string) {
  await bench.closeAll();
  // Only a page that has the focus may write there.
  await bench.page.locator(".command-center-center").first().click();
  const copy = (link: string) => navigator.clipboard.writeText(link);
  if (text !== undefined) await eventually(() => bench.page.evaluate(copy, text));
  await bench.page.keyboard.press("Escape");
  await bench.command("replayd: Open Recording from Link on Clipboard");
  return bench.editor();
}

test("a link that does not name the workspace's target does not get it", async () => {
  await bench.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  for (const link of strangers) {
    const editor = await openLink(link);
    await editor.endsAt(200);
    await editor.shows(".banner", /This recording has no target/);
  }
  await bench.notified(/names no target of this workspace/);
  assert(!fs.existsSync(bench.project.path("built")));
});

test("it gets a target once replayd.json names one for it", async () => {
  bench.project.configure(ballTarget, { name: "other", command: [process.execPath, "other.mjs"] });
  await bench.editor().says("Same at 201 compared steps", "good");
});

test("a recording goes through the clipboard and verifies", async () => {
  await bench.explorerMenu(["ball.replay.jsonl"], "Copy Recording as Link");
  await bench.notified(/Copied steps 0 to 200 as a link/);
  const link = await clipboard();
  assert.match(link, /^replayd1-[\w-]+$/);
  await (await openLink(`See https://example.com/#${link} please`)).says("Same at 201 compared steps", "good");
});

test("a mangled link is reported", async () => {
  await openLink(strangers[0]?.slice(0, 80));
  await bench.notified(/The clipboard.*the link is cut off/);
});

test("a clipboard with no link says so", async () => {
  for (const text of ["", "See you at noon", '{"cut":', "frame 1 crc abcd1234\nframe 2 crc abcd1235"]) {
    await clearNotifications(bench);
    await openLink(text);
    await bench.notified("No link was found on the clipboard");
  }
});

test("too large a recording is offered what fits", async () => {
  await bench.explorerMenu(["sound.replay.jsonl"], "Copy Recording as Link");
  await becomes(() => bench.page.locator(".quick-input-title").textContent(), /The link would .* limit .*8000/);
  await bench.snapshot("link remedies");
  await bench.pickRow("with a checksum every").click();
  await bench.notified(/Copied steps 0 to 1800 as a link/);
  assert((await clipboard()).length <= 8000);
  await (await openLink()).shows(".headline", /^Same at \d+ compared steps/);
});
