// Lets a test hold some of a game's processes in the middle of a step.

import { appendFileSync, existsSync } from "node:fs";

/** It holds the workspace. A path in the source would make it one of the target's own folders. */
const folder = process.env.GATE_FOLDER ?? "";

/** Waits while the folder has a file that is named after this kind of process, and adds its id to the file "held". */
export function waitAtGate() {
  const gate = `${folder}/${kindOfProcess()}`;
  if (!existsSync(gate)) return;
  appendFileSync(`${folder}/held`, `${process.pid}\n`);
  while (existsSync(gate)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
}

function kindOfProcess() {
  if (Symbol.for("replayd.tracer") in globalThis) return "traced";
  // The code from before an edit runs from a temporary folder.
  return import.meta.dirname.startsWith(folder) ? "plain" : "old";
}
