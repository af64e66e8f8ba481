// Where the places that the daemon names are, for VS Code.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { currentOrigin, placesOf } from "../../shared/origin";
import type { Frame } from "../../shared/protocol";
import { foldersOnDisk } from "../launch";
import { reportingErrors } from "../notify";
import type { Session } from "../session";

/** The built-in game's source is packed with the extension, and is a read-only document of this scheme. */
const builtInScheme = "replayd-arena";
const builtInFile = /(?:^|[/\\])sim[/\\]arena[/\\](\w+\.go)$/;

export function showBuiltInSource({ extensionPath }: vscode.ExtensionContext): vscode.Disposable {
  const copyOf = (uri: vscode.Uri) => path.join(extensionPath, "dist", "arena", `${path.basename(uri.path)}.txt`);
  return vscode.workspace.registerTextDocumentContentProvider(builtInScheme, {
    provideTextDocumentContent: (uri) => readFile(copyOf(uri), "utf8"),
  });
}

/** Gives nothing for a file that is not on this machine, as in another player's recording. */
export function locate(session: Session, { file, line }: Frame): vscode.Location | undefined {
  const position = new vscode.Position(Math.max(line - 1, 0), 0);
  const builtIn = session.state.status?.target?.builtIn ? builtInFile.exec(file)?.[1] : undefined;
  if (builtIn) return new vscode.Location(vscode.Uri.from({ scheme: builtInScheme, path: `/${builtIn}` }), position);
  // The daemon works in the first folder.
  const folder = foldersOnDisk()[0]?.uri.fsPath;
  const found = path.isAbsolute(file) ? file : folder && path.join(folder, file);
  return found && existsSync(found) ? new vscode.Location(vscode.Uri.file(found), position) : undefined;
}

interface Editor {
  session: Session;
  view: vscode.WebviewPanel;
}

/** Opens one of the places that the session's origin names, so that its editor stays in view. */
export function showPlace({ session, view }: Editor, index: number): Promise<void> {
  return reportingErrors(async () => {
    const origin = currentOrigin(session.state);
    const place = origin && placesOf(origin)[index];
    if (!place) return;
    const location = locate(session, place);
    if (!location) throw new Error(`${place.file} is not on this machine, so line ${place.line} cannot be shown`);
    const { uri, range } = location;
    const otherGroup = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== view.viewColumn);
    const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
    const viewColumn = shown?.viewColumn ?? otherGroup?.viewColumn ?? vscode.ViewColumn.Beside;
    const editor = await vscode.window.showTextDocument(uri, { viewColumn, selection: range });
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  });
}
