// The daemon's advice on checksum logs names flags. In an editor the same options are set in replayd.json,
// except for a shift, which belongs to one comparison.

import type { ChecksumlogOptions } from "./protocol";

export type LogOption = keyof ChecksumlogOptions;

const optionsByFlag: Record<string, LogOption> = {
  pattern: "pattern", step: "step", checksum: "checksums", radix: "radix", "step-radix": "stepRadix", match: "match", "max-rollback": "maxRollback",
};
const flag = /(?:pass )?--log-(pattern|step-radix|step|checksum|radix|match|max-rollback)\b/g;

/** The options that a message says would settle it. */
export function logOptionsIn(message: string): LogOption[] {
  return [...new Set([...message.matchAll(flag)].flatMap(([, name = ""]) => optionsByFlag[name] ?? []))];
}

/** Rewords a message for a reader who has no flags. */
export function forEditor(message: string): string {
  return message
    .replace(flag, (whole, name: string) => `${whole.startsWith("pass") ? "set " : ""}log.${optionsByFlag[name]}`)
    .replace(/(?:([Pp])ass )?(--shift(?: -?\d+)?)/g, (_, verb: string | undefined, shift: string) => `${{ P: "Run ", p: "run " }[verb ?? ""] ?? ""}"replayd bisect ${shift}" in a terminal`);
}
