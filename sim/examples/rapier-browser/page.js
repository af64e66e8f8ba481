// All that is not the simulation: keys, the clock, the canvas and the download.

import { ActionRecorder, Recorder, Scheduler } from "replayd";
import { Game } from "./game.js";

const game = new Game();
// A replay starts from reset, because a run from one of Rapier's snapshots can drift.
const recorder = new Recorder(game, {
  seed: Date.now(),
  noInitialSnapshot: true,
  metadata: { browser: navigator.userAgent },
});
const scheduler = new Scheduler();
const controls = new ActionRecorder({ buttons: ["jump"], axes: ["move"] });

const keys = new Set();
addEventListener("keydown", (event) => keys.add(event.key));
addEventListener("keyup", (event) => keys.delete(event.key));
addEventListener("blur", () => keys.clear());

/** @param {string} action */
const live = (action) =>
  action === "jump" ? keys.has("ArrowUp") : Number(keys.has("ArrowRight")) - Number(keys.has("ArrowLeft"));

function step() {
  for (const payload of controls.poll(live)) recorder.applyInput(payload);
  recorder.step();
}

document.querySelector("button")?.addEventListener("click", () => {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(recorder.blob()),
    download: "crates.replay.jsonl",
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
});

const pen = /** @type {CanvasRenderingContext2D} */ (document.querySelector("canvas")?.getContext("2d"));
const counter = /** @type {HTMLElement} */ (document.querySelector("#step"));

function paint() {
  pen.reset();
  for (const { kind, x = 0, y = 0, angle = 0, radius = 0, width = 0, height = 0, color = "" } of game.draw()) {
    pen.setTransform(48, 0, 0, -48, pen.canvas.width / 2, pen.canvas.height - 24);
    pen.translate(x, y);
    pen.rotate(angle);
    pen.beginPath();
    if (kind === "circle") pen.arc(0, 0, radius, 0, 2 * Math.PI);
    else pen.rect(-width / 2, -height / 2, width, height);
    pen.fillStyle = color;
    pen.fill();
  }
  counter.textContent = String(recorder.currentStep);
}

for (let before; ; ) {
  const now = await new Promise(requestAnimationFrame);
  recorder.frame(scheduler.advance((now - (before ?? now)) / 1000, step).droppedTime);
  before = now;
  paint();
}
