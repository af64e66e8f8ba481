import assert from "node:assert/strict";
import * as path from "node:path";
import { test } from "node:test";
import type { Editor } from "../support/editor";
import { becomes, eventually } from "../support/wait";
import { Workbench } from "../support/workbench";

const bench = new Workbench((project) => {
  project.addDemo();
  project.write("heavy.replay.jsonl", '{"replay":1,"target":{"name":"slow"}}\n{"step":100000,"checksum":"186a0","end":true}\n');
  // Each step takes as long as a dozen should.
  project.configure({ name: "slow", command: [process.execPath, path.resolve("test/support/slow.mjs"), "200"] });
});

type Key = { key: string; shiftKey?: boolean };

/** Presses keys within one task of the page, so that no answer comes between them. */
function pressAtOnce(editor: Editor, keys: Key[]): Promise<void> {
  return editor.slider.evaluate((slider, all) => {
    for (const init of all) slider.dispatchEvent(new KeyboardEvent("keydown", { ...init, bubbles: true, cancelable: true }));
  }, keys);
}

const times = (count: number, key: Key) => Array.from({ length: count }, () => key);

/** Notes, in the page, each step that it is told of, and whether that was while playing. */
async function watchStatuses(editor: Editor): Promise<() => Promise<{ step: number; playing: boolean }[]>> {
  type Message = { status?: { step: number; playing: boolean }; state?: Message };
  const handle = await editor.slider.evaluateHandle(() => {
    const seen: { step: number; playing: boolean }[] = [];
    addEventListener("message", ({ data }: MessageEvent<Message>) => seen.push(...[data.status ?? data.state?.status ?? []].flat()));
    return seen;
  });
  return () => handle.jsonValue();
}

test("each of many quick presses counts", async () => {
  const editor = await bench.open("sound.replay.jsonl");
  await editor.says("Same at 1801 compared steps", "good");
  const [right, nextFrame] = [{ key: "ArrowRight" }, { key: "ArrowRight", shiftKey: true }];
  // The demo has one step to a frame.
  await pressAtOnce(editor, [{ key: "ArrowLeft" }, ...times(5, right), ...times(4, nextFrame), ...times(3, right), nextFrame]);
  await editor.isAt(13);
  const statuses = await watchStatuses(editor);
  await pressAtOnce(editor, [...times(3, { key: ">" }), ...times(3, { key: "l" }), ...times(2, { key: " " }), right]);
  await eventually(async () => assert((await statuses()).some(({ playing, step }) => !playing && step > 13)));
  assert.equal(await editor.frame.getByRole("combobox", { name: "Speed" }).inputValue(), "8");
  assert.equal(await editor.button("Loop").getAttribute("aria-pressed"), "true");
});

test("a step out of range says what the range is", async () => {
  const editor = bench.editor();
  await editor.goTo(20);
  for (const text of ["1801", "-1", "soon"]) {
    await editor.slider.press("g");
    await bench.page.keyboard.type(`${text}\n`);
    await editor.shows(".transport .notice", /^The steps are 0 to 1800$/);
    await bench.snapshot("out of range");
    await bench.page.keyboard.press("Escape");
    await editor.shows(".transport .notice", /^$/);
  }
  await editor.isAt(20);
});

test("at the highest speed, the scene is at the step of the pause", async () => {
  const editor = bench.editor();
  const statuses = await watchStatuses(editor);
  await editor.frame.getByRole("combobox", { name: "Speed" }).selectOption("16");
  await editor.button("Play").click();
  await eventually(async () => assert((await statuses()).length > 60));
  await editor.button("Pause").click();
  await becomes(async () => (await statuses()).at(-1)?.playing, false);
  const step = (await statuses()).at(-1)?.step ?? -1;
  await editor.isAt(step);
  await editor.sceneIs(new RegExp(`^Scene at step ${step}:`));
});

test("a target that cannot keep up is shown step by step, and stops where it is shown", async () => {
  const editor = await bench.open("heavy.replay.jsonl");
  await editor.sceneIs(/step 0:/);
  await editor.frame.getByRole("combobox", { name: "Speed" }).selectOption("16");
  const statuses = await watchStatuses(editor);
  await editor.button("Play").click();
  await eventually(async () => assert((await editor.step()) >= 5));
  await editor.button("Pause").click();
  await becomes(async () => (await statuses()).at(-1)?.playing, false);
  const step = (await statuses()).at(-1)?.step ?? -1;
  await editor.sceneIs(new RegExp(`^Scene at step ${step}:`));
  // Real time would ask for 80 steps in one move.
  assert((await statuses()).some((status) => status.step > 1 && status.step < 40), JSON.stringify(await statuses()));
});
