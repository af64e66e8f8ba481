// Lets a test hold some of a game's processes in the middle of a step.

import { appendFileSync, existsSync } from "node:fs";

/**
 * Waits while the folder has a file that is named after this kind of process, and adds its id to the file "held".
 * @param {string} folder holds the workspace.
 */
export function waitAtGate(folder) {
  const gate = `${folder}/${kindOfProcess(folder)}`;
  if (!existsSync(gate)) return;
  appendFileSync(`${folder}/held`, `${process.pid}\n`);
  while (existsSync(gate)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
}

/** @param {string} folder */
function kindOfProcess(folder) {
  if (Symbol.for("replayd.tracer") in globalThis) return "traced";
  // The code from before an edit runs from a temporary folder.
  return import.meta.dirname.startsWith(folder) ? "plain" : "old";
}
