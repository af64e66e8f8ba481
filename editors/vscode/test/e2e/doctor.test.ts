import { test } from "node:test";
import { ballTarget } from "../support/project";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  project.addBall();
  project.setBounce("0.76");
  project.configure(ballTarget);
  project.setSettings({ "replayd.timeout": 600 });
});

test("the verdict leads to a report, whose finding leads to its step", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.says("Diverged at step 45", "bad");
  await editor.button("Find the Cause").click();
  await editor.shows(".finding", /^The run differs from the recording.*unexplained.*ball\.vy.*replayd bisect ball\.replay\.jsonl$/s);
  await editor.shows(".report > .coverage", /Covered steps 0 to 200.* 1 failed, \d+ passed, \d+ skipped/);
  await editor.shows('.experiments [data-result="passed"]', /fresh-runs passed\w+/);
  await editor.shows('.experiments [data-result="skipped"]', /snapshots skipped\w+/);
  await editor.isAt(0);
  await editor.button("Go to step 45").click();
  await editor.isAt(45);
  await bench.snapshot("doctor finding");
  await bench.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await editor.button("Copy the Command").click();
  await becomes(() => bench.page.evaluate(() => navigator.clipboard.readText()), "replayd bisect ball.replay.jsonl");
});

test("a change to the target puts the report out of date", async () => {
  const editor = bench.editor();
  bench.project.setBounce("0.75");
  await editor.says("Same at 201 compared steps", "good");
  await editor.shows(".standing", /Out of date/);
  await bench.snapshot("doctor out of date");
  await editor.button("Run the Doctor").click();
  await editor.shows(".report:not(.outdated) h2", /No fault found/);
});

test("starts from the Explorer, and can be cancelled", async () => {
  await bench.closeAll();
  // A target that never answers `draw` keeps the doctor busy.
  bench.project.write("ball.mjs", bench.project.read("ball.mjs").replace("const result =", 'if (method === "draw") continue;\nconst result ='));
  await bench.explorerMenu(["ball.replay.jsonl"], "Find the Cause with the Doctor");
  const editor = bench.editor();
  await editor.find(".standing").getByRole("button", { name: "Cancel" }).click();
  await editor.shows(".standing", /The doctor was cancelled/);
});
