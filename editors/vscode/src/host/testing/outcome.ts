import * as vscode from "vscode";
import { visible } from "../../shared/plain";
import type { Verdict, VerifiedRecording } from "../../shared/protocol";
import { explain, fieldText, plural, shorten, verdictDetail } from "../../shared/wording";

const showDivergenceCommand = "replayd.showDivergence";
const [mostFields, mostCharacters] = [10, 200];

/** A failure's message, with the step, the fields and a link into the replay editor. */
export function divergenceMessage(uri: vscode.Uri, verdict: Verdict): vscode.TestMessage {
  // A bracket would end the link.
  const query = encodeURIComponent(JSON.stringify([uri.toString()])).replaceAll("(", "%28").replaceAll(")", "%29");
  const link = `command:${showDivergenceCommand}?${query}`;
  // A code block is drawn after the message has been measured, and would be cut off.
  const evidence = visible(describeEvidence(verdict))
    .split("\n")
    .map((line) => line.trim() && asCode(line.trim()))
    .join("  \n");
  const markdown = new vscode.MarkdownString(`${verdict.headline}\n\n[Show the divergence](${link})\n\n${evidence}`);
  markdown.isTrusted = { enabledCommands: [showDivergenceCommand] };
  return new vscode.TestMessage(markdown);
}

/** Why a recording neither passed nor diverged. A message that is not Markdown is shown in a terminal. */
export function uncheckedMessage({ verdict, problem }: VerifiedRecording, trusted: boolean): vscode.TestMessage {
  const lines = verdict ? [verdict.headline, ...verdict.details.map(({ text }) => text)] : [];
  if (problem)
    lines.push((problem.kind === "noTarget" ? "This recording has no target. " : "") + explain(problem, trusted));
  return new vscode.TestMessage(visible(lines.join("\n")));
}

/** What a recording or a target wrote stays text, between more backticks than it holds. */
function asCode(line: string): string {
  const ticks = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${ticks} ${line} ${ticks}`;
}

function describeEvidence(verdict: Verdict): string {
  const { fields, fieldCount, pair, sides, details } = verdict;
  const short = (value: string | null) => value && shorten(value, mostCharacters);
  const shown = fields.slice(0, mostFields);
  return [
    verdictDetail(verdict),
    `A: ${sides[pair[0]]?.label}\nB: ${sides[pair[1]]?.label}`,
    shown.map(({ path, a, b }) => fieldText(path, short(a), short(b))).join("\n"),
    fieldCount > shown.length && `and ${plural(fieldCount - shown.length, "more field")}`,
    ...details.map(({ text }) => text),
  ]
    .filter(Boolean)
    .join("\n\n");
}
