import type * as vscode from "vscode";
import { showPlace } from "../blame/places";
import type { Services } from "../services";

/** Looks for the line of source that makes a recording's sides part, and opens it. */
export async function findLine({ editors }: Services, uri: vscode.Uri): Promise<void> {
  const panel = await editors.open(uri);
  await panel.session.ready();
  const finished = await panel.session.blame.run();
  if (!finished) return;
  panel.perform("goToDivergence");
  await showPlace(panel, 0);
}
