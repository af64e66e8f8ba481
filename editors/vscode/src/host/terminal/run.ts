import * as path from "node:path";
import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { plainText } from "../../shared/plain";
import { findProgram } from "../launch";
import { isBareName, locateProgram, toolchainOf } from "./programs";

export interface TerminalCommand {
  /** The terminal's title. */
  title: string;
  command: string[];
  cwd: string;
  env?: Record<string, string>;
}

/** Says what to install if a program is one that the starters need, and is missing. Returns whether it did. */
export function reportMissingToolchain(program: string, cwd: string): boolean {
  const toolchain = toolchainOf(program);
  if (!toolchain || locateProgram(program, cwd)) return false;
  const { name, url } = toolchain;
  const message = `${program} is not on the PATH. Install ${name}. Then restart VS Code, and record the game.`;
  void vscode.window.showErrorMessage(plainText(message), ...(url ? ["Download"] : [])).then((choice) => {
    if (choice && url) void vscode.env.openExternal(vscode.Uri.parse(url));
  });
  return true;
}

/**
 * Runs a command as a task, so that it has a keyboard and its output stays on show. The signal ends it
 * with all that it started. Returns its exit status, or undefined if its terminal was closed.
 */
export async function runInTerminal(
  context: vscode.ExtensionContext,
  { title, command: [first = "", ...args], cwd, env }: TerminalCommand,
  signal: AbortSignal,
): Promise<number | undefined> {
  const program = locateProgram(first === "replayd" ? await findProgram(context) : first, cwd);
  if (signal.aborted || (!program && reportMissingToolchain(first, cwd))) throw Failure.cancelled();
  if (!program) {
    const cause = isBareName(first)
      ? `the program ${first} is not on the PATH`
      : `there is no program ${path.resolve(cwd, first)}`;
    throw new Error(`${cause}, so "${title}" cannot start. Install or build it, or correct the command`);
  }

  const scope = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(cwd)) ?? vscode.TaskScope.Workspace;
  const execution = new vscode.ProcessExecution(program, args, { cwd, env });
  const task = new vscode.Task({ type: "process" }, scope, title, "replayd", execution, []);
  task.presentationOptions = { focus: true, showReuseMessage: false };
  return awaitTask(task, signal);
}

/** The same, for a command that must succeed. */
export async function runToSuccess(
  context: vscode.ExtensionContext,
  command: TerminalCommand,
  signal: AbortSignal,
): Promise<void> {
  const status = await runInTerminal(context, command, signal);
  if (signal.aborted || status === undefined) throw Failure.cancelled();
  if (status !== 0) throw new Error(`the task "${command.title}" failed. The terminal has its output`);
}

async function awaitTask(task: vscode.Task, signal: AbortSignal): Promise<number | undefined> {
  const listeners: vscode.Disposable[] = [];
  const listen = <Event extends { execution: vscode.TaskExecution }>(
    subscribe: vscode.Event<Event>,
    handle: (event: Event) => void,
  ) => listeners.push(subscribe((event) => event.execution.task === task && handle(event)));
  let status: number | undefined;
  let stop = () => {};
  const onAbort = () => stop();
  signal.addEventListener("abort", onAbort);
  listen(vscode.tasks.onDidStartTaskProcess, ({ execution, processId }) => {
    stop = () => kill(execution, processId);
    if (signal.aborted) stop();
  });
  listen(vscode.tasks.onDidEndTaskProcess, ({ exitCode }) => (status = exitCode));
  const ended = new Promise((resolve) => listen(vscode.tasks.onDidEndTask, resolve));
  try {
    await vscode.tasks.executeTask(task);
    await ended;
    return status;
  } finally {
    signal.removeEventListener("abort", onAbort);
    for (const listener of listeners) listener.dispose();
  }
}

/** Outside Windows, closing a terminal only sends a signal that a game may ignore. */
function kill(execution: vscode.TaskExecution, processId: number): void {
  if (process.platform === "win32") return execution.terminate();
  try {
    // A terminal's process leads a group of its own.
    process.kill(-processId, "SIGKILL");
  } catch {
    // It has just ended.
  }
}
