import type { Stepped } from "../../shared/protocol";

interface Outcome {
  /** False if the straight run gave something else, so that the user saw another step than the one that was judged. */
  faithful: boolean;
  message: string;
}

/** Says what the debugged step gave. */
export function describeOutcome({ step, checksum, straight, recorded }: Stepped): Outcome {
  const gave = `Step ${step} gave the checksum ${checksum}`;
  if (straight === null) {
    return { faithful: false, message: `${gave}, but without the debugger the target fails at this step.` };
  }
  if (straight !== checksum) {
    const why = "A value was edited, or the step depends on the clock or on chance.";
    return { faithful: false, message: `${gave}, but ${straight} without the debugger. ${why}` };
  }
  if (recorded === checksum) return { faithful: true, message: `${gave}, as recorded.` };
  const other = recorded === null ? "" : ` The recording has ${recorded}.`;
  return { faithful: true, message: `${gave}, as it does without the debugger.${other}` };
}
