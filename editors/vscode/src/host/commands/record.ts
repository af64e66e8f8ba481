import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { plainText } from "../../shared/plain";
import type { Game } from "../config/games";
import { offer, withProgress } from "../notify";
import type { Services } from "../services";
import type { Session } from "../session";
import { runInTerminal, runToSuccess } from "../terminal/run";
import { chooseGame } from "./chooseGame";
import { changeTimes, keepNewRecordings, partialRecording, type ChangeTimes } from "./newRecordings";
import { listRecordings, requireFolder, requireTrust } from "./prompts";

const fileVariable = "${file}";

/** Two games at once could not be told apart by the files that they leave. */
let recording = false;

/** Builds a game, lets the user play it, and opens what it recorded. */
export async function record(services: Services, config?: vscode.Uri, name?: string): Promise<void> {
  if (!requireFolder() || !requireTrust()) return;
  refuseSecondGame();
  // The recording must be of the code on show, or the next save would make it diverge.
  await vscode.workspace.saveAll();
  const game = await chooseGame(config, name);
  if (!game) return;
  refuseSecondGame();
  if (!existsSync(game.cwd)) throw new Error(`the folder ${game.cwd}, which is "cwd" in ${game.config}, is missing`);
  recording = true;
  try {
    const outcome = await withProgress(`Recording ${labelOf(game)}`, async ({ signal, onProgress }) => {
      onProgress("Building…");
      await build(services, game, signal);
      onProgress("The recording opens when the game ends.");
      return play(services, game, signal);
    });
    await show(services, game, outcome);
  } finally {
    recording = false;
  }
}

function refuseSecondGame(): void {
  if (recording) throw new Error("a game is being recorded already. End it first");
}

function labelOf({ name }: Game): string {
  return name || "the game";
}

async function build(services: Services, game: Game, signal: AbortSignal): Promise<void> {
  if (game.build.length === 0) return;
  const session = await findSessionOf(services, game);
  if (session) return buildInDaemon(session, signal);
  await runToSuccess(services.context, { ...game, title: `Build ${labelOf(game)}`, command: game.build }, signal);
}

/** An open recording that runs on the game, if there is one. */
async function findSessionOf(services: Services, { config, name }: Game): Promise<Session | undefined> {
  const sessions = (await listRecordings(services)).map((uri) => services.editors.find(uri)?.session);
  return sessions.find((session) => {
    const target = session?.state.status?.target;
    return target?.config && path.relative(target.config, config) === "" && target.label === name;
  });
}

/**
 * The daemon runs the program and builds it after each change, so a build of our own could
 * collide with it. A check builds too, so the game must not start before that has ended.
 */
async function buildInDaemon(session: Session, signal: AbortSignal): Promise<void> {
  const cancelled = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(Failure.cancelled()));
  });
  const checked = session.runAgain().then(() => session.settled());
  const { status } = await Promise.race([checked, cancelled]);
  if (status?.stale) throw new Error(status.stale.message);
}

interface Outcome {
  /** The newest is last. */
  files: string[];
  /** The game's exit status, unless the user ended it. */
  status?: number;
}

async function play(services: Services, game: Game, signal: AbortSignal): Promise<Outcome> {
  const file = partialRecording(path.join(path.dirname(game.config), "replays"), game.name);
  if (game.record.some((word) => word.includes(fileVariable))) await mkdir(path.dirname(file), { recursive: true });
  const command = game.record.map((word) => word.replaceAll(fileVariable, () => file));
  const before = await lookAtRecordings(services, game);
  const status = await runInTerminal(services.context, { ...game, title: `Record ${labelOf(game)}`, command }, signal);
  const files = await keepNewRecordings(before, await lookAtRecordings(services, game), file);
  return { files, status: signal.aborted ? undefined : status };
}

async function lookAtRecordings(services: Services, { config, cwd }: Game): Promise<ChangeTimes> {
  const folders = new Set([path.dirname(config), cwd]);
  const lists = await Promise.all([...folders].map((folder) => listRecordings(services, vscode.Uri.file(folder))));
  return changeTimes(lists.flat().map(({ fsPath }) => fsPath));
}

async function show({ editors }: Services, game: Game, { files, status }: Outcome): Promise<void> {
  const newest = files.at(-1);
  const failure = status ? `The game ended with status ${status}. The terminal has its output.` : undefined;
  if (!newest) {
    const advice =
      'A game with a session records when it is played. For any other, put the command in "record" in replayd.json, ' +
      `with ${fileVariable} for the file to write.`;
    const openConfig = () => vscode.window.showTextDocument(vscode.Uri.file(game.config));
    return offer("warning", `Nothing was recorded. ${failure ?? advice}`, "Open replayd.json", openConfig);
  }
  // That leaves the game's source on show, if it is in the second group.
  await vscode.commands.executeCommand("workbench.action.focusFirstEditorGroup");
  await editors.open(vscode.Uri.file(newest));
  if (failure) void vscode.window.showWarningMessage(plainText(failure));
}
