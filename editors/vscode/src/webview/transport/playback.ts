// What the user can do to the playhead, from any part of the editor.

import { Failure } from "../../shared/failure";
import type { Status } from "../../shared/protocol";
import { clamp } from "../dom";
import { call, session } from "../host";
import { Mover } from "./mover";

export const speeds = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];

export const mover = new Mover(async ({ method, params }, options) => {
  if (session.status?.playing) await call("replay/pause", {});
  // Otherwise the next reload would undo the move.
  if (session.status?.follow) await call("replay/follow", { follow: false });
  try {
    return await call(method, params, options);
  } catch (error) {
    // Such a target has no checked state from there on, but the step is still worth seeing.
    const { status } = session;
    if (status && Failure.from(error).problem.kind === "nondeterministic") {
      const step = "step" in params ? params.step : clamp(status.step + params.count, status.firstStep, status.lastStep);
      await call("replay/seek", { step, approximate: true }, options);
    }
    throw error;
  }
});

let scrubbing = false;

/** How long the panes that are read, and not watched, rest between fetches. */
export function readingRestMs(): number {
  return scrubbing || session.status?.playing ? 200 : 0;
}

function withStatus<A extends unknown[]>(work: (status: Status, ...args: A) => Promise<unknown> | void): (...args: A) => void {
  return (...args) => {
    if (!session.status) return;
    work(session.status, ...args)?.catch((error: unknown) => {
      const failure = Failure.from(error);
      if (!failure.routine) mover.error = failure.message;
      mover.changed.fire();
    });
  };
}

export const seek = withStatus((status, step: number) => {
  scrubbing = false;
  mover.seek(clamp(step, status.firstStep, status.lastStep));
});

/** Follows a drag, which must end with a seek. */
export const scrub = withStatus((status, step: number) => {
  scrubbing = true;
  mover.seek(clamp(step, status.firstStep, status.lastStep), true);
});

export const stepBy = withStatus((status, count: number) => mover.advance("replay/step", count, status));
export const frameBy = withStatus((status, count: number) => mover.advance("replay/frame", count, status));
export const playPause = withStatus(({ playing }) => call(playing ? "replay/pause" : "replay/play", {}));
export const toggleLoop = withStatus(({ loop }) => call("replay/loop", { loop: !loop }));
export const toggleFollow = withStatus(({ follow }) => call("replay/follow", { follow: !follow }));
export const setSpeed = withStatus((_, speed: number) => call("replay/speed", { speed }));
export const changeSpeed = withStatus(({ speed }, by: number) => setSpeed(speeds[speeds.indexOf(speed) + by] ?? speed));

export function goToDivergence(): void {
  const step = session.state.check.verdict?.step;
  if (typeof step === "number") seek(step);
}

/** An editor that comes back lands on its step roughly, so as to show something at once. This then has it checked, and drops an error of the run before. */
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
