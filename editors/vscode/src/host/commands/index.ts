import * as vscode from "vscode";
import { viewActions } from "../../shared/messages";
import { reportingErrors } from "../notify";
import type { Services } from "../services";
import { bisect, compareSelected, compareWithBuild, compareWithFile } from "./compare";
import { compareLogs } from "./compareLogs";
import { tryDemo } from "./demo";
import { runDoctor } from "./doctor";
import { findLine } from "./findLine";
import { copyLink, openLink } from "./links";
import { minimize } from "./minimize";
import { activeRecording, chooseRecording } from "./prompts";
import { record } from "./record";
import { setUpGame } from "./setUpGame";
import { setUpTarget } from "./target";
import { verify } from "./verify";

/**
 * The Explorer passes the file that was clicked and all that are selected.
 * A link passes a URI as text, and the palette nothing.
 */
type Handler = (clicked: vscode.Uri | undefined, selected: vscode.Uri[]) => unknown;
type RecordingHandler = (services: Services, uri: vscode.Uri) => unknown;

export function registerCommands(services: Services): vscode.Disposable[] {
  const { editors, daemon, log } = services;
  const onRecording = (handle: RecordingHandler) => async (clicked: vscode.Uri | undefined) => {
    const uri = clicked ?? activeRecording(services) ?? (await chooseRecording(services, "Choose a recording"));
    if (uri) await handle(services, uri);
  };
  const verifyOne = onRecording((_, uri) => verify(services, [uri]));
  const compareOne = onRecording(compareWithFile);
  const compareAll: Handler = (clicked, selected) =>
    selected.length > 1 ? compareSelected(services, selected) : compareOne(clicked);
  const handlers: Record<string, Handler> = {
    open: onRecording((_, uri) => editors.open(uri)),
    openAsText: onRecording((_, uri) => vscode.commands.executeCommand("vscode.openWith", uri, "default")),
    verify: (clicked, selected) => (selected.length > 0 ? verify(services, selected) : verifyOne(clicked)),
    bisect: onRecording(bisect),
    compareSelected: compareAll,
    compareWithFile: compareOne,
    compareWithBuild: onRecording(compareWithBuild),
    doctor: onRecording(runDoctor),
    findLine: onRecording(findLine),
    minimize: onRecording(minimize),
    showDivergence: onRecording((_, uri) => bisect(services, uri, {})),
    compareLogs: (clicked, selected) => (clicked ? compareAll(clicked, selected) : compareLogs(services)),
    findDesyncInLog: onRecording((_, uri) => bisect(services, uri, {})),
    copyLink: onRecording(copyLink),
    openLink: () => openLink(services),
    stopComparing: () => editors.active?.session.compare({}),
    runAgain: () => editors.active?.session.runAgain(),
    setUpGame: () => setUpGame(services),
    record: (config) => record(services, config),
    setUpTarget: (clicked) => setUpTarget(services, clicked ?? activeRecording(services)),
    demo: () => tryDemo(services),
    getStarted: () => vscode.commands.executeCommand("workbench.action.openWalkthrough", "replayd.replayd#start"),
    restartDaemon: () => daemon.restart(),
    showDaemonLog: () => log.show(true),
  };
  for (const action of viewActions) handlers[action] = () => editors.active?.perform(action);

  return Object.entries(handlers).map(([name, handle]) =>
    vscode.commands.registerCommand(`replayd.${name}`, (clicked: unknown, selected: unknown) =>
      reportingErrors(() => handle(toUri(clicked), Array.isArray(selected) ? selected.filter(isUri) : [])),
    ),
  );
}

function isUri(value: unknown): value is vscode.Uri {
  return value instanceof vscode.Uri;
}

function toUri(value: unknown): vscode.Uri | undefined {
  if (typeof value === "string") return vscode.Uri.parse(value);
  return isUri(value) ? value : undefined;
}
