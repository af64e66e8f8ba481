import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Emitter } from "../../shared/emitter";
import { Failure } from "../../shared/failure";
import { isJsDebug } from "./debuggers";
import type { DapMessage } from "./messages";
import { Readiness } from "./readiness";

/** A breakpoint may be placed late, once a source map has loaded, or never, if it is in another program. */
const verifyPatienceMs = 2000;

/** The user's own debugger on one process. */
export class Attachment {
  private readonly mark = randomUUID();
  private readonly changed = new Emitter();
  private readonly readiness: Readiness[] = [];
  private readonly ending = new AbortController();
  /** Aborted when the debug session has ended. */
  readonly ended = this.ending.signal;
  private root?: vscode.DebugSession;
  private readonly listeners = [
    vscode.debug.registerDebugAdapterTrackerFactory("*", {
      createDebugAdapterTracker: (session) => this.track(session),
    }),
    vscode.debug.onDidTerminateDebugSession(({ id }) => id === this.root?.id && this.ending.abort()),
  ];

  /** Resolves once the breakpoints are set, and says whether the process has any of them. */
  async start(
    folder: vscode.WorkspaceFolder | undefined,
    config: vscode.DebugConfiguration,
    signal: AbortSignal,
  ): Promise<boolean> {
    let refused = false;
    void Promise.resolve(
      vscode.debug.startDebugging(
        folder,
        { ...config, replaydAttachment: this.mark },
        { suppressSaveBeforeStart: true },
      ),
    )
      .catch(() => false)
      .then((started) => {
        refused = !started;
        this.changed.fire();
      });
    const ready = () => this.readiness.length > 0 && this.readiness.every(({ ready }) => ready);
    await this.until(() => refused || ready(), signal);
    const verified = () => this.readiness.flatMap(({ verified }) => verified);
    if (!refused) await this.until(() => verified().every(Boolean), signal, verifyPatienceMs);
    if (signal.aborted) throw Failure.cancelled();
    if (refused || this.ended.aborted) {
      const cause = `the "${config.type}" debugger did not attach, so the step was not run.`;
      throw Failure.of("request", `${cause} To change how it attaches, set the target's "attach" in replayd.json.`);
    }
    return verified().some(Boolean);
  }

  /** Waits for breakpoints that the user has just changed. */
  settled(signal: AbortSignal): Promise<void> {
    return this.until(() => this.readiness.every(({ ready }) => ready), signal);
  }

  async stop(): Promise<void> {
    for (const listener of this.listeners) listener.dispose();
    if (this.root && !this.ended.aborted) await vscode.debug.stopDebugging(this.root).then(undefined, () => undefined);
  }

  private track(session: vscode.DebugSession): vscode.DebugAdapterTracker | undefined {
    let root = session;
    while (root.parentSession) root = root.parentSession;
    if (root.configuration.replaydAttachment !== this.mark) return undefined;
    this.root = root;
    // js-debug's first session has no process, and accepts breakpoints at once. Its child sets them.
    if (session === root && isJsDebug(session.type)) return undefined;
    const readiness = new Readiness();
    this.readiness.push(readiness);
    return {
      onWillReceiveMessage: (message: DapMessage) => readiness.clientSent(message),
      onDidSendMessage: (message: DapMessage) => {
        readiness.adapterSent(message);
        this.changed.fire();
      },
    };
  }

  /** Also gives up when the session ends. */
  private until(holds: () => boolean, signal: AbortSignal, patienceMs?: number): Promise<void> {
    const over = AbortSignal.any([signal, this.ended]);
    return new Promise((resolve) => {
      const finish = () => {
        listener.dispose();
        clearTimeout(timer);
        resolve();
      };
      const listener = this.changed.on(() => holds() && finish());
      const timer = patienceMs === undefined ? undefined : setTimeout(finish, patienceMs);
      over.addEventListener("abort", finish);
      if (over.aborted || holds()) finish();
    });
  }
}
