import { plural } from "../../shared/wording";
import { h, setAttributes, setText } from "../dom";
import { onKeys } from "../events";
import { remembered, session } from "../host";
import { closed, flatten, rangesFor, type Line, type Opened } from "./outline";
import { paneRefresher, type Pane } from "./pane";
import { Rows } from "./rows";
import { comparedSides, SidePicker, type Shown } from "./sidePicker";
import { lineContent, lineHint, lineText, type StateLine } from "./stateRow";
import { fetchState, sidesOfState, type StatePages } from "./stateSource";

/** The state as a lazy tree, or the fields that match a search. */
export class StatePane implements Pane {
  private readonly opened = remembered<[string, number][]>("opened", [["", 1]]);
  private readonly query = remembered("search", "");
  private pagesOfMatches = 1;
  private readonly picker = new SidePicker();
  private readonly box = h("input", {
    type: "text",
    placeholder: "Search paths and values (/)",
    "aria-label": "Search the state",
    spellcheck: "false",
  });
  private readonly note = h("p.note", { role: "status" });
  private lines: StateLine[] = [];
  private readonly rows = new Rows<StateLine>("tree", "State", {
    key: (line) => (line.kind === "field" ? `field ${line.row.path}` : `more ${line.parent}`),
    content: lineContent,
    attributes: (line) => ({
      "aria-level": line.level,
      "aria-expanded": line.kind === "field" && line.row.children > 0 ? String(line.open) : undefined,
      title: lineHint(line),
    }),
    activate: (line) => this.activate(line),
    text: lineText,
  });
  private readonly filter = h("div.filter", {}, this.box);
  readonly element = h("div.pane.state", {}, this.picker.element, this.filter, this.note, this.rows.element);
  private readonly refresher = paneRefresher(
    (signal) => this.fetch(signal),
    (message, { kind }) => this.fail(message, kind),
  );

  constructor(private readonly plot: (path: string) => void) {
    this.box.value = this.query.value;
    this.box.addEventListener("input", () => this.search(this.box.value));
    onKeys(this.box, (key) => ({ Escape: () => this.search(""), ArrowDown: () => this.enterRows() })[key]);
    onKeys(this.rows.element, (key) => {
      const line = this.rows.focused;
      if (!line) return undefined;
      const container = line.kind === "field" && line.row.children > 0;
      const open = container && line.open;
      if (key === "ArrowRight") return () => (open ? this.rows.moveFocus(1) : container && this.activate(line));
      const parent = this.lines.find((other) => other.kind === "field" && other.row.path === line.parent);
      return key === "ArrowLeft" ? () => (open ? this.activate(line) : this.rows.focus(parent)) : undefined;
    });
  }

  refresh(): void {
    this.refresher.request();
  }

  search(text: string): void {
    this.box.value = text;
    this.query.value = text;
    this.pagesOfMatches = 1;
    this.refresh();
  }

  focusSearch(): void {
    this.box.focus();
    this.box.select();
  }

  private enterRows(): void {
    this.rows.element.focus();
    this.rows.focus(this.lines[0]);
  }

  private activate(line: Line): void {
    const opened = new Map(this.opened.value);
    if (line.kind === "more" && this.query.value.trim()) {
      this.pagesOfMatches++;
      this.refresh();
    } else if (line.kind === "more") {
      this.setOpened(opened.set(line.parent, (opened.get(line.parent) ?? 1) + 1));
    } else if (line.row.children > 0) {
      this.setOpened(line.open ? closed(opened, line.row.path) : opened.set(line.row.path, 1));
    } else if (line.row.type === "number") {
      this.plot(line.row.path);
    }
  }

  private setOpened(opened: Opened): void {
    this.opened.value = [...opened];
    this.refresh();
  }

  private async fetch(signal: AbortSignal): Promise<void> {
    const { status } = session;
    if (!status) return;
    const search = this.query.value.trim();
    const opened = new Map(search ? [["", this.pagesOfMatches]] : this.opened.value);
    const shown = sidesOfState();
    const state = await fetchState(status, { search, ranges: rangesFor(opened) }, signal);
    const lines = flatten(state.pages, opened);
    if (!search) return this.show(state, shown, lines);
    const hasState = state.listed !== undefined || state.label !== undefined;
    const notes = hasState ? [describeMatches(state), ...state.notes] : state.notes;
    this.show({ ...state, notes }, shown, lines.map(namedByPath));
  }

  private fail(message: string, kind: string): void {
    const { status } = session;
    if (!status) return;
    // The banner already says why there is no target.
    const note = kind === status.noTarget?.kind ? `Step ${status.step} has no recorded state.` : message;
    this.show({ step: status.step, pages: [], notes: [note], sides: comparedSides() }, sidesOfState(), []);
  }

  private show({ step, notes, listed, sides, remarks, label = "" }: StatePages, shown: Shown, lines: Line[]): void {
    if (sides) this.picker.show(sides, shown, remarks);
    else this.picker.showAlone(label);
    this.lines = lines.map((line) => ({ ...line, shown: listed }));
    this.rows.show(this.lines);
    setText(this.note, notes.join(" "));
    setAttributes(this.element, { "data-step": step });
  }
}

function namedByPath(line: Line): Line {
  return line.kind === "field" ? { ...line, row: { ...line.row, name: line.row.path } } : line;
}

function describeMatches({ pages }: StatePages): string {
  const total = pages[0]?.total ?? 0;
  return total === 0 ? "No field matches." : `${plural(total, "field")} ${total === 1 ? "matches" : "match"}.`;
}
