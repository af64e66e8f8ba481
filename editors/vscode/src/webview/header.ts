import type { HostAction, SessionState } from "../shared/messages";
import { canDebug, currentOrigin } from "../shared/origin";
import { asProblems } from "../shared/remedies";
import { describeChange, summarise } from "../shared/wording";
import { fillIfChanged, h, icon, iconButton, setAttributes, setText, textButton } from "./dom";
import { act, session } from "./host";
import { noteList } from "./notes";
import { originCard } from "./origin";

interface Offer {
  label: string;
  action: HostAction | "goToDivergence";
  /** A codicon that stands for the label. */
  icon?: string;
}

/** The verdict, and the ways to change the question. */
export function header(showDivergence: () => void): HTMLElement {
  const mark = h("span.mark");
  const headline = h("h1.headline", { "aria-live": "polite" });
  const detail = h("span.detail.ellipsis");
  const change = h("span.badge.change");
  const actions = h("div.actions");
  const notes = h("div.notes");
  const bar = h("div.verdict", {}, mark, headline, change, detail, actions);

  function button({ label, action, icon }: Offer): HTMLElement {
    const onClick = action === "goToDivergence" ? showDivergence : () => act(action);
    if (icon) return iconButton(icon, label, onClick);
    return textButton(label, onClick, action === "findLine" ? "primary" : "link");
  }

  session.changed.on(() => {
    const { check } = session.state;
    const summary = summarise(session.state);
    bar.dataset.tone = summary.tone;
    fillIfChanged(mark, summary.icon, () => [icon(summary.icon)]);
    setText(headline, summary.headline);
    setText(detail, summary.detail);
    setAttributes(detail, { title: summary.detail });
    setText(change, check.running ? "" : describeChange(check));
    const offered = offers(session.state);
    fillIfChanged(actions, offered, () => offered.map(button));
    fillIfChanged(notes, check.verdict?.notes, () =>
      noteList(asProblems(check.verdict?.notes, check.verdict?.details)),
    );
  });
  return h("header", {}, bar, notes, originCard());
}

/** Only what can work is offered. */
function offers(state: SessionState): Offer[] {
  const { check, comparedWith, trusted, status, info, blame } = state;
  if (!status) return [];
  const { verdict } = check;
  const diverged = verdict?.outcome === "diverged";
  const isOwnRun = status.target !== undefined && comparedWith === undefined;
  const mayHaveLine = diverged && (isOwnRun || verdict.canBlame) && !status.stale;
  const hasLine = currentOrigin(state) !== undefined;
  const hasFaultyStep = check.problem?.kind === "target" || (diverged && verdict.step !== status.firstStep);
  const openLines = verdict?.lines?.a && verdict.lines.b ? "Open Side by Side" : "Open at the Line";
  const all: [isOffered: unknown, Offer][] = [
    [check.cancellable, { label: "Cancel", action: "cancelCheck" }],
    [mayHaveLine && !hasLine && !blame?.running, { label: "Find the Line", action: "findLine" }],
    [diverged, { label: "Go to Divergence", action: "goToDivergence" }],
    [diverged && isOwnRun, { label: "Find the Cause", action: "runDoctor" }],
    [verdict?.lines, { label: openLines, action: "openLines" }],
    [hasFaultyStep && canDebug(state) && !hasLine, { label: "Debug in My Code", action: "debugDivergence" }],
    [true, { label: "Run Again", action: "runAgain", icon: "refresh" }],
    [true, { label: "Compare with Another File", action: "compareWithFile", icon: "diff" }],
    [trusted && !info?.log, { label: "Compare with a Second Build", action: "compareWithBuild", icon: "git-compare" }],
    [comparedWith, { label: `Stop Comparing with ${comparedWith}`, action: "stopComparing", icon: "close" }],
  ];
  return all.filter(([isOffered]) => isOffered).map(([, offer]) => offer);
}
