import { split } from "shlex";

/** Splits as a shell would. On Windows a backslash separates folders, and escapes nothing. */
export function splitCommand(line: string, platform = process.platform): string[] {
  if (platform !== "win32") return split(line);
  return split(line.replaceAll("\\", "\0")).map((word) => word.replaceAll("\0", "\\"));
}
