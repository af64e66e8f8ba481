// Drags the scrub bar across an hour of the arena, and prints what the webview saw.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Editor } from "../support/editor";
import { Workbench } from "../support/workbench";

const [demoSteps, hourSteps] = [1800, 216_000];
const [dragMs, pointerEveryMs] = [5000, 16];

const bench = new Workbench((project) => {
  project.addDemo();
  const [header, ...records] = project.read("sound.replay.jsonl").split("\n");
  const inputs = records.filter((line) => line.includes('"input":'));
  const lines = [header];
  for (let start = 0; start < hourSteps; start += demoSteps) {
    lines.push(...inputs.map((line) => line.replace(/\d+/, (step) => String(start + Number(step)))));
  }
  project.write("inputs.jsonl", `${lines.join("\n")}\n{"step":${hourSteps},"end":true}\n`);
  project.replayd("record", "inputs.jsonl", "-o", "hour.replay");
});

interface Probe {
  largest: number;
  paints: number[];
  pointerMoves: number;
}

async function probe(editor: Editor): Promise<() => Promise<Probe>> {
  const handle = await editor.find("canvas").evaluateHandle((canvas) => {
    const seen: Probe = { largest: 0, paints: [], pointerMoves: 0 };
    addEventListener("pointermove", () => seen.pointerMoves++);
    addEventListener("message", ({ data }) => (seen.largest = Math.max(seen.largest, JSON.stringify(data).length)));
    const observer = new MutationObserver(([change]) => change?.oldValue === canvas.ariaLabel || seen.paints.push(performance.now()));
    observer.observe(canvas, { attributeFilter: ["aria-label"], attributeOldValue: true });
    return seen;
  });
  return () => handle.jsonValue();
}

for (const [name, steps] of [["sound.replay.jsonl", demoSteps], ["hour.replay", hourSteps]] as const) {
  test(`scrubbing ${steps} steps`, async (t) => {
    const editor = await bench.open(name);
    await editor.says(`Same at ${steps + 1} compared steps`, "good");
    await editor.plotIs(/checksums/);
    const read = await probe(editor);
    const { mouse } = bench.page;
    const [[left, y], [right]] = [await editor.along(".track", 0), await editor.along(".track", 1)];
    await mouse.move(left, y);
    await mouse.down();
    const moves = [];
    for (let start = Date.now(), done = 0; done < 1; done = (Date.now() - start) / dragMs) {
      moves.push(mouse.move(left + (right - left) * (1 - Math.abs(1 - 2 * done)), y));
      await setTimeout(pointerEveryMs);
    }
    await Promise.all(moves);
    await mouse.up();
    const { paints, pointerMoves } = await read();
    const gaps = paints.slice(1).map((time, index) => time - (paints[index] ?? 0)).sort((a, b) => a - b);
    const percentile = (share: number) => gaps[Math.floor(share * gaps.length)]?.toFixed(0);
    t.diagnostic(`${paints.length} scenes for ${pointerMoves} pointer moves in ${dragMs} ms; between scenes: median ${percentile(0.5)} ms, 95th percentile ${percentile(0.95)} ms`);

    await editor.drag(".overlay", 0.02, 0.98);
    await editor.plotIs(/steps [1-9]/);
    await (await editor.tab("Inputs")).getByRole("option").first().waitFor();
    await (await editor.tab("State")).getByRole("textbox").fill("players score");
    await editor.frame.getByRole("treeitem", { name: /^players.*score/ }).first().click();
    await editor.plotIs(/score/);
    const { largest } = await read();
    t.diagnostic(`the largest message: ${largest} bytes`);
    assert(largest < 200_000);
  });
}
