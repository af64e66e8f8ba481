import * as path from "node:path";
import * as vscode from "vscode";
import { plainLabel, plainText } from "../../shared/plain";
import { foldersOnDisk } from "../launch";
import { offer } from "../notify";
import type { Services } from "../services";
import { splitCommand } from "./commandLine";

/** Any text may be a checksum log, so these are only the likely ones. */
const logGlob = "**/*.{log,csv,tsv,jsonl,log.gz,csv.gz}";
/** The names for which package.json offers the editor. */
export const recordingName = /\.(replay(\.jsonl?)?|rply)$/i;
const mostListed = 2000;
const lastBuildKey = "last second build";

export function activeRecording({ editors }: Services): vscode.Uri | undefined {
  if (editors.active) return vscode.Uri.parse(editors.active.session.uri);
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri && recordingName.test(uri.path) ? uri : undefined;
}

/** The recordings in a folder, or else in all of the workspace's. */
export async function listRecordings({ daemon }: Services, folder?: vscode.Uri): Promise<vscode.Uri[]> {
  if (!vscode.workspace.workspaceFolders?.length) return [];
  const connection = await daemon.connect();
  const { recordings } = await connection.request("replay/recordings", { uri: folder?.toString() });
  return recordings.map(({ uri }) => vscode.Uri.parse(uri));
}

/** With `except`, it is for a comparison with that file, and so offers logs too. */
export async function chooseRecording(
  services: Services,
  title: string,
  except?: vscode.Uri,
): Promise<vscode.Uri | undefined> {
  const logs = except ? await vscode.workspace.findFiles(logGlob, "**/node_modules/**", mostListed) : [];
  const found = [...(await listRecordings(services)), ...logs].sort((a, b) => a.path.localeCompare(b.path));
  // Formats are told by content, so the file at hand may be a recording under any name.
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active?.scheme === "file") found.push(active);
  const distinct = new Map(found.map((uri) => [uri.toString(), uri]));
  const items = [...distinct.values()].filter((uri) => uri.toString() !== except?.toString()).map(fileItem);
  const browse = { label: "$(folder-opened) Browse…", alwaysShow: true, uri: undefined };
  const options = { title, matchOnDescription: true };
  const picked = items.length > 0 ? await vscode.window.showQuickPick([...items, browse], options) : browse;
  return picked && (picked.uri ?? (await vscode.window.showOpenDialog({ title }))?.[0]);
}

function fileItem(uri: vscode.Uri): vscode.QuickPickItem & { uri: vscode.Uri } {
  const folder = path.dirname(vscode.workspace.asRelativePath(uri));
  return { label: plainLabel(path.basename(uri.fsPath)), description: folder === "." ? "" : plainLabel(folder), uri };
}

export async function askForCommand(
  options: vscode.InputBoxOptions,
): Promise<{ line: string; command: string[] } | undefined> {
  const line = await vscode.window.showInputBox({
    ...options,
    prompt: options.prompt && plainText(options.prompt),
    ignoreFocusOut: true,
    validateInput(text) {
      try {
        return splitCommand(text).length > 0 ? undefined : "Give a program and its arguments.";
      } catch {
        return "A quote is not closed.";
      }
    },
  });
  return line === undefined ? undefined : { line, command: splitCommand(line) };
}

/** Asks for the command of a second build, and offers the last answer. */
export async function askForBuild({ context }: Services, title: string): Promise<{ command: string[] } | undefined> {
  const answer = await askForCommand({
    title,
    prompt: "The command that starts the second build. It runs in the workspace's first folder, without a shell.",
    placeHolder: "node ../release/target.mjs",
    value: context.workspaceState.get<string>(lastBuildKey),
  });
  if (answer) await context.workspaceState.update(lastBuildKey, answer.line);
  return answer && { command: answer.command };
}

/** Commands hidden in Restricted Mode can still be called, so each that runs a program asks this. */
export function requireTrust(): boolean {
  if (vscode.workspace.isTrusted) return true;
  const manageTrust = () => vscode.commands.executeCommand("workbench.trust.manage");
  offer("warning", "replayd runs no commands in Restricted Mode.", "Manage Workspace Trust", manageTrust);
  return false;
}

export function requireFolder(): boolean {
  if (foldersOnDisk().length > 0) return true;
  const openFolder = () => vscode.commands.executeCommand("vscode.openFolder");
  offer("information", "Open your game's folder, or an empty one, first.", "Open Folder…", openFolder);
  return false;
}
