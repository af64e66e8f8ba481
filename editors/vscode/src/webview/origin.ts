import type { SessionState } from "../shared/messages";
import { canDebugOrigin, currentOrigin, judgementOf, placesOf } from "../shared/origin";
import type { BlameResult, Frame, Origin, Suspect } from "../shared/protocol";
import { asProblems } from "../shared/remedies";
import { explain, plural, sentence } from "../shared/wording";
import { fillIfChanged, h, icon, iconButton, setAttributes, setText, textButton, type Child } from "./dom";
import { act, call, session } from "./host";
import { reading } from "./inspector/readings";
import { noteContent } from "./notes";

/** What "Find the Line" has come to: its progress, the line, or why there is none. */
export function originCard(): HTMLElement {
  const progress = h("span.ellipsis");
  const card = h("section.guilty", { "aria-label": "The guilty line", hidden: "" });
  session.changed.on(() => {
    const { state } = session;
    const { running, problem, report, outdated, progress: message } = state.blame ?? {};
    setText(progress, sentence(message ?? "Looking for the line…"));
    const model = [running, problem, outdated, report?.origin, report?.notes, canDebugOrigin(state)];
    fillIfChanged(card, model, () => content(state, progress));
    card.hidden = card.childElementCount === 0;
  });
  return card;
}

function content(state: SessionState, progress: HTMLElement): Child[] {
  const { running, problem, report, outdated } = state.blame ?? {};
  if (running) return [h("div.title", {}, icon("loading"), progress, textButton("Cancel", forget, "link"))];
  if (problem) {
    return [title(h("strong", {}, "The search for the line failed")), h("p", {}, explain(problem, state.trusted))];
  }
  if (!report || outdated) return [];
  const origin = currentOrigin(state);
  const notes = newNotes(report, state).map((note) => h("p.meaning", {}, ...noteContent(note)));
  if (origin) return [...describe(origin, state), ...notes, ...lists(origin)];
  const heading = report.outcome === "diverged" ? "No line was found" : `No line is to blame. ${report.headline}`;
  return [title(h("strong", {}, heading)), ...notes];
}

function forget(): void {
  act("forgetLine");
}

function title(...children: Child[]): HTMLElement {
  return h("div.title", {}, ...children, iconButton("close", "Close", forget));
}

/** The verdict's own notes are on show already. */
function newNotes({ notes, details }: BlameResult, { check }: SessionState) {
  return asProblems(notes, details).filter(({ message }) => !check.verdict?.notes.includes(message));
}

function describe(origin: Origin, state: SessionState): Child[] {
  const judgement = h(`span.badge.${origin.confirmed ? "confirmed" : "suspected"}`, {}, judgementOf(origin));
  const debug = canDebugOrigin(state) && textButton("Debug at This Line", () => act("debugLine"), "link");
  return [
    title(h("div.claim", {}, placeLink(origin, origin), judgement, h("span", {}, `Step ${origin.step}`), debug)),
    origin.source !== undefined && h("pre", {}, origin.source),
    values(origin),
    h("p.meaning", {}, origin.why),
  ];
}

function values({ a, b }: Suspect): Child {
  return a !== b && h("div.values", {}, reading("a", a, b), reading("b", b, a));
}

function lists(origin: Origin): Child[] {
  const list = (summary: string, items: HTMLElement[]) =>
    items.length > 0 && h("details", {}, h("summary", {}, summary), h("ol", {}, ...items));
  const frames = origin.stack.map((frame) => h("li", {}, frame.function, " ", placeLink(origin, frame)));
  const others = origin.others.map((other) =>
    h("li", {}, placeLink(origin, other), ` Step ${other.step}. ${other.why}`),
  );
  return [
    list(`Stack, ${plural(frames.length, "frame")}`, frames),
    list(plural(others.length, "other suspect"), others),
  ];
}

function placeLink(origin: Origin, place: Frame): HTMLElement {
  const index = placesOf(origin).indexOf(place);
  const name = place.file.split(/[/\\]/).at(-1);
  const link = textButton(`${name}:${place.line}`, () => void call("editor/showPlace", { index }), "link");
  setAttributes(link, { title: place.file });
  return link;
}
