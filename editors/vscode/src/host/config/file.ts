import { existsSync } from "node:fs";
import * as vscode from "vscode";
import type { Placement } from "../../shared/protocol";
import type { Daemon } from "../daemon";

/** The replayd.json that a file's settings belong in, which need not exist. */
export async function configFor(
  daemon: Daemon,
  file: vscode.Uri | undefined,
): Promise<Placement & { config: vscode.Uri }> {
  const connection = await daemon.connect();
  const { uri, ...placement } = await connection.request("replay/config", { uri: file?.toString() });
  if (!uri) throw new Error("open a folder or a recording first, so that replayd.json has a place");
  return { ...placement, config: vscode.Uri.parse(uri) };
}

/** Changes a file's replayd.json and shows it. It edits the document, so that the edit can be undone. */
export async function editConfig(
  daemon: Daemon,
  file: vscode.Uri | undefined,
  change: (text: string, placement: Placement) => string,
): Promise<void> {
  const { config } = await configFor(daemon, file);
  if (!existsSync(config.fsPath)) await vscode.workspace.fs.writeFile(config, new Uint8Array());
  const document = await vscode.workspace.openTextDocument(config);
  const unsaved = new Error(`${config.fsPath} could not be saved`);
  // The placement must be of the text that is edited, and the daemon reads the disk.
  if (document.isDirty && !(await document.save())) throw unsaved;
  const placement = await configFor(daemon, file);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(config, new vscode.Range(0, 0, document.lineCount, 0), change(document.getText(), placement));
  if (!(await vscode.workspace.applyEdit(edit)) || !(await document.save())) throw unsaved;
  await vscode.window.showTextDocument(document, {
    viewColumn: vscode.ViewColumn.Beside,
    preserveFocus: file !== undefined,
  });
}
