// The daemon's verdicts and problems in words, the same in the editor, the status bar and Problems.

import type { EditorProblem } from "./failure";
import type { CheckState, SessionState } from "./messages";
import type { Verdict } from "./protocol";

type Tone = "good" | "bad" | "warning" | "neutral";

export interface Summary {
  tone: Tone;
  /** A codicon's name. */
  icon: string;
  headline: string;
  detail: string;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function fieldsDiffer(count: number): string {
  return `${plural(count, "field")} ${count === 1 ? "differs" : "differ"}`;
}

/** A field and both of its values, on three lines. */
export function fieldText(path: string, a: string | null, b: string | null): string {
  return `${path || "state"}\n  A: ${a ?? "missing"}\n  B: ${b ?? "missing"}`;
}

export function shorten(text: string, mostCharacters: number): string {
  return text.length > mostCharacters ? `${text.slice(0, mostCharacters)}…` : text;
}

export function sentence(text: string): string {
  // A message may begin with a file's name, whose case matters.
  return /^[a-z]+ /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

/** The headline where there is no verdict. */
export const notChecked = "Could not be checked";

export function verdictDetail(verdict: Verdict): string {
  const odd = (verdict.oddOnesOut ?? []).map((index) => verdict.sides[index]?.name);
  const blame =
    odd.length === 0 ? "" : `${odd.join(" and ")} ${odd.length === 1 ? "is the odd one" : "are the odd ones"} out`;
  const shifted = verdict.sides.flatMap(({ name, shift }) => (shift ? [`${name} is shifted by ${shift}`] : []));
  const finding = verdict.outcome === "same" ? whatWasCompared(verdict) : whatDiffers(verdict);
  return [blame, finding, ...shifted].filter(Boolean).join(". ");
}

function whatWasCompared({ unfinished, compared: { from, to, count } }: Verdict): string {
  if (unfinished) return `Compared from step ${from} to ${to}, but the recording has no end`;
  if (count === 0) return "";
  return count === 1 ? `Compared at step ${to}` : `Compared from step ${from} to ${to}`;
}

function whatDiffers({ outcome, fields, fieldCount, fieldsStep, step, parts }: Verdict): string {
  if (outcome === "unknown") return "";
  const first = fields[0];
  if (!first) return parts.length > 0 ? `In ${parts.join(", ")}` : "";
  const more = fieldCount > 1 ? ` and ${plural(fieldCount - 1, "more field")}` : "";
  return `${first.path || "The state"}${more}${fieldsStep === step ? "" : `, as seen at step ${fieldsStep}`}`;
}

export function describeChange({ change, previousStep }: CheckState): string {
  if (change === "gone")
    return previousStep === undefined ? "The divergence is gone" : `The divergence at step ${previousStep} is gone`;
  if (change === "moved") return `Moved from step ${previousStep}`;
  return change === "appeared" ? "New since the last change" : "";
}

export function summarise({ status, failure, check, comparedWith }: SessionState): Summary {
  if (failure) return { tone: "bad", icon: "error", headline: "Cannot open", detail: "" };
  if (!status) return busy("Opening…", check.progress);
  if (status.reloading && check.running) return busy("Reloading…", check.progress);
  // Files that are compared as recorded need no target.
  const obstacle = status.fileProblem ?? (comparedWith === undefined ? status.stale : undefined);
  const verdict = obstacle ? undefined : check.verdict;
  if (!verdict) {
    if (check.running) return busy("Checking…", check.progress);
    if (obstacle ?? check.problem) return { tone: "warning", icon: "warning", headline: notChecked, detail: "" };
    return {
      tone: "neutral",
      icon: "circle-large-outline",
      headline: check.cancelled ? "Check cancelled" : "Not checked",
      detail: "",
    };
  }
  const { headline } = verdict;
  const detail = verdictDetail(verdict);
  // An answer about files that have since changed must not look like a pass or a failure.
  if (check.running) return busy(headline, check.progress ?? "Checking again…");
  if (verdict.outcome === "same" && !verdict.unfinished) return { tone: "good", icon: "pass-filled", headline, detail };
  if (verdict.outcome === "same") return { tone: "neutral", icon: "ellipsis", headline, detail };
  if (verdict.outcome === "diverged") return { tone: "bad", icon: "error", headline, detail };
  return { tone: "warning", icon: "question", headline, detail };
}

function busy(headline: string, detail = ""): Summary {
  return { tone: "neutral", icon: "loading", headline, detail: sentence(detail) };
}

/** A problem's message, or the editor's own words for one that its buttons settle. */
export function explain({ kind, message, path }: EditorProblem, trusted: boolean): string {
  switch (kind) {
    case "noTarget":
      return "A target is your game, started by replayd. With one, you can verify the recording and see every step.";
    case "untrusted":
      return trusted
        ? `${path} names a target, but it is outside this workspace. Its commands run only once you allow them.`
        : "You can still look at recordings and compare them. Trust the workspace to play them on your game.";
    case "log":
      return "It has no inputs to run, and reports no desync. Compare it with another peer's file.";
    default:
      return sentence(message);
  }
}
