// "Debug this step in my code": one step of a fresh target, under the debugger for its language.

import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { CallOptions } from "../../shared/bridge";
import { Failure } from "../../shared/failure";
import { currentOrigin } from "../../shared/origin";
import { plainText } from "../../shared/plain";
import type { Debuggee, Stepped } from "../../shared/protocol";
import { locate } from "../blame/places";
import { requireTrust } from "../commands/prompts";
import { reportingErrors, withProgress } from "../notify";
import type { Services } from "../services";
import type { Session } from "../session";
import { configurationFor } from "./attachConfiguration";
import { Attachment } from "./attachment";
import { yieldingFrame } from "./frame";
import { describeOutcome } from "./outcome";

/** A target that dies takes its debug session with it, a moment before the daemon can say why. */
const exitReportMs = 2000;

/** What to debug. */
interface Request {
  uri: vscode.Uri;
  /** With none, it is the first that diverges or fails. */
  step?: number;
  /** An index into the verdict's sides. With none, it is the recording on its own target. */
  side?: number;
  /** A line that gets a breakpoint while the step is debugged. */
  stopAt?: vscode.Location;
}

/** There is one at a time, since Node has one port for debuggers. */
let current: { replaced: AbortController; done: Promise<unknown> } | undefined;

export function debugInOwnCode(services: Services, uri: vscode.Uri, step?: number): Promise<void> {
  return debug(services, { uri, step });
}

/** Stops on the guilty line, at its step, in the build whose source that is. */
export async function debugAtOrigin(services: Services, uri: vscode.Uri): Promise<void> {
  const session = services.editors.find(uri)?.session;
  const origin = session && currentOrigin(session.state);
  if (!session || !origin) throw Failure.of("request", "no line is known. Choose Find the Line first.");
  const side = session.state.check.verdict?.pair[origin.side === "a" ? 0 : 1];
  await debug(services, { uri, step: origin.step, side, stopAt: locate(session, origin) });
}

async function debug(services: Services, request: Request): Promise<void> {
  if (!requireTrust()) return;
  const earlier = current;
  const replaced = new AbortController();
  earlier?.replaced.abort();
  const run = () => withBreakpoint(request.stopAt, () => debugStep(services, request, replaced.signal));
  const result = Promise.resolve(earlier?.done).then(run);
  current = { replaced, done: result.catch(() => undefined) };
  const stepped = await result;
  if (stepped) void reportingErrors(() => announce(services, request, stepped));
}

async function withBreakpoint<T>(location: vscode.Location | undefined, work: () => Promise<T>): Promise<T> {
  const own = location ? [new vscode.SourceBreakpoint(location)] : [];
  vscode.debug.addBreakpoints(own);
  try {
    return await work();
  } finally {
    vscode.debug.removeBreakpoints(own);
  }
}

async function debugStep(services: Services, request: Request, replaced: AbortSignal): Promise<Stepped | undefined> {
  // This pins the tab. A preview would give way to the user's source, and take the process with it.
  const { session } = await services.editors.open(request.uri);
  await session.ready();
  if (session.state.status?.target?.builtIn) {
    throw Failure.of("request", "this recording is of replayd's built-in game, so it runs no code of yours");
  }
  if (session.state.status?.playing) await session.request("replay/pause", {});
  const { connection, player, debuggee } = await withProgress("Preparing the step", ({ signal, onProgress }) =>
    prepare(session, request, { signal: AbortSignal.any([signal, replaced]), onProgress }),
  );
  const held = { player, pid: debuggee.pid };
  const attachment = new Attachment();
  try {
    const config = await configurationFor(debuggee);
    if (!config) return undefined;
    for (const note of debuggee.notes) void vscode.window.showWarningMessage(plainText(note));
    const hasBreakpoint = await withProgress(`Attaching to process ${debuggee.pid}`, ({ signal }) =>
      attachment.start(folderOf(session), config, AbortSignal.any([signal, replaced])),
    );
    const over = AbortSignal.any([attachment.ended, replaced]);
    if (!hasBreakpoint && !(await Promise.race([askToRun(debuggee), aborted(over)]))) return undefined;
    await attachment.settled(replaced);
    if (over.aborted) return undefined;
    const abandoned = aborted(attachment.ended).then(() => setTimeout(exitReportMs, undefined));
    const run = () => Promise.race([connection.request("replay/debugRun", held), aborted(replaced), abandoned]);
    return await yieldingFrame(run);
  } finally {
    // Detaching comes first, as a process that a debugger holds may not be able to end.
    await Promise.race([attachment.stop(), setTimeout(exitReportMs)]);
    // It fails only if the player has gone, and the process with it.
    await connection.request("replay/debugEnd", held).catch(() => undefined);
  }
}

function folderOf(session: Session): vscode.WorkspaceFolder | undefined {
  const config = session.state.status?.target?.config;
  const file = config ? vscode.Uri.file(config) : vscode.Uri.parse(session.uri);
  return vscode.workspace.getWorkspaceFolder(file) ?? vscode.workspace.workspaceFolders?.[0];
}

async function prepare(session: Session, { step, side }: Request, options: Required<CallOptions>) {
  const settled = step === undefined ? await Promise.race([session.settled(), aborted(options.signal)]) : undefined;
  const verdict = settled?.check.verdict;
  return session.withSides(async (connection, sides) => {
    const params = { ...sides, side, step: step ?? verdict?.step ?? undefined };
    const debuggee = await connection.request("replay/debugPrepare", params, options);
    if (verdict?.outcome === "diverged" && !verdict.exact) {
      const note = `Step ${debuggee.step} is the first that is known to differ.`;
      debuggee.notes.push(`${note} The checksums are sparse, so the cause may be earlier.`);
    }
    return { connection, player: sides.player, debuggee };
  });
}

async function aborted(signal: AbortSignal): Promise<undefined> {
  if (!signal.aborted) await once(signal, "abort");
}

async function askToRun({ step }: Debuggee): Promise<boolean> {
  const run = `Run Step ${step}`;
  const message = `The target waits before step ${step}, but has no breakpoint. Set one, then run the step.`;
  return (await vscode.window.showWarningMessage(message, run, "Cancel")) === run;
}

async function announce(services: Services, request: Request, stepped: Stepped): Promise<void> {
  const { faithful, message } = describeOutcome(stepped);
  const show = faithful ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  if (await show(message, "Debug Again")) await debug(services, { ...request, step: stepped.step });
}
