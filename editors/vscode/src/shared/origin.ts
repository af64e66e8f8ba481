// The guilty line in words, the same in the editor, in the source and in Problems.

import type { SessionState } from "./messages";
import type { Frame, Origin } from "./protocol";

/** The line that the user last asked for, unless what it was found in has changed since. */
export function currentOrigin({ blame }: SessionState): Origin | undefined {
  return blame?.outdated ? undefined : (blame?.report?.origin ?? undefined);
}

/** Every place that an origin names: itself, its stack and the other suspects. */
export function placesOf(origin: Origin): Frame[] {
  return [origin, ...origin.stack, ...origin.others];
}
