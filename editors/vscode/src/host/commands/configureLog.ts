import * as vscode from "vscode";
import type { EditorProblem } from "../../shared/failure";
import { plainLabel } from "../../shared/plain";
import { withLogOption, type LogOption } from "../config/edits";
import { editConfig } from "../config/file";
import { fileName } from "../players";
import type { Services } from "../services";
import type { Session } from "../session";
import { recordingName } from "./prompts";

interface Question {
  prompt: string;
  /** Gives nothing for an answer that cannot be right. */
  read: (answer: string) => unknown;
}

const text = (answer: string) => answer.trim() || undefined;
const names = (answer: string) => text(answer)?.split(/\s*,\s*/);
const radix = (answer: string) => [10, 16].find((each) => each === Number(answer));
const count = (answer: string) => (/^\s*[1-9]\d*\s*$/.test(answer) ? Number(answer) : undefined);

const questions: Record<LogOption, Question> = {
  step: { prompt: "The column, key or word that gives the step", read: text },
  checksums: { prompt: "The columns, keys or words that give checksums, with commas between", read: names },
  state: { prompt: "The names of other values that are game state, with commas between", read: names },
  ignore: { prompt: "The names of values that are not game state, with commas between", read: names },
  pattern: {
    prompt: "A regular expression for the lines, such as frame (?P<step>\\d+): (?P<checksum>\\w+)",
    read: text,
  },
  radix: { prompt: "The radix of the checksums: 10 or 16", read: radix },
  stepRadix: { prompt: "The radix of the steps: 10 or 16", read: radix },
  match: { prompt: "Which of the file's matches to take, from 1", read: count },
  maxRollback: { prompt: "The most steps that a rollback rewrites", read: count },
};

/** Asks for an option, first offering the one that a problem's remedy names, and writes it into replayd.json. */
export async function configureLog({ daemon }: Services, session: Session, problem?: EditorProblem): Promise<void> {
  const { action, value } = problem?.remedy ?? {};
  const options = Object.entries(questions).map(([option, { prompt }]) => ({
    label: `log.${option}`,
    detail: prompt,
    option: option as LogOption,
  }));
  const items = [
    ...options.filter(({ label }) => label === action),
    ...options.filter(({ label }) => label !== action),
  ];
  const chosen = await vscode.window.showQuickPick(items, { title: "Set an Option for Reading the Log" });
  if (!chosen) return;
  const { prompt, read } = questions[chosen.option];
  const answer = await vscode.window.showInputBox({
    title: `Set ${chosen.label}`,
    prompt,
    // A value that could be game state is settled by either option.
    value: chosen.label === action || (action === "log.state" && chosen.option === "ignore") ? value : undefined,
    ignoreFocusOut: true,
    validateInput: (each) => (read(each) ? undefined : prompt),
  });
  if (answer === undefined) return;
  const logs = await chooseLogs(session, problem);
  for (const log of logs)
    await editConfig(daemon, log, (text, placement) => withLogOption(text, placement, chosen.option, read(answer)));
  // The daemon watches replayd.json only for the files that it could open.
  if (logs.length > 0 && (session.state.failure ?? session.state.check.problem)) await session.runAgain();
}

/** Peers' logs mostly have one shape, so all are offered. */
async function chooseLogs(session: Session, problem?: EditorProblem): Promise<vscode.Uri[]> {
  const all = [session.uri, ...(session.memory.comparison.others ?? [])].filter((uri) => !recordingName.test(uri));
  if (all.length < 2) return [problem?.path ? vscode.Uri.file(problem.path) : vscode.Uri.parse(all[0] ?? session.uri)];
  const items = all.map((uri) => ({
    label: plainLabel(fileName(uri)),
    description: plainLabel(vscode.workspace.asRelativePath(vscode.Uri.parse(uri))),
    picked: true,
    uri,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "For which logs?",
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return (picked ?? []).map(({ uri }) => vscode.Uri.parse(uri));
}
