import type { Report } from "./messages";
import type { Cause } from "./protocol";
import { plural } from "./wording";

export const causeTitles: Record<Cause, string> = {
  nondeterministic: "Fresh runs differ",
  "unstable-checksum": "The checksum differs while the state does not",
  "leftover-state": "State survives a reset",
  "incomplete-snapshot": "A restore does not give the same run",
  "stale-keyframes": "The recording's keyframes are old",
  "wall-clock": "The run depends on the clock",
  "observer-effect": "Looking at the run changes it",
  "checksum-blind-spot": "The checksum misses a field",
  "input-shift": "Inputs land on other steps",
  "build-differs": "This build differs from the one recorded",
  "unrecorded-change": "The live game did something that was not recorded",
  unexplained: "The run differs from the recording, and no experiment says why",
  "out-of-time": "The experiments did not reach the divergence",
};

/** The verdict beside a report may be newer, or against another file, which the doctor does not examine. */
export function reportHeadline({ findings, experiments, noTimeFor }: Report, diverged: boolean): string {
  if (findings.length > 0) return plural(findings.length, "finding");
  if (diverged) return "This report does not explain the divergence";
  if (noTimeFor?.length) return `No fault found, with no time for ${plural(noTimeFor.length, "experiment")}`;
  return experiments.some(({ result }) => result === "passed") ? "No fault found" : "No experiment could run";
}

export function describeCoverage({ experiments, firstStep, covered, lastStep }: Report): string {
  const counts = ["failed", "passed", "skipped"].flatMap((result) => {
    const count = experiments.filter((each) => each.result === result).length;
    return count > 0 ? [`${count} ${result}`] : [];
  });
  const steps =
    covered < lastStep
      ? `Covered only steps ${firstStep} to ${covered} of ${lastStep}`
      : `Covered steps ${firstStep} to ${lastStep}`;
  return `${steps}. Experiments: ${counts.join(", ")}.`;
}
