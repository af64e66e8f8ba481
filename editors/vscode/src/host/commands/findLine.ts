import type * as vscode from "vscode";
import { showPlace } from "../blame/places";
import type { Services } from "../services";

/** Looks for the line of source that makes a recording's sides part, and opens it. */
export async function findLine({ editors }: Services, uri: vscode.Uri): Promise<void> {
  const panel = await editors.open(uri);
  const { blame } = panel.session;
  await panel.session.ready();
  const earlier = blame.state.report;
  await blame.run();
  // It may have been cancelled, or have failed.
  if (blame.state.report === earlier) return;
  panel.perform("goToDivergence");
  await showPlace(panel, 0);
}
