import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { clearNotifications } from "../support/notifications";
import { Workbench } from "../support/workbench";

const bench = new Workbench(
  (project) => project.configure({ name: "game", command: ["touch", "played"], build: ["touch", "built"] }),
  { restricted: true },
);

test("in Restricted Mode no game is set up or recorded", async () => {
  for (const title of ["Set Up a Game", "Record the Game"]) {
    await bench.command(`replayd: ${title}`);
    await bench.notified("replayd runs no commands in Restricted Mode");
    await clearNotifications(bench);
  }
  assert.deepEqual(fs.readdirSync(bench.project.dir), ["replayd.json"]);
});
