import * as vscode from "vscode";
import { clamp } from "../../shared/clamp";

const language = "replayd-inputs";

const query = (uri: vscode.Uri, name: string) => new URLSearchParams(uri.query).get(name);
const isListing = ({ scheme, path }: vscode.Uri) => scheme === "debug" && path.endsWith(".inputs");

/** VS Code offers breakpoints by language, and the adapter calls its listing plain text. */
export function allowBreakpointsInListings(): vscode.Disposable {
  return vscode.workspace.onDidOpenTextDocument((document) => {
    if (!isListing(document.uri) || document.languageId !== "plaintext") return;
    void vscode.languages.setTextDocumentLanguage(document, language);
  });
}

/** A debug session's listing of inputs, beside the replay editor. */
export class Listing {
  private step?: number;
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.stackFrameHighlightBackground"),
  });
  private readonly onShown = vscode.window.onDidChangeVisibleTextEditors(() => this.mark(this.step));

  constructor(private readonly debug: vscode.DebugSession) {}

  async show(): Promise<void> {
    const { sources } = (await this.debug.customRequest("loadedSources", {})) as { sources: [{ name: string }] };
    // VS Code's own URI for a source with no path is made from its name.
    const uri = vscode.debug.asDebugSourceUri({ ...sources[0], path: sources[0].name }, this.debug);
    adoptBreakpoints(uri);
    const shown = vscode.window.visibleTextEditors.find(({ document }) => this.owns(document.uri));
    const viewColumn = shown?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(uri, { viewColumn, preview: false });
  }

  /** Highlights a step's row, as VS Code would if the frame had a source. */
  mark(step: number | undefined): void {
    this.step = step;
    if (step === undefined) return;
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => this.owns(document.uri))) {
      const { range } = editor.document.lineAt(rowOf(editor.document, step));
      editor.setDecorations(this.highlight, [range]);
      editor.revealRange(range.with({ end: range.start }), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  dispose(): void {
    this.onShown.dispose();
    this.highlight.dispose();
  }

  private owns(uri: vscode.Uri): boolean {
    return isListing(uri) && query(uri, "session") === this.debug.id;
  }
}

/** In a very long recording, a row stands for several steps. */
function rowOf(document: vscode.TextDocument, step: number): number {
  const last = document.lineCount - 1;
  const stepAt = (row: number) => Number(/^step (\d+)/.exec(document.lineAt(Math.min(row, last)).text)?.[1]);
  const row = Math.floor((step - stepAt(0)) / (stepAt(1) - stepAt(0))) || 0;
  return clamp(row, 0, last);
}

/** A listing's URI names its session, so the breakpoints of an earlier one would stop unseen. */
function adoptBreakpoints(listing: vscode.Uri): void {
  const isEarlierListing = (uri: vscode.Uri) =>
    isListing(uri) &&
    query(uri, "ref") === query(listing, "ref") &&
    query(uri, "session") !== query(listing, "session");
  const earlier = vscode.debug.breakpoints
    .filter((breakpoint) => breakpoint instanceof vscode.SourceBreakpoint)
    .filter(({ location }) => isEarlierListing(location.uri));
  if (earlier.length === 0) return;
  const adopted = earlier.map(({ location, enabled, condition, hitCondition, logMessage }) => {
    const place = new vscode.Location(listing, location.range);
    return new vscode.SourceBreakpoint(place, enabled, condition, hitCondition, logMessage);
  });
  vscode.debug.removeBreakpoints(earlier);
  vscode.debug.addBreakpoints(adopted);
}
