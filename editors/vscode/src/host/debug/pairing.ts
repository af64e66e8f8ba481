import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { visible } from "../../shared/plain";
import { sentence } from "../../shared/wording";
import type { Services } from "../services";
import type { Session } from "../session";
import { selectFrame } from "./frame";
import { Listing } from "./listing";
import { Lockstep } from "./lockstep";
import { seekRequest, type DapMessage } from "./messages";

/** Joins a debug session to the replay editor of its recording, whenever that is open. */
export class Pairing implements vscode.DebugAdapterTracker {
  readonly uri: vscode.Uri;
  readonly listing: Listing;
  private readonly lockstep = new Lockstep(
    (step) => this.seekEditor(step).catch((error: unknown) => this.complain("The replay editor", error)),
    (step) => this.seekDebugger(step).catch((error: unknown) => this.complain("The debugger", error)),
  );
  /** The editor stands in for the frame's source. */
  private readonly sourceless: boolean;
  private editor?: Session;
  private onMoved?: vscode.Disposable;
  private onEditors?: vscode.Disposable;
  private ended = false;

  constructor(
    private readonly debug: vscode.DebugSession,
    private readonly services: Services,
  ) {
    this.uri = vscode.Uri.file(String(debug.configuration.recording));
    this.sourceless = debug.configuration.source === "none";
    this.listing = new Listing(debug);
  }

  get step(): number | undefined {
    return this.lockstep.step;
  }

  onDidSendMessage(message: DapMessage): void {
    if (this.ended) return;
    this.lockstep.adapterSent(message);
    if (message.event === "stopped") this.stopped();
    if (message.command === "stackTrace" && this.sourceless) selectFrame();
  }

  dispose(): void {
    this.ended = true;
    this.lockstep.cancel();
    this.onMoved?.dispose();
    this.onEditors?.dispose();
    this.listing.dispose();
  }

  private stopped(): void {
    if (this.sourceless) this.listing.mark(this.step);
    if (this.onEditors) return;
    // Only now is the launch known to be sound.
    this.onEditors = this.services.editors.changed.on(() => this.bind());
    this.bind();
    if (this.sourceless) this.services.editors.open(this.uri).catch((error: unknown) => this.complain("The replay editor", error));
  }

  private bind(): void {
    const found = this.services.editors.find(this.uri)?.session;
    const editor = found?.state.status && found;
    if (editor === this.editor) return;
    this.editor = editor;
    this.onMoved?.dispose();
    this.onMoved = editor?.moved.on((status) => this.lockstep.editorMoved(status));
    this.lockstep.leadEditor();
  }

  private async seekEditor(step: number): Promise<void> {
    const { editor } = this;
    const status = editor?.state.status;
    if (!editor || !status) return;
    if (status.playing) await editor.request("replay/pause", {});
    // Otherwise the next reload would undo the move.
    if (status.follow) await editor.request("replay/follow", { follow: false });
    await editor.request("replay/seek", { step });
  }

  private async seekDebugger(step: number): Promise<void> {
    await this.debug.customRequest(seekRequest, { step });
  }

  private complain(who: string, error: unknown): void {
    const failure = Failure.from(error);
    if (!failure.routine && !this.ended) vscode.debug.activeDebugConsole.appendLine(`${who} cannot follow. ${visible(sentence(failure.message))}`);
  }
}
