import * as vscode from "vscode";
import { currentOrigin, placesOf } from "../../shared/origin";
import { reportingErrors } from "../notify";
import type { Session } from "../session";

/** Opens one of the places that the session's origin names, beside its editor. */
export function showPlace({ session }: { session: Session }, index: number): Promise<void> {
  return reportingErrors(async () => {
    const origin = currentOrigin(session.state);
    const place = origin && placesOf(origin)[index];
    if (!place) return;
    const selection = new vscode.Range(place.line - 1, 0, place.line - 1, 0);
    const viewColumn = vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(vscode.Uri.file(place.file), { selection, viewColumn });
  });
}
