import * as vscode from "vscode";
import { plainLabel } from "../../shared/plain";
import { readGames, type Game } from "../config/games";
import { offer } from "../notify";

const title = "Record the Game";

/** Asks only if the workspace has several games. A replayd.json or a target's name narrows the choice. */
export async function chooseGame(config?: vscode.Uri, name?: string): Promise<Game | undefined> {
  const configs = config ? [config] : await vscode.workspace.findFiles("**/replayd.json", "**/node_modules/**");
  if (configs.length === 0) return offerSetUp("This workspace has no replayd.json, so there is no game to record.");
  const files = configs.sort((a, b) => a.path.localeCompare(b.path));
  const chosen = await choose(files, (uri) => ({ label: plainLabel(vscode.workspace.asRelativePath(uri)) }));
  if (!chosen) return undefined;
  const games = await gamesOf(chosen);
  if (games.length === 0) return offerSetUp(`${chosen.fsPath} has no target, so there is no game to record.`);
  const named = games.find((game) => game.name === name);
  return named ?? choose(games, describeGame);
}

function describeGame({ name, record }: Game): vscode.QuickPickItem {
  return { label: plainLabel(name), description: plainLabel(record.join(" ")) };
}

export async function gamesOf(config: vscode.Uri): Promise<Game[]> {
  // An open document may be behind the disk, as just after replayd init.
  const text = await vscode.workspace.decode(await vscode.workspace.fs.readFile(config), { uri: config });
  return readGames(config.fsPath, text);
}

async function choose<T>(values: T[], describe: (value: T) => vscode.QuickPickItem): Promise<T | undefined> {
  if (values.length === 1) return values[0];
  const items = values.map((value) => ({ ...describe(value), value }));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: "Which game?" }))?.value;
}

function offerSetUp(message: string): undefined {
  offer("information", message, "Set Up a Game", () => vscode.commands.executeCommand("replayd.setUpGame"));
}
