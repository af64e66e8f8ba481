import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import * as vscode from "vscode";
import type { Excerpt } from "../../shared/protocol";
import type { Session } from "../session";

/** VS Code cannot show a compressed file, so its text is a document of this scheme. */
const unpackedScheme = "replayd-unpacked";

export function showCompressedLogs(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(unpackedScheme, {
    provideTextDocumentContent: async ({ fsPath }) => (await promisify(gunzip)(await readFile(fsPath))).toString(),
  });
}

/** Opens the files of the verdict side by side, each at its line. */
export async function openLines(session: Session): Promise<void> {
  const { a, b } = session.state.check.verdict?.lines ?? {};
  const excerpts = [a, b].filter((excerpt) => excerpt !== undefined);
  for (const [index, excerpt] of excerpts.entries())
    await show(excerpt, index === 0 ? vscode.ViewColumn.Active : vscode.ViewColumn.Beside);
}

async function show({ path, line }: Excerpt, viewColumn: vscode.ViewColumn): Promise<void> {
  const file = vscode.Uri.file(path);
  const uri = /\.gz$/i.test(path) ? file.with({ scheme: unpackedScheme }) : file;
  // The whole line is selected. Unlike showTextDocument, this command also opens a very large file.
  const selection = new vscode.Range(line - 1, 0, line - 1, 2 ** 30);
  await vscode.commands.executeCommand("vscode.openWith", uri, "default", { selection, viewColumn, preview: false });
}
