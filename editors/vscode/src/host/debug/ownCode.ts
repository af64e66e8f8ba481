// "Debug this step in my code": one step of a fresh target, under the debugger for its language.

import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { CallOptions } from "../../shared/bridge";
import { Failure } from "../../shared/failure";
import { plainText } from "../../shared/plain";
import type { Debuggee, Stepped } from "../../shared/protocol";
import { requireTrust } from "../commands/prompts";
import { reportingErrors, withProgress } from "../notify";
import type { Services } from "../services";
import type { Session } from "../session";
import { Attachment } from "./attachment";
import { extensionFor, inspectorPort, isJsDebug, isPortTaken } from "./debuggers";
import { yieldingFrame } from "./frame";
import { describeOutcome } from "./outcome";

/** A target that dies takes its debug session with it, a moment before the daemon can say why. */
const lastWordsMs = 2000;

/** There is one at a time, since Node has one port for debuggers. */
let current: { replaced: AbortController; done: Promise<unknown> } | undefined;

/** With no step, it takes the first that diverges or fails. */
export async function debugInOwnCode(services: Services, uri: vscode.Uri, step?: number): Promise<void> {
  if (!requireTrust()) return;
  const [earlier, replaced] = [current, new AbortController()];
  earlier?.replaced.abort();
  const result = Promise.resolve(earlier?.done).then(() => debugStep(services, uri, step, replaced.signal));
  current = { replaced, done: result.catch(() => undefined) };
  const stepped = await result;
  if (stepped) void reportingErrors(() => announce(services, uri, stepped));
}

async function debugStep(services: Services, uri: vscode.Uri, step: number | undefined, replaced: AbortSignal): Promise<Stepped | undefined> {
  // This pins the tab. A preview would give way to the user's source, and take the process with it.
  const { session } = await services.editors.open(uri);
  if (session.state.status?.playing) await session.request("replay/pause", {});
  const { connection, player, debuggee } = await withProgress("Preparing the step", ({ signal, onProgress }) =>
    prepare(session, step, { signal: AbortSignal.any([signal, replaced]), onProgress }),
  );
  const held = { player, pid: debuggee.pid };
  const attachment = new Attachment();
  try {
    const config = await configurationFor(debuggee);
    if (!config) return undefined;
    const target = session.state.status?.target?.config;
    const folder = vscode.workspace.getWorkspaceFolder(target ? vscode.Uri.file(target) : uri) ?? vscode.workspace.workspaceFolders?.[0];
    for (const note of debuggee.notes) void vscode.window.showWarningMessage(plainText(note));
    const hasBreakpoint = await withProgress(`Attaching to process ${debuggee.pid}`, ({ signal }) => attachment.start(folder, config, AbortSignal.any([signal, replaced])));
    const over = AbortSignal.any([attachment.ended, replaced]);
    if (!hasBreakpoint && !(await Promise.race([askToRun(debuggee), aborted(over)]))) return undefined;
    await attachment.settled(replaced);
    if (over.aborted) return undefined;
    const abandoned = aborted(attachment.ended).then(() => setTimeout(lastWordsMs, undefined));
    return await yieldingFrame(() => Promise.race([connection.request("replay/debugRun", held), aborted(replaced), abandoned]));
  } finally {
    // Detaching comes first, as a process that a debugger holds may not be able to end.
    await Promise.race([attachment.stop(), setTimeout(lastWordsMs)]);
    // It fails only if the player has gone, and the process with it.
    await connection.request("replay/debugEnd", held).catch(() => undefined);
  }
}

async function prepare(session: Session, step: number | undefined, options: Required<CallOptions>) {
  const verdict = step === undefined ? (await Promise.race([session.settled(), aborted(options.signal)]))?.check.verdict : undefined;
  return session.withPlayer(async (connection, player) => {
    const debuggee = await connection.request("replay/debugPrepare", { player, step: step ?? verdict?.step ?? undefined }, options);
    if (verdict?.outcome === "diverged" && !verdict.exact) debuggee.notes.push(`Step ${debuggee.step} is the first that is known to differ. The checksums are sparse, so the cause may be earlier.`);
    return { connection, player, debuggee };
  });
}

async function aborted(signal: AbortSignal): Promise<undefined> {
  if (!signal.aborted) await once(signal, "abort");
}

/** Gives nothing if the debugger is missing, and has then said so. */
async function configurationFor({ attach, step, notes }: Debuggee): Promise<vscode.DebugConfiguration | undefined> {
  if (!attach) throw Failure.of("config", notes.join(" "));
  const given = attach as Partial<vscode.DebugConfiguration>;
  const { type } = given;
  if (typeof type !== "string") throw Failure.of("config", `the target's "attach" in replayd.json needs a "type", as in launch.json`);
  if (!isInstalled(type)) return void offerToInstall(type);
  if (isJsDebug(type) && /^\d+$/.test(String(given.processId)) && (await isPortTaken(inspectorPort))) {
    throw Failure.of("request", `another program has port ${inspectorPort}, which Node opens for its debugger. End that program, or give the target an "attach" configuration in replayd.json.`);
  }
  return { request: "attach", ...(isJsDebug(type) && { skipFiles: ["<node_internals>/**"] }), ...given, type, name: `Step ${step}` };
}

function isInstalled(type: string): boolean {
  type Manifest = { contributes?: { debuggers?: { type?: string }[] } };
  return vscode.extensions.all.some(({ packageJSON }) => (packageJSON as Manifest).contributes?.debuggers?.some((offered) => offered.type === type));
}

async function offerToInstall(type: string): Promise<void> {
  const extension = extensionFor(type);
  const message = extension
    ? `To debug this target, install or enable the ${extension.name} extension (${extension.id}).`
    : `To debug this target, install or enable an extension with the "${type}" debugger, which its "attach" in replayd.json asks for.`;
  if (await vscode.window.showErrorMessage(plainText(message), "Show Extensions")) {
    await vscode.commands.executeCommand("workbench.extensions.search", extension ? `@id:${extension.id}` : `@category:debuggers ${type}`);
  }
}

async function askToRun({ step }: Debuggee): Promise<boolean> {
  const run = `Run Step ${step}`;
  return (await vscode.window.showWarningMessage(`The target waits before step ${step}, but has no breakpoint. Set one in its code, then run the step.`, run, "Cancel")) === run;
}

async function announce(services: Services, uri: vscode.Uri, stepped: Stepped): Promise<void> {
  const { faithful, message } = describeOutcome(stepped);
  const show = faithful ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  if (await show(message, "Debug Again")) await debugInOwnCode(services, uri, stepped.step);
}
