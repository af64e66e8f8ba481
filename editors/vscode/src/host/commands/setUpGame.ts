import * as vscode from "vscode";
import { plainText } from "../../shared/plain";
import { foldersOnDisk, runProgram } from "../launch";
import { offer, withProgress } from "../notify";
import type { Services } from "../services";
import { reportMissingToolchain, runToSuccess } from "../terminal/run";
import { gamesOf } from "./chooseGame";
import { requireFolder, requireTrust } from "./prompts";
import { record } from "./record";

const title = "Set Up a Game";

const languages = [
  { label: "JavaScript", language: "node", detail: "Needs Node.js 20 or later" },
  { label: "Go", language: "go", detail: "Needs Go" },
  { label: "C", language: "c", description: "or C++", detail: "Needs gcc, clang or MSVC" },
  { label: "C#", language: "csharp", description: "also for Unity and Godot", detail: "Needs the .NET SDK 8 or later" },
];

/** What `replayd init` answers. Its paths are from the folder. */
interface Starter {
  name: string;
  game: string;
  created: string[];
  changed: string[];
  prepare: string[][];
}

/** Adds a small game to a folder, in the language that the user picks, and offers to record it. */
export async function setUpGame(services: Services): Promise<void> {
  if (!requireFolder() || !requireTrust()) return;
  const folder = await chooseFolder();
  const placeHolder = "The language of the starter game. No file of yours is overwritten.";
  const picked = folder && (await vscode.window.showQuickPick(languages, { title, placeHolder }));
  if (!picked) return;
  const starter = await runProgram<Starter>(services.context, ["init", folder.fsPath, "--language", picked.language]);
  const config = vscode.Uri.joinPath(folder, "replayd.json");
  await showFiles(config, vscode.Uri.joinPath(folder, starter.game));

  const game = (await gamesOf(config)).find(({ name }) => name === starter.name);
  const [program = ""] = [...(game?.build ?? []), ...(game?.record ?? [])];
  if (reportMissingToolchain(program, folder.fsPath)) return;
  if (!(await prepare(services, folder, starter))) return;
  const isNew = starter.created.length + starter.changed.length > 0;
  const message = `${starter.name} ${isNew ? "is set up" : "was set up already"}. Its code is in ${starter.game}.`;
  offer("information", message, "Record the Game", () => record(services, config, starter.name));
}

async function chooseFolder(): Promise<vscode.Uri | undefined> {
  const folders = foldersOnDisk();
  if (folders.length === 1) return folders[0]?.uri;
  return (await vscode.window.showWorkspaceFolderPick({ placeHolder: "The folder to set up the game in" }))?.uri;
}

/** The source goes in the second group, so that it stays on show beside the recording. */
async function showFiles(config: vscode.Uri, source: vscode.Uri): Promise<void> {
  const nothingOpen = vscode.window.tabGroups.all.every(({ tabs }) => tabs.length === 0);
  if (nothingOpen) await vscode.window.showTextDocument(config);
  await vscode.window.showTextDocument(source, { viewColumn: vscode.ViewColumn.Two, preview: false });
}

/** Runs the commands that add the SDK to the user's own Go module, if the user agrees. */
async function prepare({ context }: Services, folder: vscode.Uri, starter: Starter): Promise<boolean> {
  if (starter.prepare.length === 0) return true;
  const lines = starter.prepare.map((command) => command.join(" "));
  const detail = plainText(`The starter needs these commands, which change go.mod and go.sum:\n\n${lines.join("\n")}`);
  const question = "Add the replayd SDK to your Go module?";
  if (!(await vscode.window.showInformationMessage(question, { modal: true, detail }, "Add the SDK"))) return false;
  await withProgress("Adding the SDK", async ({ signal }) => {
    for (const command of starter.prepare) {
      await runToSuccess(context, { title: "Add the SDK", command, cwd: folder.fsPath }, signal);
    }
  });
  return true;
}
