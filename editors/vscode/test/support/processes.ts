import { spawnSync } from "node:child_process";

export function isRunning(id: number): boolean {
  // A process that has ended, and that nothing has waited for, has the state Z.
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(id)], { encoding: "utf8" }).stdout);
}
