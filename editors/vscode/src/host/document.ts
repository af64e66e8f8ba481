import * as vscode from "vscode";
import { onDidOutdate } from "./outdating";
import type { Problems } from "./problems";
import { Session, type Environment, type Memory } from "./session";

const saveEveryMs = 200;

export interface DocumentServices extends Environment {
  context: vscode.ExtensionContext;
  problems: Problems;
}

/** A session for as long as its tab is open, and across a reload of the window. */
export class RecordingDocument implements vscode.CustomDocument {
  readonly session: Session;
  private readonly key: string;
  private saving?: NodeJS.Timeout;
  private saved?: Memory;
  private readonly onReset: { dispose(): void };
  private onOutdated?: Promise<{ dispose(): void } | undefined>;
  private disposed = false;

  constructor(
    readonly uri: vscode.Uri,
    private readonly services: DocumentServices,
  ) {
    this.key = `session ${uri.toString()}`;
    this.session = new Session(uri.toString(), services, services.context.workspaceState.get<Memory>(this.key));
    this.session.moved.on(() => this.save());
    this.session.changed.on(() => {
      this.reportProblems();
      this.save();
    });
    this.onReset = services.daemon.reset.on(() => this.listenForMendedFiles());
    this.listenForMendedFiles();
  }

  dispose(): void {
    this.disposed = true;
    this.session.dispose();
    this.onReset.dispose();
    void this.onOutdated?.then((listener) => listener?.dispose());
    clearTimeout(this.saving);
    this.services.problems.clear(this.uri);
    void this.services.context.workspaceState.update(this.key, undefined);
  }

  /** At once, unless it has just done so. */
  private save(): void {
    const { memory } = this.session;
    if (this.saving || memory === this.saved) return;
    this.saved = memory;
    void this.services.context.workspaceState.update(this.key, memory);
    this.saving = setTimeout(() => {
      this.saving = undefined;
      this.save();
    }, saveEveryMs);
  }

  private reportProblems(): void {
    const { failure, status, check } = this.session.state;
    const faults = [failure, status?.fileProblem, status?.noTarget, status?.stale, check.problem];
    // During a reload, the verdict is still that of the old code.
    this.services.problems.report(this.uri, faults, status?.reloading ? undefined : check.verdict);
  }

  /** A game may not have written its header yet, or replayd.json may not say how to read the file. */
  private listenForMendedFiles(): void {
    this.onOutdated = this.services.daemon.connect().then(
      (connection) => onDidOutdate(connection, (uris) => void this.openAgainIfAmong(uris)),
      () => undefined, // The session shows why there is no daemon.
    );
  }

  private async openAgainIfAmong(changed: string[]): Promise<void> {
    const { session } = this;
    const sides = [session.uri, ...(session.memory.comparison.others ?? [])];
    if (!sides.some((uri) => changed.includes(uri))) return;
    // Word of the change may come before the failure does.
    const { failure } = await session.settled();
    if (!this.disposed && (failure || session.unopened.length > 0)) session.openAgain();
  }
}
