import * as vscode from "vscode";
import { performAction } from "./actions";
import { registerBlame } from "./blame";
import { offerEditorInText } from "./codeLens";
import { registerCommands } from "./commands";
import { showCompressedLogs } from "./commands/openLines";
import { Daemon } from "./daemon";
import { registerDebugging } from "./debug";
import { Editors } from "./editors";
import { describeLaunch } from "./launch";
import { reportingErrors } from "./notify";
import { Problems } from "./problems";
import type { Services } from "./services";
import { showVerdictInStatusBar } from "./statusBar";
import { putProgramOnPath } from "./terminal/searchPath";
import { TestExplorer } from "./testing/explorer";

let stopDaemon: (() => Promise<unknown>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("replayd", { log: true });
  const daemon = new Daemon(() => describeLaunch(context), (line) => log.info(line));
  const base = {
    context,
    log,
    daemon,
    problems: new Problems(),
    trusted: () => vscode.workspace.isTrusted,
    poll: () => vscode.workspace.getConfiguration("replayd").get("poll", false),
  };
  const editors = new Editors(base, (session, action, problem) => performAction(services, session, action, problem));
  const services: Services = { ...base, editors };
  stopDaemon = () => daemon.stop();
  const updateTerminals = () => void reportingErrors(() => putProgramOnPath(context));
  updateTerminals();
  // The daemon learns of trust, folders and settings only as it starts, and each of them may choose another program.
  const restart = () => {
    void daemon.restart();
    updateTerminals();
  };
  context.subscriptions.push(
    log,
    services.problems,
    ...services.editors.register(),
    ...registerCommands(services),
    ...registerDebugging(services),
    ...registerBlame(services),
    showVerdictInStatusBar(services.editors),
    offerEditorInText(),
    showCompressedLogs(),
    new TestExplorer(services),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("replayd") && restart()),
  );
}

export async function deactivate(): Promise<void> {
  await stopDaemon?.();
}
