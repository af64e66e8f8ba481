import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { ballTarget } from "../support/project";
import { Workbench } from "../support/workbench";

const bench = new Workbench(
  (project) => {
    project.addBall();
    project.setBounce("0.76");
    project.recordBall("other.replay.jsonl");
    project.setBounce("0.75");
    // Both the build and the daemon named in the workspace's settings leave a trace if they run.
    project.configure({ ...ballTarget, build: ["touch", "built"] });
    project.write("daemon.sh", `#!/bin/sh\ntouch '${project.path("launched")}'\nexec '${project.program}' "$@"\n`);
    fs.chmodSync(project.path("daemon.sh"), 0o755);
    project.setSettings({ "replayd.path": "./daemon.sh" });
    // Having once been accepted in a terminal is not enough.
    project.replayd("trust", "replayd.json");
  },
  { restricted: true },
);
const traces = () => ["built", "launched"].filter((name) => fs.existsSync(bench.project.path(name)));

test("in Restricted Mode a file is inspected and compared as recorded, and nothing is run", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.shows(".banner", /not run without trust.*Trust the workspace/s);
  await editor.shows('[role="treeitem"]', /serial18446744073709551615/);
  await editor.button("Compare with Another File").click();
  await bench.pickRow("other.replay.jsonl").click();
  await editor.says("Diverged at step 45", "bad");
  await editor.shows(".differences .row", /^ball\.vy/);
  assert.equal(await editor.button("Compare with a Second Build").count(), 0);
  assert.deepEqual(traces(), []);
});

test("granting trust starts the target", async () => {
  const editor = bench.editor();
  await editor.button("Manage Workspace Trust").click();
  await bench.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust/ }).first().click();
  await bench.page.locator('[id="status.workspaceTrust"]').waitFor({ state: "detached" });
  // Newer versions of VS Code show that page over the editor, and older ones in a tab.
  const overlay = bench.page.locator(".monaco-modal-editor-block");
  if (await overlay.isVisible()) await overlay.getByRole("button", { name: /^Close/ }).first().click();
  else await bench.command("View: Close Editor");
  await editor.sceneIs(/step 45/);
  assert.deepEqual(traces(), ["built", "launched"]);
});
