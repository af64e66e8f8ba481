import * as vscode from "vscode";
import { visible } from "../shared/plain";
import { describeChange, summarise } from "../shared/wording";
import type { Editors } from "./editors";
import type { Panel } from "./panel";

/** Shows the verdict of the last active recording, also while the user edits its target's source. */
export function showVerdictInStatusBar(editors: Editors): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("replayd.verdict", vscode.StatusBarAlignment.Left);
  item.name = "Replay Verdict";
  let shown: Panel | undefined;
  const listener = editors.changed.on(() => {
    shown = editors.active ?? (shown && editors.find(vscode.Uri.parse(shown.session.uri)));
    if (!shown) return item.hide();
    const { state, uri } = shown.session;
    const { icon, tone, headline, detail } = summarise(state);
    item.text = `$(${icon === "loading" ? "loading~spin" : icon}) ${headline}`;
    item.tooltip = visible([state.name, detail, describeChange(state.check)].filter(Boolean).join("\n"));
    item.accessibilityInformation = { label: `${state.name}: ${headline}` };
    item.backgroundColor = tone === "bad" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    item.command = {
      title: "Show",
      command: state.check.verdict?.outcome === "diverged" ? "replayd.bisect" : "replayd.open",
      arguments: [vscode.Uri.parse(uri)],
    };
    item.show();
  });
  return vscode.Disposable.from(item, listener);
}
