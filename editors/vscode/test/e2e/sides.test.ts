import assert from "node:assert/strict";
import { test } from "node:test";
import type { Editor } from "../support/editor";
import { ballTarget } from "../support/project";
import { Workbench } from "../support/workbench";

/** A recording with no target, and states at even steps. A shot at step 3 of any power but 5 costs it gold. */
function match(power: number, lastStep: number): string {
  const lines: object[] = [{ replay: 1, target: { name: "match" }, seed: power }];
  for (let step = 0; step <= lastStep; step++) {
    const gold = step > 3 ? 1000 + power : 1000;
    const state = step % 2 === 0 ? { gold, lives: 3, ...(gold > 1005 && { debt: 1 }) } : undefined;
    lines.push({ step, checksum: (gold * 256 + step).toString(16), state });
    if (step === 1) lines.push({ step, input: { move: "left" } });
    if (step === 3) lines.push({ step, input: { fire: power, aim: "up" } });
  }
  return [...lines, { step: lastStep, end: true }].map((line) => `${JSON.stringify(line)}\n`).join("");
}

const bench = new Workbench((project) => {
  project.addBall();
  project.write("sound.mjs", project.read("ball.mjs"));
  project.setBounce("0.5");
  project.configure(ballTarget);
  project.write("one.replay.jsonl", match(5, 10));
  project.write("same.replay.jsonl", match(5, 10));
  project.write("two.replay.jsonl", match(7, 6));
  const logged = Array.from({ length: 11 }, (_, step) => `tick=${step} hash=${(256_000 + step).toString(16)}\n`);
  project.write("peer.log", logged.join(""));
});

const side = (letter: string) => bench.editor().frame.getByRole("checkbox", { name: new RegExp(`^${letter} `) });

async function compare(names: string[], command = "Compare Selected Recordings"): Promise<Editor> {
  await bench.closeAll();
  await bench.explorerMenu(names, command);
  await bench.editor().isAt(4);
  return bench.editor();
}

test("State shows a recording and its target, together or alone", async () => {
  const editor = await bench.open("ball.replay.jsonl");
  await editor.says("Diverged at step 45", "bad");
  await editor.goTo(45);
  await (await editor.tab("State")).getByRole("textbox").fill("ball");
  await editor.shows(".state .sides", /^Aball\.replay\.jsonl, as recorded.*Bball\.replay\.jsonl on /);
  await editor.shows(".state .row .entry", /^ball\.y0\nball\.vyA0\.263671875B0\.17578125$/);
  await editor.shows(".state mark", /^263671875\n17578125$/);
  await side("A").click();
  await editor.shows(".state .row .entry", /^ball\.y0\nball\.vy0\.17578125$/);
  await editor.shows(".state mark.b", /^17578125$/);
  assert.deepEqual([await side("A").isChecked(), await side("B").isChecked()], [false, true]);
  await side("B").click();
  await editor.shows(".state .row .entry", /^ball\.y0\nball\.vy0\.263671875$/);
  await side("B").click();
  await editor.shows(".state mark", /^263671875\n17578125$/);
});

test("a row of Diff highlights its entity, by mouse and by keyboard", async () => {
  const editor = bench.editor();
  const pane = await editor.tab("Diff");
  await editor.sceneIs(/step 45: 2 shapes$/);
  const plain = await editor.picture();
  await pane.getByRole("listbox").press("ArrowDown");
  await editor.sceneIs(/shapes, ball selected$/);
  assert.notEqual(await editor.picture(), plain);
  await editor.tab("Info");
  await editor.sceneIs(/2 shapes$/);
  await editor.goTo(60);
  await (await editor.tab("Diff")).getByRole("option", { name: /^ball\s*\.y/ }).click();
  await editor.sceneIs(/step 60: .*ball selected$/);
});

test("a side has one colour in the panes and in the plots", async () => {
  const editor = bench.editor();
  await editor.plotIs(/ball\.y/);
  const colours = (selector: string, property: "color" | "stroke" | "fill") =>
    editor.find(selector).evaluateAll((all, name) => {
      return [...new Set(all.map((element) => getComputedStyle(element)[name]))];
    }, property);
  const [a, b] = [await colours(".side.a, mark.a", "color"), await colours(".side.b, mark.b", "color")];
  assert.deepEqual([a.length, b.length], [1, 1]);
  assert.deepEqual(await colours('.picture path[stroke-width="3.5"]', "stroke"), a);
  assert.deepEqual(await colours('.picture path[stroke-dasharray="5,4"]', "stroke"), b);
  await editor.tab("Timeline");
  await editor.plotIs(/checksums/);
  assert.deepEqual([await colours('text:text-is("A")', "fill"), await colours('text:text-is("B")', "fill")], [a, b]);
});

test("with a second build, the target is side A", async () => {
  const editor = bench.editor();
  await editor.button("Compare with a Second Build").click();
  await bench.answer("Compare with a Second Build", `'${process.execPath}' sound.mjs`);
  await editor.shows(".differences .sides", /B.*sound\.mjs/);
  await editor.goTo(45);
  await editor.tab("State");
  await editor.shows(".state .row .entry", /^ball\.y0\nball\.vyA0\.17578125B0\.263671875$/);
});

test("of three files, the two that the verdict names are shown", async () => {
  const editor = await compare(["one.replay.jsonl", "same.replay.jsonl", "two.replay.jsonl"]);
  await editor.tab("State");
  await editor.shows(".state .sides", /^Aone\.replay.*Btwo\.replay/);
  await editor.shows(".state .row .entry", /^goldA1005B1007\nlives3\ndebtAmissingB1$/);
  await editor.tab("Inputs");
  await editor.shows(".inputs .entry", /^{"move":"left"}\nA{"fire":5,"aim":"up"}B{"fire":7,"aim":"up"}\nno input at/);
  await editor.shows(".inputs mark", /^5\n7$/);
  await editor.tab("Info");
  await editor.shows(".facts", /Checksum≠A0+3ed04B0+3ef04same\.replay\.jsonl0+3ed04/);
  await editor.shows(".facts", /Steps≠A0 to 10B0 to 6.*Seed≠A5B7.*Inputs2/);
});

test("a side that has no state or no such step says so", async () => {
  const editor = bench.editor();
  await editor.goTo(8);
  await editor.shows(".facts", /ChecksumA0+3ed08Bnone/);
  await editor.tab("Inputs");
  await editor.shows(".inputs .note", /^B has no step 8\.$/);
  await editor.tab("State");
  await editor.shows(".state .note", /^B has no state of step 8, so this is A alone\.$/);
  await editor.shows(".state .row", /^gold1005\nlives3$/);
  await side("A").click();
  await editor.shows(".state .note", /^B has no state of step 8\.$/);
  assert.equal(await editor.find(".state .row").count(), 0);
  await editor.goTo(5);
  await editor.shows(".state .note", /^Neither side has a state of step 5\.$/);
});

test("a log is a side with only checksums", async () => {
  const editor = await compare(["peer.log", "one.replay.jsonl"], "Compare Selected Logs or Dumps");
  await editor.tab("Files");
  await editor.shows(".at-step", /Aone\.replay\.jsonl0+3ed04Bpeer\.log0+3e804/);
  await editor.shows(".recognised h2", /^Bpeer\.log$/);
  await editor.tab("State");
  await editor.shows(".state .note", /^B has no state of step 4, so this is A alone\.$/);
  await editor.tab("Inputs");
  await editor.shows(".inputs .note", /^B has no inputs\.$/);
  await editor.shows(".inputs .entry", /^A{"move":"left"}\n/);
});
