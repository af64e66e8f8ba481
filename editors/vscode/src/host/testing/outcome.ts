import * as vscode from "vscode";
import type { Verdict } from "../../shared/protocol";
import { plural, verdictDetail, verdictHeadline } from "../../shared/wording";

export const showDivergenceCommand = "replayd.showDivergence";
const [mostFields, mostCharacters] = [10, 200];

/** A failure's message, with the step, the fields and a link into the replay editor. */
export function divergenceMessage(uri: vscode.Uri, verdict: Verdict): vscode.TestMessage {
  const link = `command:${showDivergenceCommand}?${encodeURIComponent(JSON.stringify([uri.toString()])).replace(/[()]/g, (bracket) => (bracket === "(" ? "%28" : "%29"))}`;
  // What a recording or a target wrote goes only in the code block, behind a fence that it cannot close.
  const evidence = describeEvidence(verdict);
  const fence = "`".repeat(Math.max(2, ...(evidence.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const markdown = new vscode.MarkdownString(`${verdictHeadline(verdict)}\n\n[Show the divergence](${link})\n\n${fence}text\n${evidence}\n${fence}`);
  markdown.isTrusted = { enabledCommands: [showDivergenceCommand] };
  return new vscode.TestMessage(markdown);
}

function describeEvidence(verdict: Verdict): string {
  const { fields, fieldCount, pair, sides, notes } = verdict;
  const short = (value: string | null) => (value === null ? "absent" : value.length > mostCharacters ? `${value.slice(0, mostCharacters)}…` : value);
  const shown = fields.slice(0, mostFields);
  return [
    verdictDetail(verdict),
    `A: ${sides[pair[0]]?.label}\nB: ${sides[pair[1]]?.label}`,
    shown.map(({ path, a, b }) => `${path || "state"}\n  A: ${short(a)}\n  B: ${short(b)}`).join("\n"),
    fieldCount > shown.length && `and ${plural(fieldCount - shown.length, "more field")}`,
    ...notes,
  ].filter(Boolean).join("\n\n");
}
