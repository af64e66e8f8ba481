import * as vscode from "vscode";
import { sideColours } from "../../shared/colours";
import { canDebugOrigin, currentOrigin, judgementOf, valuesOf } from "../../shared/origin";
import { visible, visibleLine } from "../../shared/plain";
import type { Origin, SideLetter } from "../../shared/protocol";
import type { Editors } from "../editors";
import type { Session } from "../session";
import { locate } from "./places";

interface Mark {
  session: Session;
  origin: Origin;
  location: vscode.Location;
}

/** Shows each open recording's guilty line in its source and in Problems, for as long as it holds. */
export class OriginMarks implements vscode.CodeLensProvider {
  private marks: Mark[] = [];
  private readonly problems = vscode.languages.createDiagnosticCollection("replayd line");
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.errorForeground"),
  });
  private readonly values = { a: valueDecoration("a"), b: valueDecoration("b") };
  private readonly disposables: { dispose(): unknown }[];

  constructor(private readonly editors: Editors) {
    this.disposables = [
      this.problems,
      this.lensesChanged,
      this.highlight,
      ...Object.values(this.values),
      editors.changed.on(() => this.update()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.decorate()),
      vscode.languages.registerCodeLensProvider("*", this),
    ];
  }

  dispose(): void {
    for (const each of this.disposables) each.dispose();
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    // An edit may have moved the line.
    if (document.isDirty) return [];
    return this.marksIn(document).flatMap(({ session, origin, location: { range } }) => {
      const recording = [vscode.Uri.parse(session.uri)];
      const title = `${judgementOf(origin)}: step ${origin.step}`;
      const tooltip = visible(`${session.state.name}: ${origin.why}`);
      const show = { title, tooltip, command: "replayd.open", arguments: recording };
      const debug = { title: "Debug at This Line", command: "replayd.debugLine", arguments: recording };
      return (canDebugOrigin(session.state) ? [show, debug] : [show]).map((each) => new vscode.CodeLens(range, each));
    });
  }

  private update(): void {
    const marks = this.editors.sessions.flatMap((session): Mark[] => {
      const origin = currentOrigin(session.state);
      const known = this.marks.find((mark) => mark.origin === origin);
      const location = known?.location ?? (origin && locate(session, origin));
      return origin && location ? [known ?? { session, origin, location }] : [];
    });
    if (marks.length === this.marks.length && marks.every((mark) => this.marks.includes(mark))) return;
    this.marks = marks;
    this.problems.clear();
    this.problems.set(marks.map((mark) => [mark.location.uri, [diagnosticOf(mark)]]));
    this.lensesChanged.fire();
    this.decorate();
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const marks = this.marksIn(document);
      // VS Code moves the decorations that it has along with the user's edits.
      if (document.isDirty && marks.length > 0) continue;
      const rangeOf = ({ location }: Mark) => document.validateRange(wholeLine(location));
      editor.setDecorations(this.highlight, marks.map(rangeOf));
      for (const side of ["a", "b"] as const) {
        const values = marks.filter(({ origin }) => valuesOf(origin)).map((mark) => {
          const contentText = `${side.toUpperCase()}: ${visibleLine(mark.origin[side])}`;
          return { range: rangeOf(mark), renderOptions: { after: { contentText } } };
        });
        editor.setDecorations(this.values[side], values);
      }
    }
  }

  private marksIn({ uri }: vscode.TextDocument): Mark[] {
    return this.marks.filter(({ location }) => location.uri.toString() === uri.toString());
  }
}

function valueDecoration(side: SideLetter): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    after: { margin: "0 0 0 2ch" },
    light: { after: { color: sideColours[side].light } },
    dark: { after: { color: sideColours[side].dark } },
  });
}

function wholeLine({ range: { start } }: vscode.Location): vscode.Range {
  return new vscode.Range(start.line, 0, start.line, 2 ** 30);
}

function diagnosticOf({ session, origin, location }: Mark): vscode.Diagnostic {
  const claim = `${judgementOf(origin)}: ${session.state.name} goes wrong here, at step ${origin.step}.`;
  const values = valuesOf(origin);
  const message = [claim, values && `${values}.`, origin.why].filter(Boolean).join(" ");
  const severity = origin.confirmed ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  const diagnostic = new vscode.Diagnostic(wholeLine(location), visible(message), severity);
  diagnostic.source = "replayd";
  const related = [
    ...origin.stack.slice(1).map((frame) => ({ frame, text: `Called from ${frame.function || "the top level"}` })),
    ...origin.others.map((frame) => ({ frame, text: `Also suspected: ${frame.why}` })),
  ];
  diagnostic.relatedInformation = related.flatMap(({ frame, text }) => {
    const place = locate(session, frame);
    return place ? [new vscode.DiagnosticRelatedInformation(place, visible(text))] : [];
  });
  return diagnostic;
}
