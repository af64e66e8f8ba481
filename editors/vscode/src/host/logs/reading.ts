import { posix } from "node:path";
import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";
import type { LogOption } from "../../shared/logs";
import { configName, literalPattern } from "../commands/config";

type Entry = { files?: unknown; log?: object } | null | undefined;

/** Sets one option for a log in a replayd.json. Comments stay. */
export function withLogOption(text: string, relativePath: string, option: LogOption, value: unknown): string {
  const source = text.trim() === "" ? "{}\n" : text;
  const errors: ParseError[] = [];
  const entries = (parse(source, errors, { allowTrailingComma: true }) as { read?: unknown } | null)?.read ?? [];
  if (errors.length > 0 || !Array.isArray(entries)) throw new Error(`${configName} has errors; mend them first`);
  const files = [literalPattern(relativePath)];
  const matches = (pattern: unknown) => typeof pattern === "string" && posix.matchesGlob(pattern.includes("/") ? relativePath : posix.basename(relativePath), posix.normalize(pattern));
  const isOwn = (entry: Entry) => String(entry?.files) === String(files);
  const index = (entries as Entry[]).findIndex((entry) => isOwn(entry) || (Array.isArray(entry?.files) && entry.files.some(matches)));
  const present = (entries as Entry[])[index];
  const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } };
  // A file gets the first entry that matches, so a new one goes first, and takes over what a wider one said.
  const edits = isOwn(present)
    ? modify(source, ["read", index, "log", option], value, options)
    : modify(source, ["read", 0], { ...present, files, log: { ...present?.log, [option]: value } }, { ...options, isArrayInsertion: true });
  return applyEdits(source, edits);
}
