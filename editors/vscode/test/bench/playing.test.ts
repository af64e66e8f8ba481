// Plays at the highest speed for minutes, and prints how long Pause takes and how much memory is in use.

import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { test, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Editor } from "../support/editor";
import { Workbench } from "../support/workbench";

const [rounds, roundMs, slowStepMs] = [4, 30_000, 100];

const bench = new Workbench((project) => {
  project.addDemo();
  project.write("slow.replay.jsonl", '{"replay":1,"target":{"name":"slow"}}\n{"step":100000,"checksum":"186a0","end":true}\n');
  project.configure({ name: "slow", command: [process.execPath, path.resolve("test/support/slow.mjs"), String(slowStepMs)] });
});

/** From the key until the daemon has said that it stands still, and the scene shows that step. */
function pause(editor: Editor): Promise<{ ms: number; steps: number }> {
  return editor.slider.evaluate(async (slider) => {
    type Message = { status?: { step: number; playing: boolean }; state?: Message };
    let stoppedAt: number | undefined;
    const listener = ({ data }: MessageEvent<Message>) => {
      const status = data.status ?? data.state?.status;
      if (status?.playing === false) stoppedAt = status.step;
    };
    addEventListener("message", listener);
    const [began, shown] = [performance.now(), Number(slider.ariaValueNow)];
    slider.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true, cancelable: true }));
    while (!document.querySelector("canvas")?.ariaLabel?.startsWith(`Scene at step ${stoppedAt}:`)) await new Promise(requestAnimationFrame);
    removeEventListener("message", listener);
    // Playing may have looped back to the start meanwhile.
    const lap = Number(slider.ariaValueMax);
    const steps = ((stoppedAt ?? 0) - shown + lap) % lap;
    return { ms: Math.round(performance.now() - began), steps };
  });
}

/** VS Code's window and its webviews share a process here. */
async function pageMiB(): Promise<number> {
  const devTools = await bench.page.context().newCDPSession(bench.page);
  await devTools.send("HeapProfiler.collectGarbage");
  const { usedSize } = await devTools.send("Runtime.getHeapUsage");
  await devTools.detach();
  return Math.round(usedSize / 2 ** 20);
}

function daemonMiB(): number {
  return Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(bench.server.daemonId())])) / 1024);
}

async function measure(t: TestContext, editor: Editor): Promise<void> {
  await editor.sceneIs(/step \d+:/);
  await editor.frame.getByRole("combobox", { name: "Speed" }).selectOption("16");
  await editor.button("Loop").click();
  for (let round = 1; round <= rounds; round++) {
    await editor.button("Play").click();
    await setTimeout(roundMs);
    const { ms, steps } = await pause(editor);
    const nodes = await editor.find("*").count();
    t.diagnostic(`${(round * roundMs) / 1000} s: paused in ${ms} ms, ${steps} steps on; daemon ${daemonMiB()} MiB, page ${await pageMiB()} MiB, ${nodes} elements`);
  }
}

test("the demo, with both sides", async (t) => {
  await bench.command("replayd: Try the Demo");
  await bench.editor().isAt(601);
  await measure(t, bench.editor());
});

test(`a target that takes ${slowStepMs} ms for a step`, async (t) => measure(t, await bench.open("slow.replay.jsonl")));
