import * as vscode from "vscode";
import type { Comparison } from "../players";
import type { Services } from "../services";
import type { Session } from "../session";
import { askForBuild, chooseRecording, recordingName, requireTrust } from "./prompts";

/** Opens a recording at its first divergence, from the given sides or else from those it has. */
export async function bisect({ editors }: Services, uri: vscode.Uri, comparison?: Comparison): Promise<void> {
  const panel = await editors.open(uri);
  const { session } = panel;
  if (comparison ?? session.state.check.cancelled) await session.compare(comparison ?? session.memory.comparison);
  const { check } = await session.settled();
  if (check.verdict?.outcome === "diverged") panel.perform("goToDivergence");
}

export async function compareSelected(services: Services, uris: vscode.Uri[]): Promise<void> {
  // A recording has more to show than a log.
  const first = uris.find(({ path }) => recordingName.test(path)) ?? uris[0];
  const others = uris.filter((uri) => uri !== first);
  if (first) await bisect(services, first, { others: others.map((uri) => uri.toString()) });
}

export async function compareWithFile(services: Services, uri: vscode.Uri): Promise<void> {
  const other = await chooseRecording(services, "Compare with Another File", uri);
  if (other) await bisect(services, uri, { others: [other.toString()] });
}

export async function compareWithBuild(services: Services, uri: vscode.Uri): Promise<void> {
  if (!requireTrust()) return;
  const against = await askForBuild(services, "Compare with a Second Build");
  if (against) await bisect(services, uri, { against });
}

/** Compares again with the steps of the last log moved. It asks by how much if the daemon has not said. */
export async function shiftLog(session: Session, advised: string | undefined): Promise<void> {
  const prompt = "The number to add to the steps of the last log";
  const validateInput = (text: string) => (/^\s*[-+]?\d+\s*$/.test(text) ? undefined : prompt);
  const shift =
    advised ??
    (await vscode.window.showInputBox({ title: "Shift the Steps", prompt, ignoreFocusOut: true, validateInput }));
  if (shift !== undefined) await session.compare({ ...session.memory.comparison, shift: Number(shift) });
}
