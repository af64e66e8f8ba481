// Both sides at the playhead, fetched once for the scene and the list of differences.

import { Emitter } from "../shared/emitter";
import type { Moment } from "../shared/protocol";
import { call, session } from "./host";
import { Refresher } from "./refresher";

export const sides = {
  moment: undefined as Moment | undefined,
  /** The moment was asked for while playing, so it may be of an earlier step. */
  isFromPlaying: false,
  error: undefined as string | undefined,
  changed: new Emitter(),
};

function set(moment: Moment | undefined, error?: string): void {
  Object.assign(sides, { moment, error });
  sides.changed.fire();
}

export function followSides(): void {
  const diverged = () => session.state.check.verdict?.outcome === "diverged";
  const refresher = new Refresher(
    async (signal) => {
      const { status } = session;
      if (!status || !diverged()) return;
      const params = { step: status.step, draw: status.target?.capabilities.draw };
      const moment = await call("replay/diff", params, { signal });
      if (signal.aborted) return;
      sides.isFromPlaying = status.playing;
      set(moment);
    },
    ({ message }) => set(undefined, message),
  );
  let wasDiverged = false;
  session.changed.on(() => {
    if (wasDiverged === diverged()) return;
    wasDiverged = diverged();
    set(undefined);
    refresher.restart();
  });
  session.outdated.on(() => refresher.request());
}
