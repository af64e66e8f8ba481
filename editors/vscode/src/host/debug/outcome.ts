import type { Stepped } from "../../shared/protocol";

/** What the debugged step gave. If that is not what the straight run gave, the user saw another step than the one that was judged. */
export function describeOutcome({ step, checksum, straight, recorded }: Stepped): { faithful: boolean; message: string } {
  const gave = `Step ${step} gave the checksum ${checksum}`;
  if (straight === null) return { faithful: false, message: `${gave}, but without the debugger the target fails at this step.` };
  if (straight !== checksum) return { faithful: false, message: `${gave}, but ${straight} without the debugger. A value was edited, or the step depends on the clock or on chance.` };
  if (recorded === null) return { faithful: true, message: `${gave}, as it does without the debugger.` };
  return { faithful: true, message: recorded === checksum ? `${gave}, as recorded.` : `${gave}, as it does without the debugger. The recording has ${recorded}.` };
}
