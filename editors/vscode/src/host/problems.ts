import * as vscode from "vscode";
import { isHarmless, type EditorProblem } from "../shared/failure";
import { visible } from "../shared/plain";
import type { Verdict } from "../shared/protocol";
import { explain, verdictDetail } from "../shared/wording";

type Finding = [file: vscode.Uri, diagnostic: vscode.Diagnostic];

/** Keeps the Problems view in step with the recordings that are open or were verified. */
export class Problems {
  private readonly collection = vscode.languages.createDiagnosticCollection("replayd");
  /** By recording. A finding may be in another file, such as a replayd.json. */
  private readonly findings = new Map<string, Finding[]>();

  report(recording: vscode.Uri, problems: (EditorProblem | undefined)[], verdict: Verdict | undefined): void {
    this.findings.set(recording.toString(), [...faults(recording, problems), ...divergence(recording, verdict)]);
    this.publish();
  }

  clear(recording: vscode.Uri): void {
    this.findings.delete(recording.toString());
    this.publish();
  }

  dispose(): void {
    this.collection.dispose();
  }

  private publish(): void {
    // Many recordings share one broken replayd.json.
    const distinct = new Map(
      [...this.findings.values()].flat().map((found) => [`${found[0].toString()} ${found[1].message}`, found]),
    );
    this.collection.clear();
    this.collection.set([...distinct.values()].map(([file, diagnostic]) => [file, [diagnostic]]));
  }
}

/** Where in its file a problem is, or else the file's start. */
export function positionOf(problem?: EditorProblem): vscode.Position {
  return new vscode.Position((problem?.line ?? 1) - 1, (problem?.column ?? 1) - 1);
}

function faults(recording: vscode.Uri, problems: (EditorProblem | undefined)[]): Finding[] {
  return problems.flatMap((problem): Finding[] => {
    if (!problem || isHarmless(problem) || problem.kind === "daemon") return [];
    const file = problem.path ? vscode.Uri.file(problem.path) : recording;
    return [[file, diagnostic(explain(problem, vscode.workspace.isTrusted), positionOf(problem))]];
  });
}

function divergence(recording: vscode.Uri, verdict: Verdict | undefined): Finding[] {
  if (verdict?.outcome !== "diverged") return [];
  const sides = verdict.pair.map((index) => verdict.sides[index]?.label).join(" against ");
  const found = diagnostic(
    [verdict.headline, verdictDetail(verdict), sides].filter(Boolean).join(". "),
    new vscode.Position(0, 0),
  );
  // As text, since a Uri object would not be translated between a remote window and this host.
  const query = encodeURIComponent(JSON.stringify([recording.toString()]));
  found.code = { value: "show", target: vscode.Uri.from({ scheme: "command", path: "replayd.bisect", query }) };
  return [[recording, found]];
}

function diagnostic(message: string, position: vscode.Position): vscode.Diagnostic {
  const result = new vscode.Diagnostic(
    new vscode.Range(position, position),
    visible(message),
    vscode.DiagnosticSeverity.Error,
  );
  result.source = "replayd";
  return result;
}
