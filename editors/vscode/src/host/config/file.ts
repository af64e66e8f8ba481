import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { configName } from "./edits";

/** The nearest replayd.json inside the recording's workspace folder, or else where a new one belongs. */
export function configFor(recording: vscode.Uri | undefined): vscode.Uri | undefined {
  const home = recording && vscode.workspace.getWorkspaceFolder(recording)?.uri;
  if (recording && home) {
    for (let folder = vscode.Uri.joinPath(recording, ".."); folder.path.length > home.path.length; folder = vscode.Uri.joinPath(folder, "..")) {
      if (existsSync(path.join(folder.fsPath, configName))) return vscode.Uri.joinPath(folder, configName);
    }
  }
  const folder = home ?? vscode.workspace.workspaceFolders?.[0]?.uri ?? (recording && vscode.Uri.joinPath(recording, ".."));
  return folder && vscode.Uri.joinPath(folder, configName);
}

/** A file's path as a replayd.json gives it. */
export function pathFrom(config: vscode.Uri, file: vscode.Uri): string {
  return path.posix.relative(path.posix.dirname(config.path), file.path);
}

/** Changes a replayd.json through its document, so that unsaved changes stay and the edit can be undone. Then shows it. */
export async function editConfig(config: vscode.Uri, change: (text: string) => string, preserveFocus: boolean): Promise<void> {
  if (!existsSync(config.fsPath)) await vscode.workspace.fs.writeFile(config, new Uint8Array());
  const document = await vscode.workspace.openTextDocument(config);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(config, new vscode.Range(0, 0, document.lineCount, 0), change(document.getText()));
  if (!(await vscode.workspace.applyEdit(edit)) || !(await document.save())) throw new Error(`${config.fsPath} could not be saved`);
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preserveFocus });
}
