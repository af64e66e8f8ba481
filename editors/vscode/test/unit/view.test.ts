import assert from "node:assert/strict";
import { test } from "node:test";
import type { SessionState } from "../../src/shared/messages";
import type { Layout, Row, Status, Verdict } from "../../src/shared/protocol";
import { summarise } from "../../src/shared/wording";
import { closed, flatten, rangesFor } from "../../src/webview/inspector/outline";
import { stepAtX, xOfStep, zoomSpan } from "../../src/webview/plot/axis";
import { bounds, enclosingPaths, entityAt, fit, shapesOfField, toScreen, toWorld, zoomAt } from "../../src/webview/scene/geometry";
import { clockTime, describeDifference, splitAtDifference } from "../../src/webview/text";

test("only a current verdict is green", () => {
  const verdict = { outcome: "same", compared: { from: 0, to: 9, count: 10 }, sides: [] as Verdict["sides"] } as Verdict;
  const tone = (status: Partial<Status>, running: boolean) => summarise({ status, check: { verdict, running } } as SessionState).tone;
  const problem = { kind: "build", code: "build", text: "", message: "" } as const;
  assert.deepEqual([tone({}, false), tone({}, true), tone({ stale: problem }, false), tone({ fileProblem: problem }, false)], ["good", "neutral", "warning", "warning"]);
});

test("values are compared as text", () => {
  assert.deepEqual(splitAtDifference("18446744073709551615", "18446744073709551614"), ["1844674407370955161", "5", ""]);
  assert.deepEqual(splitAtDifference('"😀"', '"😁"'), ['"', "😀", '"']);
  assert.deepEqual(splitAtDifference("1.25", "2.25"), ["", "1.25", ""]);
  assert.deepEqual(splitAtDifference('{"x":15,"y":2}', '{"x":25,"y":2}'), ['{"x":', "15", ',"y":2}']);
  assert.deepEqual(splitAtDifference("[1,1]", "[1,1,1]"), ["[1,1", "", "]"]);
  const field = { path: "x", kind: "changed", a: "1", b: "2" } as const;
  assert.deepEqual([{ ulps: 1 }, { ulps: 2 ** 30, ulps32: 2 }, { ulps: 2 ** 62 }].map((distance) => describeDifference({ ...field, ...distance })), ["1 ULP", "2 float32 ULPs", ""]);
});

test("time rounds without showing 60 seconds", () => {
  assert.deepEqual([0, 10.016, 59.999, 3600].map(clockTime), ["0:00.00", "0:10.02", "1:00.00", "1:00:00.00"]);
});

test("every step of a plot is found again from its place", () => {
  const layout = { left: 83.5, right: 948, from: 600, to: 2400 } as Layout;
  for (let step = layout.from; step <= layout.to; step++) assert.equal(stepAtX(layout, xOfStep(layout, step)), step);
  assert.deepEqual([stepAtX(layout, 0), stepAtX(layout, 948)], [600, 2400]);
});

test("a zoom stays inside the recording", () => {
  const whole = { from: 0, to: 100 };
  assert.deepEqual(zoomSpan(whole, whole, 99, 0.25), { from: 75, to: 100 });
  assert.equal(zoomSpan({ from: 75, to: 100 }, whole, 99, 4), undefined);
});

test("the camera fits a drawing with y up, and zooms about the pointer", () => {
  const size = { width: 400, height: 200 };
  const box = bounds([{ kind: "circle", x: 10, radius: 1 }, { kind: "line", points: [0, -3, 2, 7] }]);
  assert.deepEqual(box, { left: 0, right: 11, bottom: -3, top: 7 });
  const camera = fit(box, size);
  assert.deepEqual(toScreen(camera, size, 5.5, 7).map(Math.round), [200, 6]);
  const under = (view: typeof camera) => toWorld(view, size, 30, 40).map((value) => value.toFixed(9));
  assert.deepEqual(under(zoomAt(camera, size, 30, 40, 3)), under(camera));
  assert.equal(fit({ left: 1, right: 1, bottom: 1, top: 1 }, size).scale, 1);
});

test("an entity is matched by whole segments, and picked by the smallest shape", () => {
  const paths = enclosingPaths([{ path: "bodies[id=30].v[0]" }, { path: "ballast" }]);
  assert.deepEqual(["bodies[id=30]", "bodies[id=3]", "ball"].map((entity) => paths.has(entity)), [true, false, false]);
  assert.equal(entityAt([{ kind: "rect", width: 9, height: 9, entity: "room" }, { kind: "circle", radius: 1, entity: "ball" }], 0, 0, 0), "ball");
});

test("a field belongs to the innermost entity that holds it", () => {
  const shapes = ["car", "car.wheels[1]", "car.wheels[10]"].map((entity) => ({ kind: "circle" as const, entity }));
  const entities = (path: string) => shapesOfField(shapes, path).map(({ entity }) => entity);
  assert.deepEqual(["car.wheels[1].spin", "car.fuel", "cargo"].map(entities), [["car.wheels[1]"], ["car"], []]);
});

test("the tree asks for and shows only what is open", () => {
  const row = (path: string, children = 0) => ({ path, children }) as Row;
  const opened = new Map([["", 1], ["a", 2], ["a[0]", 1], ["ab", 1]]);
  assert.deepEqual(rangesFor(closed(opened, "a")).map(({ path }) => path), ["", "ab"]);
  const pages = [{ path: "", offset: 0, total: 2, rows: [row("a", 9), row("c", 1)] }, { path: "a", offset: 0, total: 9, rows: [row("a[0]")] }];
  assert.deepEqual(flatten(pages, opened).map((line) => (line.kind === "more" ? line.left : line.row.path)), ["a", "a[0]", 8, "c"]);
});
