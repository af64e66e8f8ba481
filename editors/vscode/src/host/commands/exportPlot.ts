import * as vscode from "vscode";
import type { EditorCalls } from "../../shared/messages";
import { reportingErrors, withProgress } from "../notify";
import type { Session } from "../session";

export function exportPlot(session: Session, figure: EditorCalls["editor/exportPlot"]["params"]): Promise<void> {
  return reportingErrors(async () => {
    const recording = vscode.Uri.parse(session.uri);
    const defaultUri = recording.with({ path: `${recording.path.replace(/\.replay(\.jsonl?)?$/i, "")}.svg` });
    const file = await vscode.window.showSaveDialog({ title: "Export Plot as SVG or PNG", defaultUri, filters: { SVG: ["svg"], PNG: ["png"] } });
    if (!file) return;
    const format = /\.png$/i.test(file.path) ? "png" : "svg";
    const { data } = await withProgress("Drawing the plot", (options) => session.request("replay/plot", { ...figure, format }, options));
    await vscode.workspace.fs.writeFile(file, Buffer.from(data, format === "png" ? "base64" : "utf8"));
  });
}
