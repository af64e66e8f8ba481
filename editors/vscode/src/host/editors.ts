import * as vscode from "vscode";
import { Emitter } from "../shared/emitter";
import { RecordingDocument, type DocumentServices } from "./document";
import { Panel, type ActionHandler } from "./panel";
import type { Session } from "./session";
import { StoredVersion } from "./storedVersion";

/** There are two because an editor is the default for all of its files or for none. */
const viewTypes = { binary: "replayd.recording", text: "replayd.textRecording" } as const;

type Document = RecordingDocument | StoredVersion;

/** The custom editor, and the list of those that are open. */
export class Editors implements vscode.CustomReadonlyEditorProvider<Document> {
  /** Another editor is active, or one's state has changed. */
  readonly changed = new Emitter();
  private readonly panels = new Map<Panel, Document>();

  constructor(
    private readonly services: DocumentServices,
    private readonly act: ActionHandler,
  ) {}

  register(): vscode.Disposable[] {
    return Object.values(viewTypes).map((viewType) => vscode.window.registerCustomEditorProvider(viewType, this));
  }

  get active(): Panel | undefined {
    return [...this.panels.keys()].find(({ view }) => view.active);
  }

  get sessions(): Session[] {
    return [...this.panels.keys()].map(({ session }) => session);
  }

  find(uri: vscode.Uri): Panel | undefined {
    const wanted = uri.toString();
    return [...this.panels].find(([, { uri, session }]) => session.uri === wanted || uri.toString() === wanted)?.[0];
  }

  /** Shows a file of any name in the editor. */
  async open(uri: vscode.Uri): Promise<Panel> {
    const shown = this.find(uri);
    // It may be one half of a diff, which opening it again would take apart.
    if (shown && this.panels.get(shown) instanceof StoredVersion && shown.view.visible) return shown;
    const viewType = shown?.view.viewType ?? (/\.(replay|rply)$/i.test(uri.path) ? viewTypes.binary : viewTypes.text);
    const resource = (shown && this.panels.get(shown)?.uri) ?? uri;
    const options = { viewColumn: shown?.view.viewColumn, preview: false };
    await vscode.commands.executeCommand("vscode.openWith", resource, viewType, options);
    const panel = this.find(uri);
    if (!panel) throw new Error(`${uri.fsPath} did not open in the replay editor`);
    return panel;
  }

  openCustomDocument(uri: vscode.Uri): Document | Promise<Document> {
    return uri.scheme === "file" ? new RecordingDocument(uri, this.services) : StoredVersion.open(uri, this.services);
  }

  resolveCustomEditor(document: Document, view: vscode.WebviewPanel): void {
    const panel = new Panel(view, document.session, this.services.context.extensionUri, this.act);
    const listener = document.session.changed.on(() => this.changed.fire());
    this.panels.set(panel, document);
    view.onDidChangeViewState(() => {
      if (view.visible && document instanceof StoredVersion) document.refresh();
      this.changed.fire();
    });
    view.onDidDispose(() => {
      listener.dispose();
      this.panels.delete(panel);
      this.changed.fire();
    });
    this.changed.fire();
  }
}
