// What the user can do to the playhead, from any part of the editor.

import { clamp } from "../../shared/clamp";
import { Failure } from "../../shared/failure";
import type { Status } from "../../shared/protocol";
import { call, session } from "../host";
import { Mover } from "./mover";
import { Setting } from "./setting";

export const speeds = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];

export const settings = {
  playing: new Setting(
    () => session.status?.playing ?? false,
    (playing) => call(playing ? "replay/play" : "replay/pause", {}),
  ),
  speed: new Setting(() => session.status?.speed ?? 1, (speed) => call("replay/speed", { speed })),
  loop: new Setting(() => session.status?.loop ?? false, (loop) => call("replay/loop", { loop })),
  follow: new Setting(() => session.status?.follow ?? false, (follow) => call("replay/follow", { follow })),
};

export const mover = new Mover(async ({ method, params }, options) => {
  if (settings.playing.value) await settings.playing.set(false);
  // Otherwise the next reload would undo the move.
  if (settings.follow.value) await settings.follow.set(false);
  try {
    return await call(method, params, options);
  } catch (error) {
    // Such a target has no checked state from there on, but the step is still worth seeing.
    const { status } = session;
    if (status && Failure.from(error).problem.kind === "nondeterministic") {
      const step = "step" in params ? params.step : within(status, status.step + params.count);
      await call("replay/seek", { step, approximate: true }, options);
    }
    throw error;
  }
});

function within({ firstStep, lastStep }: Status, step: number): number {
  return clamp(step, firstStep, lastStep);
}

let scrubbing = false;

/** How long the panes that are read, and not watched, rest between fetches. */
export function readingRestMs(): number {
  return scrubbing || session.status?.playing ? 200 : 0;
}

function withStatus<A extends unknown[]>(work: (status: Status, ...args: A) => void): (...args: A) => void {
  return (...args) => {
    if (session.status) work(session.status, ...args);
  };
}

export function showError(message: string | undefined): void {
  mover.error = message;
  mover.changed.fire();
}

function change<T>(setting: Setting<T>, value: T): void {
  if (!session.status) return;
  setting.set(value).then(
    () => mover.changed.fire(),
    (error: unknown) => {
      const failure = Failure.from(error);
      showError(failure.routine ? mover.error : failure.message);
    },
  );
  mover.changed.fire();
}

export const seek = withStatus((status, step: number) => {
  scrubbing = false;
  mover.seek(within(status, step));
});

/** Follows a drag, which must end with a seek. */
export const scrub = withStatus((status, step: number) => {
  scrubbing = true;
  mover.seek(within(status, step), true);
});

export const stepBy = withStatus((_, count: number) => mover.advance("replay/step", count));
export const frameBy = withStatus((_, count: number) => mover.advance("replay/frame", count));
export const playPause = () => change(settings.playing, !settings.playing.value);
export const toggleLoop = () => change(settings.loop, !settings.loop.value);
export const toggleFollow = () => change(settings.follow, !settings.follow.value);
export const setSpeed = (speed: number) => change(settings.speed, speed);

export function changeSpeed(by: number): void {
  const { value } = settings.speed;
  setSpeed(speeds[speeds.indexOf(value) + by] ?? value);
}

export function goToDivergence(): void {
  const step = session.state.check.verdict?.step;
  if (typeof step === "number") seek(step);
}

/**
 * An editor that comes back lands on its step roughly, so as to show something at once.
 * This then has it checked, and drops an error of the run before.
 */
export function checkRestoredSteps(): void {
  let checkedEpoch: number | undefined;
  session.changed.on(() => {
    const { epoch, status } = session.state;
    if (epoch === checkedEpoch) return;
    checkedEpoch = epoch;
    mover.error = undefined;
    if (status?.approximate && !scrubbing && !mover.busy) seek(status.step);
    else mover.changed.fire();
  });
}
