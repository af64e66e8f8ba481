import * as vscode from "vscode";
import { plainText } from "../../shared/plain";
import type { VerifiedRecording } from "../../shared/protocol";
import { explain, notChecked, plural, verdictDetail } from "../../shared/wording";
import { withProgress } from "../notify";
import { verifyAndWatch } from "../outdating";
import type { Services } from "../services";

/** Checks files and folders against their targets without opening editors, and puts what is wrong in Problems. */
export async function verify(services: Services, uris: vscode.Uri[]): Promise<void> {
  const { editors, problems } = services;
  const results: VerifiedRecording[] = [];
  // An open editor keeps its own findings current.
  const onResult = (uri: vscode.Uri, result: VerifiedRecording) => {
    results.push(result);
    if (!editors.find(uri)) problems.report(uri, [result.problem], result.verdict);
  };
  const onOutdated = (outdated: string[]) => {
    for (const uri of outdated.map((text) => vscode.Uri.parse(text))) {
      if (!editors.find(uri)) problems.clear(uri);
    }
  };
  // "Run It Anyway" holds only for the file that it was chosen for.
  const ignoresVersion = (uri: vscode.Uri) => editors.find(uri)?.session.memory.ignoreVersion ?? false;
  await withProgress("Verifying", async (options) => {
    for (const ignoreVersion of [false, true]) {
      const group = uris.filter((uri) => ignoresVersion(uri) === ignoreVersion);
      if (group.length === 0) continue;
      await verifyAndWatch(services, { uris: group.map(String), ignoreVersion, onResult, onOutdated }, options);
    }
  });
  const [first, second] = results;
  if (!first) throw new Error(`there are no recordings to verify in ${uris.map(({ fsPath }) => fsPath).join(", ")}`);
  void (second ? announceMany(results) : announceOne(first, services.trusted()));
}

async function announceOne(result: VerifiedRecording, trusted: boolean): Promise<void> {
  const { uri, name, status, verdict, problem } = result;
  const why = problem ? explain(problem, trusted) : verdict && (verdictDetail(verdict) || verdict.details[0]?.text);
  const message = plainText([`${name}: ${verdict?.headline ?? notChecked}`, why].filter(Boolean).join(". "));
  if (status === "passed") return void vscode.window.showInformationMessage(message);
  const chosen = await vscode.window.showWarningMessage(message, "Show");
  if (chosen) await vscode.commands.executeCommand("replayd.bisect", uri);
}

async function announceMany(results: VerifiedRecording[]): Promise<void> {
  const same = results.filter(({ status }) => status === "passed");
  const diverged = results.filter(({ status }) => status === "diverged");
  const unknown = results.filter(({ status }) => status !== "passed" && status !== "diverged");
  if (same.length === results.length) {
    void vscode.window.showInformationMessage(`All ${results.length} recordings are reproduced by their targets.`);
    return;
  }
  const counts = [`${same.length} same`, `${diverged.length} diverged`];
  if (unknown.length > 0) {
    const names = unknown.map(({ name }) => name).join(", ");
    counts.push(`${unknown.length} could not be checked (${names})`);
  }
  const message = `Of ${plural(results.length, "recording")}, ${counts.join(", ")}.`;
  const chosen = await vscode.window.showWarningMessage(plainText(message), "Show Problems");
  if (chosen) await vscode.commands.executeCommand("workbench.actions.view.problems");
}
