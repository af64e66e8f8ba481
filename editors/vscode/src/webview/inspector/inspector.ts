import { h, setAttributes } from "../dom";
import { remembered, session } from "../host";
import { Tabs } from "../tabs";
import { detailsPane } from "./details";
import { differencesPane, type FieldActions } from "./differences";
import { doctorPane } from "./doctor";
import { inputsPane } from "./inputs";
import { linesPane } from "./lines";
import { logPane } from "./log";
import { logFactsPane } from "./logFacts";
import type { Pane } from "./pane";
import { sidesChanged } from "./sidePicker";
import { StatePane } from "./state";

const titles = {
  lines: "Lines",
  differences: "Diff",
  state: "State",
  inputs: "Inputs",
  log: "Log",
  doctor: "Doctor",
  details: "Info",
  logFacts: "Files",
};
type PaneId = keyof typeof titles;

/** The tabs beside the scene. */
export class Inspector {
  readonly element: HTMLElement;
  readonly state: StatePane;
  private readonly panes: Record<PaneId, Pane>;
  private readonly chosen = remembered<PaneId | undefined>("pane", undefined);
  private readonly tabs = new Tabs("Inspector", titles, (id) => this.show(id));
  private shown?: PaneId;

  constructor(actions: FieldActions) {
    this.state = new StatePane(actions.plot);
    this.panes = {
      lines: linesPane(),
      differences: differencesPane(actions),
      state: this.state,
      inputs: inputsPane(),
      log: logPane(),
      doctor: doctorPane(),
      details: detailsPane(),
      logFacts: logFactsPane(),
    };
    const elements = Object.values(this.panes).map(({ element }) => element);
    const bar = h("div.bar", {}, this.tabs.element);
    this.element = h("section.inspector", { "aria-label": "Inspector" }, bar, ...elements);
    const refresh = () => this.shown && this.panes[this.shown].refresh();
    session.changed.on(() => this.arrange());
    session.outdated.on(refresh);
    sidesChanged.on(refresh);
  }

  show(id: PaneId): void {
    this.chosen.value = id;
    this.arrange();
  }

  private arrange(): void {
    if (!session.status) return;
    for (const id of Object.keys(titles) as PaneId[]) this.tabs.button(id).hidden = !isOffered(id);
    const chosen = this.chosen.value;
    const shown = chosen && isOffered(chosen) ? chosen : defaultPane();
    if (shown === this.shown) return;
    if (this.shown) this.panes[this.shown].leave?.();
    this.shown = shown;
    this.tabs.mark(shown);
    for (const [id, { element }] of Object.entries(this.panes)) {
      setAttributes(element, { role: "tabpanel", "aria-label": titles[id as PaneId] });
      element.hidden = id !== shown;
    }
    this.panes[shown].refresh();
  }
}

function isOffered(id: PaneId): boolean {
  const { info, check, comparesLogs } = session.state;
  const hasLogs = Boolean(info?.log) || comparesLogs === true;
  if (id === "lines") return check.verdict?.lines !== undefined;
  if (id === "logFacts") return hasLogs;
  // A log has no state, inputs or target for the other tabs to show.
  if (info?.log) return false;
  if (id !== "differences") return true;
  return check.verdict?.outcome === "diverged" && !(hasLogs && check.verdict.fieldsStep === null);
}

function defaultPane(): PaneId {
  const { status, info } = session.state;
  if (isOffered("lines")) return "lines";
  if (isOffered("logFacts")) return "logFacts";
  return status?.target?.capabilities.state || info?.states ? "state" : "details";
}
