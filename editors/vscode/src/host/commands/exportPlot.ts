import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { EditorCalls } from "../../shared/messages";
import { reportingErrors, withProgress } from "../notify";
import type { Session } from "../session";

export function exportPlot(session: Session, figure: EditorCalls["editor/exportPlot"]["params"]): Promise<void> {
  return reportingErrors(async () => {
    const recording = vscode.Uri.parse(session.uri);
    const name = path.posix.basename(recording.path).replace(/\.replay(\.jsonl?)?$/i, "");
    const file = await vscode.window.showSaveDialog({
      title: "Export Plot as SVG or PNG",
      defaultUri: vscode.Uri.joinPath(exportFolder(recording), `${name}.svg`),
      filters: { SVG: ["svg"], PNG: ["png"] },
    });
    if (!file) return;
    const format = /\.png$/i.test(file.path) ? "png" : "svg";
    const { data } = await withProgress("Drawing the plot", (options) =>
      session.request("replay/plot", { ...figure, format }, options),
    );
    await vscode.workspace.fs.writeFile(file, Buffer.from(data, format === "png" ? "base64" : "utf8"));
  });
}

/** A recording outside the workspace may be where nobody would look, as the demo and links are. */
function exportFolder(recording: vscode.Uri): vscode.Uri {
  if (vscode.workspace.getWorkspaceFolder(recording)) return vscode.Uri.joinPath(recording, "..");
  return vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
}
