import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";
import { split } from "shlex";

export const configName = "replayd.json";

export interface TargetEntry {
  name?: string;
  files?: string[];
  command: string[];
}

/** Splits as a shell would. On Windows a backslash separates folders, and escapes nothing. */
export function splitCommand(line: string, platform = process.platform): string[] {
  if (platform !== "win32") return split(line);
  return split(line.replaceAll("\\", "\0")).map((word) => word.replaceAll("\0", "\\"));
}

/** A "files" pattern that matches just this path. */
export function literalPattern(relativePath: string): string {
  return relativePath.replace(/[*?[\]{}\\]/g, "\\$&");
}

/** Adds a target to a replayd.json, or replaces the command of the same one. Comments stay. */
export function withTarget(text: string, entry: TargetEntry): string {
  if (text.trim() === "") return `${JSON.stringify({ targets: [entry] }, null, 2)}\n`;
  const errors: ParseError[] = [];
  const config = parse(text, errors, { allowTrailingComma: true }) as { targets?: unknown } | null;
  const targets = config?.targets ?? [];
  if (errors.length > 0 || !Array.isArray(targets)) throw new Error(`${configName} has errors; mend them first`);
  const index = (targets as (Partial<TargetEntry> | null)[]).findIndex((other) => other?.name === entry.name && String(other?.files) === String(entry.files));
  const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } };
  return applyEdits(text, index < 0 ? modify(text, ["targets", -1], entry, options) : modify(text, ["targets", index, "command"], entry.command, options));
}
