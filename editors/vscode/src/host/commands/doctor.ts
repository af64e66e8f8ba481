import type * as vscode from "vscode";
import type { Services } from "../services";

/** Opens a recording on its Doctor tab, which has the progress and then the report. */
export async function runDoctor({ editors }: Services, uri: vscode.Uri): Promise<void> {
  const panel = await editors.open(uri);
  await panel.session.ready();
  panel.perform("showDoctor");
  if (panel.session.state.status?.target) await panel.session.doctor.run();
}
