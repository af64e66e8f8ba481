import { canDebug } from "../../shared/origin";
import { sentence } from "../../shared/wording";
import { fillIfChanged, h, icon, iconButton, setAttributes, setText, textButton, type Child } from "../dom";
import { onKeys } from "../events";
import { act, session } from "../host";
import { clockTime } from "../text";
import * as playback from "./playback";
import { scrubber } from "./scrubber";

const { mover, settings } = playback;

export function transport(): { element: HTMLElement; editStep: () => void } {
  const play = iconButton("play", "Play", playback.playPause);
  const loop = iconButton("sync", "Loop", playback.toggleLoop, "L");
  const follow = iconButton("broadcast", "Follow the End", playback.toggleFollow, "T");
  const debug = iconButton("debug-alt", "Debug This Step in My Code", () => act("debugStep"));
  const speeds = playback.speeds.map((value) => h("option", { value }, `${value}×`));
  const speed = h("select", { "aria-label": "Speed", title: "Speed (< and >)" }, ...speeds);
  const step = stepBox();
  const total = h("span.total");
  const time = h("span.time");
  const progress = h("span.ellipsis");
  const notice = h("span.notice", { role: "status" });
  speed.addEventListener("change", () => playback.setSpeed(Number(speed.value)));

  function render(): void {
    const { status, info } = session.state;
    if (!status) return;
    const playing = settings.playing.value;
    const verb = playing ? "Pause" : "Play";
    setAttributes(play, { "aria-label": verb, title: `${verb} (Space)` });
    play.firstElementChild?.setAttribute("class", `codicon codicon-${playing ? "debug-pause" : "play"}`);
    debug.hidden = !canDebug(session.state);
    debug.disabled = status.step === status.firstStep;
    loop.ariaPressed = String(settings.loop.value);
    follow.ariaPressed = String(settings.follow.value);
    if (speed.value !== String(settings.speed.value)) speed.value = String(settings.speed.value);
    if (document.activeElement !== step) step.value = String(status.step);
    step.style.width = `${Math.max(String(status.lastStep).length, 3) + 2}ch`;
    setText(total, `of ${status.lastStep}`);
    setText(time, info?.log ? "" : clockTime(status.step * (info?.fixedDeltaTime ?? 0)));
    setText(progress, sentence(mover.progress ?? ""));
    const model = [!mover.progress, mover.error, status.approximate];
    fillIfChanged(notice, model, () => noticeContent(status.approximate, progress));
  }
  session.moved.on(render);
  mover.changed.on(render);

  const buttons = h(
    "div.group",
    {},
    iconButton("debug-reverse-continue", "Previous Frame", () => playback.frameBy(-1), "Shift+Left"),
    iconButton("chevron-left", "Step Back", () => playback.stepBy(-1), "Left"),
    play,
    iconButton("chevron-right", "Step Forward", () => playback.stepBy(1), "Right"),
    iconButton("debug-continue", "Next Frame", () => playback.frameBy(1), "Shift+Right"),
  );
  const position = h("label.group.position", {}, step, total);
  const modes = h("div.group.modes", {}, speed, loop, follow, debug);
  const controls = h("div.controls", {}, buttons, position, time, notice, modes);
  const element = h("section.transport", { "aria-label": "Transport" }, scrubber(), controls);
  return { element, editStep: () => step.focus() };
}

function stepBox(): HTMLInputElement {
  const box = h("input", { type: "text", inputmode: "numeric", "aria-label": "Go to step", title: "Go to Step (G)" });
  const leave = () => document.querySelector<HTMLElement>(".scrubber")?.focus();
  const submit = () => {
    const { firstStep = 0, lastStep = 0 } = session.status ?? {};
    const digits = box.value.replace(/[\s,_]/g, "");
    const step = /^\d+$/.test(digits) ? Number(digits) : NaN;
    if (step >= firstStep && step <= lastStep) {
      leave();
      playback.seek(step);
    } else {
      box.ariaInvalid = "true";
      box.select();
      playback.showError(`The steps are ${firstStep} to ${lastStep}`);
    }
  };
  box.addEventListener("focus", () => box.select());
  box.addEventListener("blur", () => {
    if (box.ariaInvalid) playback.showError(undefined);
    box.ariaInvalid = null;
    box.value = String(session.status?.step ?? "");
  });
  onKeys(box, (key) => ({ Enter: submit, Escape: leave })[key]);
  return box;
}

function noticeContent(approximate: boolean, progress: HTMLElement): Child[] {
  if (mover.error) return [icon("error"), h("span.ellipsis", { title: mover.error }, sentence(mover.error))];
  const title = "This state comes from a keyframe, and has not been checked against the straight run yet.";
  return [
    approximate && h("span.badge.unchecked", { title }, "Not checked yet"),
    mover.progress && progress,
    mover.progress && textButton("Cancel", () => mover.cancel(), "link"),
  ];
}
