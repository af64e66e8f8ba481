// The guilty line in words, the same in the editor, in the source and in Problems.

import type { SessionState } from "./messages";
import type { Frame, Origin, Suspect } from "./protocol";

/** The line that the user last asked for, unless what it was found in has changed since. */
export function currentOrigin({ blame }: SessionState): Origin | undefined {
  return blame?.outdated ? undefined : (blame?.report?.origin ?? undefined);
}

/** Every place that an origin names: itself, its stack and the other suspects. */
export function placesOf(origin: Origin): Frame[] {
  return [origin, ...origin.stack, ...origin.others];
}

export function judgementOf({ confirmed }: Origin): string {
  return confirmed ? "Confirmed" : "Suspected, not confirmed";
}

/** It is empty if the sides have the same there, as when a line only ran in another order. */
export function valuesOf({ a, b }: Suspect): string {
  return a === b ? "" : `A: ${a}, B: ${b}`;
}

/** Whether the user's own debugger can be attached to the target. */
export function canDebug({ trusted, status }: SessionState): boolean {
  return trusted && status?.target !== undefined && !status.target.builtIn && !status.stale;
}

/** No step leads to a line that ran while the game was loading. */
export function canDebugOrigin(state: SessionState): boolean {
  const origin = currentOrigin(state);
  return origin !== undefined && canDebug(state) && origin.step !== state.status?.firstStep;
}
