// Changes to the text of a replayd.json. Its comments stay.

import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";
import type { ChecksumlogOptions, Placement } from "../../shared/protocol";

export type LogOption = keyof ChecksumlogOptions;

export interface TargetEntry {
  name?: string;
  files?: string[];
  command: string[];
}

const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

/** Throws if the text is not safe to edit. */
function checkedList<Entry>(text: string, key: "targets" | "read"): (Partial<Entry> | null)[] {
  const errors: ParseError[] = [];
  const entries = (parse(text, errors, { allowTrailingComma: true }) as Record<string, unknown> | null)?.[key] ?? [];
  if (errors.length > 0 || !Array.isArray(entries)) {
    throw new Error("replayd.json has errors, so it was not changed. Correct them, and try again");
  }
  return entries as (Partial<Entry> | null)[];
}

/** Adds a target to a replayd.json, or replaces the command of the same one. */
export function withTarget(text: string, entry: TargetEntry): string {
  if (text.trim() === "") return `${JSON.stringify({ targets: [entry] }, null, 2)}\n`;
  const index = checkedList<TargetEntry>(text, "targets").findIndex(
    (other) => other?.name === entry.name && String(other?.files) === String(entry.files),
  );
  return applyEdits(
    text,
    index < 0
      ? modify(text, ["targets", -1], entry, options)
      : modify(text, ["targets", index, "command"], entry.command, options),
  );
}

/** Sets one option for a log in a replayd.json. */
export function withLogOption(
  text: string,
  { pattern, read, readEntry }: Placement,
  option: LogOption,
  value: unknown,
): string {
  const source = text.trim() === "" ? "{}\n" : text;
  checkedList(source, "read");
  if (readEntry !== undefined)
    return applyEdits(source, modify(source, ["read", readEntry, "log", option], value, options));
  // A file gets the first entry that matches, so a new one goes first, and takes over what a wider one said.
  const entry = { files: [pattern], ...read, log: { ...read?.log, [option]: value } };
  return applyEdits(source, modify(source, ["read", 0], entry, { ...options, isArrayInsertion: true }));
}
