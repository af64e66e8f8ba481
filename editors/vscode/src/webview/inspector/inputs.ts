import type { InputRow, PairedInputs } from "../../shared/protocol";
import { shorten } from "../../shared/wording";
import { h, icon, setAttributes, setText, type Child } from "../dom";
import { call, session } from "../host";
import { letterOf, letters } from "../side";
import { seek } from "../transport/playback";
import { paneRefresher, type Pane } from "./pane";
import { breakable, differsMark, marked, reading, readings } from "./readings";
import { Rows } from "./rows";
import { chosenSides, comparedSides, SidePicker, type Shown } from "./sidePicker";

interface Entry extends InputRow {
  kind: "input" | "mark" | "playhead";
  when: "past" | "now" | "future";
  shown: Shown;
}

const mostCharacters = 1000;

/** The inputs and marks around the playhead. */
export function inputsPane(): Pane {
  const picker = new SidePicker();
  const note = h("p.note");
  const rows = new Rows<Entry>("listbox", "Inputs", {
    key: ({ kind, step, index }) => `${kind} ${step} ${index}`,
    content: (entry) => [
      h("span.step", {}, String(entry.step)),
      entry.kind === "mark" && icon("bookmark"),
      h("div.entry", {}, ...values(entry)),
      entry.differs && differsMark(),
    ],
    attributes: ({ when }) => ({ "data-when": when, "aria-current": when === "now" ? "step" : undefined }),
    activate: ({ step }) => seek(step),
    text,
  });
  const element = h("div.pane.inputs", {}, picker.element, note, rows.element);

  async function fetch(signal: AbortSignal): Promise<void> {
    const { status, name, sideFiles } = session.state;
    if (!status) return;
    const sides = comparedSides();
    const shown = (sides && chosenSides()) ?? "both";
    const paired = await call("editor/inputs", { step: status.step }, { signal });
    // The host goes by its own verdict. If that is another by now, a refresh is on its way.
    if (String(sideFiles) !== String(session.state.sideFiles)) return;
    if (sides) picker.show(sides, shown);
    else picker.showAlone(name);
    setText(note, describeGaps(paired, shown, sideFiles?.[0] === sideFiles?.[1]));
    rows.show(entriesOf(paired, shown));
    setAttributes(element, { "data-step": paired.step });
    const current = rows.element.querySelector<HTMLElement>("[aria-current]");
    if (current) rows.element.scrollTop = current.offsetTop - rows.element.clientHeight / 3;
  }

  const refresher = paneRefresher(fetch, (message) => {
    setText(note, message);
    rows.show([]);
  });
  return { element, refresh: () => refresher.request() };
}

function entriesOf({ step, inputs, marks }: PairedInputs, shown: Shown): Entry[] {
  const entry = (kind: Entry["kind"], row: InputRow): Entry => {
    const when = row.step < step ? "past" : row.step > step ? "future" : "now";
    return { ...row, kind, when, shown };
  };
  const isListed = (row: InputRow) => shown === "both" || row.differs || row[shown] !== null;
  const listed = inputs.filter(isListed).map((row) => entry("input", row));
  if (listed.length > 0 && !listed.some(({ when }) => when === "now")) {
    listed.push(entry("playhead", { step, index: 0, a: null, b: null, differs: false }));
  }
  const entries = [...marks.filter(isListed).map((row) => entry("mark", row)), ...listed];
  return entries.sort((first, second) => first.step - second.step);
}

function describeGaps({ step, sides }: PairedInputs, shown: Shown, isOneFile: boolean): string {
  if (isOneFile) return sides[0].total === 0 ? "This recording has no inputs." : "";
  const gaps = sides.flatMap(({ total, hasStep }, index) => {
    const side = letterOf(index);
    if (shown !== "both" && shown !== side) return [];
    if (total === 0) return [`${side.toUpperCase()} has no inputs.`];
    return hasStep ? [] : [`${side.toUpperCase()} has no step ${step}.`];
  });
  return gaps.join(" ");
}

function values(entry: Entry): Child[] {
  const { kind, a, b, differs, shown } = entry;
  if (kind === "playhead") return [h("span.count", {}, "no input at this step")];
  if (shown !== "both") {
    const [own, other] = shown === "a" ? [a, b] : [b, a];
    if (own === null) return [h("em.count", {}, "no input")];
    return [differs ? h("span.value", {}, ...marked(shown, own, other ?? "")) : plainValue(own)];
  }
  if (differs) return [readings(a, b, "no input")];
  if (a !== null && (a === b || (b !== null && kind === "input"))) return [plainValue(a)];
  const present = letters.filter((side) => entry[side] !== null);
  return [h("div.readings", {}, ...present.map((side) => reading(side, entry[side], entry[side])))];
}

function plainValue(value: string): HTMLElement {
  return h("span.value", {}, ...breakable(shorten(value, mostCharacters)));
}

function text({ a, b, shown }: Entry): string {
  if (shown !== "both") return (shown === "a" ? a : b) ?? "";
  return a === b ? (a ?? "") : `A: ${a ?? "none"}\nB: ${b ?? "none"}`;
}
