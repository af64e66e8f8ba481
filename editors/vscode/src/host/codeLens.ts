import * as vscode from "vscode";

/** Puts a way into the editor above the first line of a text recording. */
export function offerEditorInText(): vscode.Disposable {
  const top = new vscode.Range(0, 0, 0, 0);
  return vscode.languages.registerCodeLensProvider(
    { scheme: "file", pattern: "**/*.replay.{json,jsonl}" },
    {
      provideCodeLenses: ({ uri }) => [
        new vscode.CodeLens(top, {
          title: "$(play-circle) Open in Replay Editor",
          command: "replayd.open",
          arguments: [uri],
        }),
        new vscode.CodeLens(top, { title: "Verify", command: "replayd.verify", arguments: [uri] }),
      ],
    },
  );
}
