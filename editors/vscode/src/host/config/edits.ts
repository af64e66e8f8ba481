// Changes to the text of a replayd.json. Its comments stay.

import { posix } from "node:path";
import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";
import type { LogOption } from "../../shared/advice";

export const configName = "replayd.json";

export interface TargetEntry {
  name?: string;
  files?: string[];
  command: string[];
}

interface ReadEntry {
  files: unknown;
  log: object;
}

const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

function entriesIn<Entry>(text: string, key: "targets" | "read"): (Partial<Entry> | null)[] {
  const errors: ParseError[] = [];
  const entries = (parse(text, errors, { allowTrailingComma: true }) as Record<string, unknown> | null)?.[key] ?? [];
  if (errors.length > 0 || !Array.isArray(entries)) throw new Error(`${configName} has errors; mend them first`);
  return entries as (Partial<Entry> | null)[];
}

/** A "files" pattern that matches just this path. */
export function literalPattern(relativePath: string): string {
  return relativePath.replace(/[*?[\]{}\\]/g, "\\$&");
}

/** Adds a target to a replayd.json, or replaces the command of the same one. */
export function withTarget(text: string, entry: TargetEntry): string {
  if (text.trim() === "") return `${JSON.stringify({ targets: [entry] }, null, 2)}\n`;
  const index = entriesIn<TargetEntry>(text, "targets").findIndex((other) => other?.name === entry.name && String(other?.files) === String(entry.files));
  return applyEdits(text, index < 0 ? modify(text, ["targets", -1], entry, options) : modify(text, ["targets", index, "command"], entry.command, options));
}

/** Sets one option for a log in a replayd.json. */
export function withLogOption(text: string, relativePath: string, option: LogOption, value: unknown): string {
  const source = text.trim() === "" ? "{}\n" : text;
  const entries = entriesIn<ReadEntry>(source, "read");
  const files = [literalPattern(relativePath)];
  const matches = (pattern: unknown) => typeof pattern === "string" && posix.matchesGlob(pattern.includes("/") ? relativePath : posix.basename(relativePath), posix.normalize(pattern));
  const isOwn = (entry?: Partial<ReadEntry> | null) => String(entry?.files) === String(files);
  const index = entries.findIndex((entry) => isOwn(entry) || (Array.isArray(entry?.files) && entry.files.some(matches)));
  const present = entries[index];
  // A file gets the first entry that matches, so a new one goes first, and takes over what a wider one said.
  const edits = isOwn(present)
    ? modify(source, ["read", index, "log", option], value, options)
    : modify(source, ["read", 0], { ...present, files, log: { ...present?.log, [option]: value } }, { ...options, isArrayInsertion: true });
  return applyEdits(source, edits);
}
