// The launch configuration that attaches the user's own debugger to a waiting target.

import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { plainText } from "../../shared/plain";
import type { Debuggee } from "../../shared/protocol";
import { extensionFor, inspectorPort, isJsDebug, isPortTaken } from "./debuggers";

/** Gives nothing if the debugger is missing, and has then said so. */
export async function configurationFor(debuggee: Debuggee): Promise<vscode.DebugConfiguration | undefined> {
  const { attach, step, notes } = debuggee;
  if (!attach) throw Failure.of("config", notes.join(" "));
  const given = attach as Partial<vscode.DebugConfiguration>;
  const { type } = given;
  if (typeof type !== "string") {
    throw Failure.of("config", `the target's "attach" in replayd.json needs a "type", as in launch.json`);
  }
  if (!isInstalled(type)) return void offerToInstall(type);
  const wakesById = isJsDebug(type) && /^\d+$/.test(String(given.processId));
  if (wakesById && (await isPortTaken(inspectorPort))) {
    const cause = `another program has port ${inspectorPort}, which Node opens for its debugger.`;
    const remedy = `End that program, or give the target an "attach" configuration in replayd.json.`;
    throw Failure.of("request", `${cause} ${remedy}`);
  }
  const defaults = isJsDebug(type) ? { skipFiles: ["<node_internals>/**"] } : {};
  return { request: "attach", ...defaults, ...given, type, name: `Step ${step}` };
}

function isInstalled(type: string): boolean {
  type Manifest = { contributes?: { debuggers?: { type?: string }[] } };
  const debuggers = vscode.extensions.all.flatMap(
    ({ packageJSON }) => (packageJSON as Manifest).contributes?.debuggers,
  );
  return debuggers.some((offered) => offered?.type === type);
}

async function offerToInstall(type: string): Promise<void> {
  const extension = extensionFor(type);
  const needed = extension
    ? `the ${extension.name} extension (${extension.id})`
    : `an extension with the "${type}" debugger, which its "attach" in replayd.json asks for`;
  const message = plainText(`To debug this target, install or enable ${needed}.`);
  if (!(await vscode.window.showErrorMessage(message, "Show Extensions"))) return;
  const query = extension ? `@id:${extension.id}` : `@category:debuggers ${type}`;
  await vscode.commands.executeCommand("workbench.extensions.search", query);
}
