// The daemon's advice on checksum logs names flags. In an editor the same options are set in replayd.json.

import type { ChecklogOptions } from "./protocol";

export type LogOption = keyof ChecklogOptions;

const optionsByFlag: Record<string, LogOption> = {
  pattern: "pattern", step: "step", checksum: "checksums", radix: "radix", "step-radix": "stepRadix", match: "match", "max-rollback": "maxRollback",
};
const flag = /(?:pass )?--log-(pattern|step-radix|step|checksum|radix|match|max-rollback)\b/g;

/** The options that a message says would settle it. */
export function logOptionsIn(message: string): LogOption[] {
  return [...new Set([...message.matchAll(flag)].flatMap(([, name = ""]) => optionsByFlag[name] ?? []))];
}

export function withLogOptions(message: string): string {
  return message.replace(flag, (whole, name: string) => `${whole.startsWith("pass") ? "set " : ""}log.${optionsByFlag[name]}`);
}
