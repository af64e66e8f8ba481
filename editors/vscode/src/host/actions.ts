import * as vscode from "vscode";
import type { EditorProblem } from "../shared/failure";
import type { HostAction } from "../shared/messages";
import { compareWithBuild, compareWithFile, shiftLog } from "./commands/compare";
import { configureLog } from "./commands/configureLog";
import { runDoctor } from "./commands/doctor";
import { findLine } from "./commands/findLine";
import { openLines } from "./commands/openLines";
import { allowConfig, openConfig, setUpTarget, showAt } from "./commands/target";
import { debugAtOrigin, debugInOwnCode } from "./debug/ownCode";
import { reportingErrors } from "./notify";
import type { Services } from "./services";
import type { Session } from "./session";

type Action = (services: Services, session: Session, problem?: EditorProblem) => unknown;

const actions: Record<HostAction, Action> = {
  runAgain: (_, session) => session.runAgain(),
  cancelCheck: (_, session) => session.cancelCheck(),
  runDoctor: (services, { uri }) => runDoctor(services, vscode.Uri.parse(uri)),
  cancelDoctor: (_, session) => session.doctor.cancel(),
  debugStep: (services, { uri, state }) => debugInOwnCode(services, vscode.Uri.parse(uri), state.status?.step),
  debugDivergence: (services, { uri }) => debugInOwnCode(services, vscode.Uri.parse(uri)),
  findLine: (services, { uri }) => findLine(services, vscode.Uri.parse(uri)),
  forgetLine: (_, session) => session.blame.forget(),
  debugLine: (services, { uri }) => debugAtOrigin(services, vscode.Uri.parse(uri)),
  stopComparing: (_, session) => session.compare({}),
  ignoreVersion: (_, session) => session.ignoreVersion(),
  compareWithFile: (services, { uri }) => compareWithFile(services, vscode.Uri.parse(uri)),
  compareWithBuild: (services, { uri }) => compareWithBuild(services, vscode.Uri.parse(uri)),
  setUpTarget: (services, { uri }) => setUpTarget(services, vscode.Uri.parse(uri)),
  allowConfig,
  openConfig,
  configureLog,
  openLines: (_, session) => openLines(session),
  shiftLog: (_, session, problem) => shiftLog(session, problem?.remedy?.value),
  openAsText: (_, { uri }, problem) =>
    showAt(problem?.path ? vscode.Uri.file(problem.path) : vscode.Uri.parse(uri), problem),
  manageTrust: () => vscode.commands.executeCommand("workbench.trust.manage"),
  restartDaemon: ({ daemon }) => daemon.restart(),
  showDaemonLog: ({ log }) => log.show(true),
  openSettings: () => vscode.commands.executeCommand("workbench.action.openSettings", "replayd."),
};

export function performAction(
  services: Services,
  session: Session,
  action: HostAction,
  problem?: EditorProblem,
): Promise<void> {
  return reportingErrors(() => actions[action](services, session, problem));
}
