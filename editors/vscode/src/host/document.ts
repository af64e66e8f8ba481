import { unwatchFile, watchFile } from "node:fs";
import type * as vscode from "vscode";
import type { Services } from "./services";
import { Session, type Memory } from "./session";

const saveEveryMs = 200;
const retryEveryMs = 500;

/** A session for as long as its tab is open, and across a reload of the window. */
export class RecordingDocument implements vscode.CustomDocument {
  readonly session: Session;
  private readonly key: string;
  private saving?: NodeJS.Timeout;
  private saved?: Memory;
  private awaitingChange = false;

  constructor(
    readonly uri: vscode.Uri,
    private readonly services: Services,
  ) {
    this.key = `session ${uri.toString()}`;
    this.session = new Session(uri.toString(), services, services.context.workspaceState.get<Memory>(this.key));
    this.session.moved.on(() => this.save());
    this.session.changed.on(() => {
      const { state } = this.session;
      services.problems.report(uri, state);
      this.awaitChange(state.failure?.kind === "file");
      this.save();
    });
  }

  dispose(): void {
    this.session.dispose();
    this.awaitChange(false);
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

  /** The daemon watches only files that it could open, and a game may not have written its header yet. */
  private awaitChange(wanted: boolean): void {
    if (wanted === this.awaitingChange) return;
    this.awaitingChange = wanted;
    if (wanted) watchFile(this.uri.fsPath, { interval: retryEveryMs, persistent: false }, this.retry);
    else unwatchFile(this.uri.fsPath, this.retry);
  }

  private readonly retry = () => void this.session.runAgain().catch(() => undefined);
}
