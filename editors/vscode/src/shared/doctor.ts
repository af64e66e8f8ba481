import type { EditorProblem } from "./failure";
import type { Cause, Requests } from "./protocol";
import { plural } from "./wording";

export type Report = Requests["replay/doctor"]["result"];

export interface DoctorState {
  running: boolean;
  progress?: string;
  cancelled?: boolean;
  problem?: EditorProblem;
  report?: Report;
  /** The recording or the target has changed since the report was made. */
  outdated?: boolean;
}

export const causeTitles: Record<Cause, string> = {
  nondeterministic: "Fresh runs differ",
  "leftover-state": "State survives a reset",
  "incomplete-snapshot": "A snapshot is incomplete",
  "wall-clock": "The run depends on the clock",
  "observer-effect": "Looking at the run changes it",
  "checksum-blind-spot": "The checksum misses a field",
  "input-shift": "Inputs land on other steps",
  "build-differs": "This build differs from the one recorded",
};

export function reportHeadline({ findings, experiments }: Report): string {
  if (findings.length > 0) return plural(findings.length, "finding");
  return experiments.some(({ result }) => result === "passed") ? "No fault found" : "No experiment could run";
}

export function describeCoverage({ experiments, firstStep, covered, lastStep }: Report): string {
  const counts = ["failed", "passed", "skipped"].map((result) => [experiments.filter((each) => each.result === result).length, result] as const);
  const steps = covered < lastStep ? `Covered only steps ${firstStep} to ${covered} of ${lastStep}` : `Covered steps ${firstStep} to ${lastStep}`;
  return `${steps}. Experiments: ${counts.filter(([count]) => count > 0).map((count) => count.join(" ")).join(", ")}.`;
}
