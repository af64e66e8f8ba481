import { test } from "node:test";
import { becomes } from "../support/wait";
import { Workbench } from "../support/workbench";

function log(wrongFrom: number): string {
  const line = (step: number) => `frame ${step} crc ${step < wrongFrom ? "ab" : "cd"}12ef${step + 10}\n`;
  return Array.from({ length: 20 }, (_, step) => line(step)).join("");
}

const bench = new Workbench((project) => {
  project.write("a.log", log(20));
  project.write("b.log", log(7));
});

test("the Activity Bar leads to the walkthrough, and each step has its page", async () => {
  // A new user starts with this page. Without it, a new profile's first walkthrough is VS Code's own.
  await bench.command("Help: Welcome");
  await bench.page.locator(".gettingStartedContainer").waitFor();
  // This icon comes as the extension starts, and moves the others.
  await bench.page.locator(".activitybar").getByRole("tab", { name: "Testing" }).waitFor();
  await bench.page.locator(".activitybar").getByRole("tab", { name: "replayd" }).click();
  await bench.page.getByText("follow the walkthrough").click();
  const page = bench.editor().find("body");
  for (const [step, heading] of [
    ["See a divergence", "A divergence, found"],
    ["Set up a game", "A game to start from"],
    ["Record it", "Record, and play back"],
    ["Break it, and find the line", "From red to green"],
    ["Compare logs", "Two players' logs"],
  ] as const) {
    await bench.page.locator(".getting-started-step .step-title", { hasText: step }).click();
    await page.getByRole("heading", { name: heading }).waitFor();
    await bench.snapshot(`walkthrough ${step}`);
  }
});

test("the walkthrough compares two logs", async () => {
  await bench.page.locator(".getting-started-step").getByRole("button", { name: "Compare Two Logs" }).click();
  for (const [title, name] of [["The First Log", "a.log"], ["The Second Log", "b.log"]] as const) {
    await bench.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await bench.pickRow(name).click();
  }
  await becomes(() => bench.statusBar.textContent(), /Diverged at step 7/);
});
