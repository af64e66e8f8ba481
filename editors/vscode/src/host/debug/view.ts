import * as vscode from "vscode";
import type { Editors } from "../editors";
import { reportingErrors } from "../notify";
import { selectFrame, setSourceless } from "./frame";
import { Listing } from "./listing";
import type { DapMessage, LaunchConfiguration } from "./messages";

/** Shows where a debug session stands. If its frame has no source, the replay editor and the listing stand in. */
export class SessionView implements vscode.DebugAdapterTracker {
  readonly listing: Listing;
  /** Where the session last stopped. */
  step?: number;
  /** A restart may bring another, which VS Code does not put in the session that extensions see. */
  private configuration: LaunchConfiguration = {};

  constructor(
    private readonly debug: vscode.DebugSession,
    private readonly editors: Editors,
  ) {
    this.listing = new Listing(debug);
    this.launching(debug.configuration as LaunchConfiguration);
  }

  get uri(): vscode.Uri {
    return vscode.Uri.file(String(this.configuration.recording));
  }

  onWillReceiveMessage(message: DapMessage): void {
    if (message.command === "restart") this.launching(message.arguments?.arguments ?? this.configuration);
  }

  onDidSendMessage({ command, event, body }: DapMessage): void {
    if (event === "stopped") this.stopped(body?.step);
    if (command === "stackTrace" && this.sourceless) selectFrame();
  }

  dispose(): void {
    this.listing.dispose();
  }

  private get sourceless(): boolean {
    return this.configuration.source === "none";
  }

  private launching(configuration: LaunchConfiguration): void {
    this.configuration = configuration;
    this.step = undefined;
    setSourceless(this.debug, this.sourceless);
  }

  private stopped(step: number | undefined): void {
    const isFirst = this.step === undefined;
    this.step = step;
    if (!this.sourceless) return;
    this.listing.mark(step);
    // Only at the first stop is the launch known to be sound.
    if (isFirst) void reportingErrors(() => this.editors.open(this.uri));
  }
}
