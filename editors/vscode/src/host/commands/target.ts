import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { EditorProblem } from "../../shared/failure";
import { plainText } from "../../shared/plain";
import { withTarget, type TargetEntry } from "../config/edits";
import { configFor, editConfig } from "../config/file";
import { runProgram } from "../launch";
import { positionOf } from "../problems";
import type { Services } from "../services";
import type { Session } from "../session";
import { askForCommand, requireTrust } from "./prompts";

/** Asks for the command that runs a recording's simulation, and writes it into replayd.json. */
export async function setUpTarget(services: Services, recording: vscode.Uri | undefined): Promise<void> {
  if (!requireTrust()) return;
  const { config, pattern = "" } = await configFor(services.daemon, recording);
  const identity = recording ? await identify(services, recording, pattern) : await askForName();
  if (!identity) return;
  const answer = await askForCommand({
    title: `Set Up a Target${identity.name ? ` for ${identity.name}` : ""}`,
    prompt: `The command that starts your game. It runs in ${path.dirname(config.fsPath)}, without a shell.`,
    placeHolder: "node target.mjs",
  });
  if (!answer) return;
  await editConfig(services.daemon, recording, (text) => withTarget(text, { ...identity, command: answer.command }));
}

type Identity = Omit<TargetEntry, "command">;

async function identify({ editors }: Services, recording: vscode.Uri, pattern: string): Promise<Identity> {
  const { session } = await editors.open(recording);
  await session.ready();
  const name = session.state.info?.target.name;
  return name ? { name } : { files: [pattern] };
}

async function askForName(): Promise<Identity | undefined> {
  const name = await vscode.window.showInputBox({
    title: "Set Up a Target",
    prompt: "The target's name, as its recordings give it.",
    placeHolder: "mygame",
  });
  return name ? { name } : undefined;
}

export async function openConfig(services: Services, session: Session, problem?: EditorProblem): Promise<void> {
  const recording = vscode.Uri.parse(session.uri);
  const named =
    problem?.path ??
    session.state.status?.target?.config ??
    (await configFor(services.daemon, recording)).config.fsPath;
  if (existsSync(named)) await showAt(vscode.Uri.file(named), problem);
  else await setUpTarget(services, recording);
}

/** Accepts a replayd.json that workspace trust does not cover. */
export async function allowConfig({ context }: Services, session: Session): Promise<void> {
  const { noTarget } = session.state.status ?? {};
  if (noTarget?.kind !== "untrusted" || !noTarget.path || !requireTrust()) return;
  const detail = "They run with your rights, so read the file first. replayd asks again when it changes.";
  const question = `Allow the commands in ${plainText(noTarget.path)}?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Allow"))) return;
  await runProgram(context, ["trust", noTarget.path]);
  await session.runAgain();
}

export async function showAt(uri: vscode.Uri, problem?: EditorProblem): Promise<void> {
  const position = positionOf(problem);
  await vscode.commands.executeCommand("vscode.openWith", uri, "default", {
    selection: new vscode.Range(position, position),
    viewColumn: vscode.ViewColumn.Beside,
  });
}
