import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { EditorProblem } from "../../shared/failure";
import { runProgram } from "../launch";
import type { Services } from "../services";
import type { Session } from "../session";
import { configName, literalPattern, withTarget, type TargetEntry } from "./config";
import { askForCommand, requireTrust } from "./prompts";

/** Asks for the command that runs a recording's simulation, and writes it into replayd.json. */
export async function setUpTarget(services: Services, recording: vscode.Uri | undefined): Promise<void> {
  if (!requireTrust()) return;
  const config = configFor(recording);
  if (!config) throw new Error("open a folder or a recording first, so that replayd.json has a place");
  const identity = recording ? await identify(services, recording, config) : await askForName();
  if (!identity) return;
  const answer = await askForCommand({
    title: `Set Up a Target${identity.name ? ` for ${identity.name}` : ""}`,
    prompt: `The command that starts your simulation as a replayd target. It runs in ${path.dirname(config.fsPath)}, without a shell.`,
    placeHolder: "node target.mjs",
  });
  if (!answer) return;
  if (!existsSync(config.fsPath)) await vscode.workspace.fs.writeFile(config, new Uint8Array());
  const document = await vscode.workspace.openTextDocument(config);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(config, new vscode.Range(0, 0, document.lineCount, 0), withTarget(document.getText(), { ...identity, command: answer.command }));
  if (!(await vscode.workspace.applyEdit(edit)) || !(await document.save())) throw new Error(`${config.fsPath} could not be saved`);
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: recording !== undefined });
}

type Identity = Omit<TargetEntry, "command">;

async function identify({ editors }: Services, recording: vscode.Uri, config: vscode.Uri): Promise<Identity> {
  const { session } = await editors.open(recording);
  await session.ready();
  const name = session.state.info?.target.name;
  return name ? { name } : { files: [literalPattern(path.posix.relative(path.posix.dirname(config.path), recording.path))] };
}

async function askForName(): Promise<Identity | undefined> {
  const name = await vscode.window.showInputBox({ title: "Set Up a Target", prompt: "The target's name, as its recordings give it.", placeHolder: "mygame" });
  return name ? { name } : undefined;
}

/** The nearest replayd.json inside the recording's workspace folder, or else where a new one belongs. */
export function configFor(recording: vscode.Uri | undefined): vscode.Uri | undefined {
  const home = recording && vscode.workspace.getWorkspaceFolder(recording)?.uri;
  if (recording && home) {
    for (let folder = vscode.Uri.joinPath(recording, ".."); folder.path.length > home.path.length; folder = vscode.Uri.joinPath(folder, "..")) {
      if (existsSync(path.join(folder.fsPath, configName))) return vscode.Uri.joinPath(folder, configName);
    }
  }
  const folder = home ?? vscode.workspace.workspaceFolders?.[0]?.uri ?? (recording && vscode.Uri.joinPath(recording, ".."));
  return folder && vscode.Uri.joinPath(folder, configName);
}

export async function openConfig(services: Services, session: Session, problem?: EditorProblem): Promise<void> {
  const recording = vscode.Uri.parse(session.uri);
  const named = problem?.path ?? session.state.status?.target?.config ?? configFor(recording)?.fsPath;
  if (named && existsSync(named)) await showAt(vscode.Uri.file(named), problem);
  else await setUpTarget(services, recording);
}

/** Accepts a replayd.json that workspace trust does not cover. */
export async function allowConfig({ context }: Services, session: Session): Promise<void> {
  const { noTarget } = session.state.status ?? {};
  if (noTarget?.kind !== "untrusted" || !noTarget.path || !requireTrust()) return;
  const detail = "They run with your rights, so read the file first. replayd asks again when it changes.";
  if (!(await vscode.window.showWarningMessage(`Allow the commands in ${noTarget.path}?`, { modal: true, detail }, "Allow"))) return;
  await runProgram(context, ["trust", noTarget.path]);
  await session.runAgain();
}

export async function showAt(uri: vscode.Uri, problem?: EditorProblem): Promise<void> {
  const position = new vscode.Position((problem?.line ?? 1) - 1, (problem?.column ?? 1) - 1);
  await vscode.commands.executeCommand("vscode.openWith", uri, "default", { selection: new vscode.Range(position, position), viewColumn: vscode.ViewColumn.Beside });
}
