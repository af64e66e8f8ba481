import { h, icon, setText, type Child } from "../dom";
import { call, session } from "../host";
import { seek } from "../transport/playback";
import { paneRefresher, type Pane } from "./pane";
import { Rows } from "./rows";

interface Entry {
  key: string;
  kind: "input" | "mark" | "playhead";
  step: number;
  text: string;
  when: "past" | "now" | "future";
}

const [before, shown] = [30, 100];
/** More than three lines can show. */
const mostCharacters = 1000;

/** Lets compact JSON wrap after its commas. */
function breakable(text: string): Child[] {
  return text.slice(0, mostCharacters).split(/(?<=,)/).flatMap((piece) => [piece, h("wbr")]);
}

/** The inputs and marks around the playhead. */
export function inputsPane(): Pane {
  const note = h("p.note");
  const rows = new Rows<Entry>("listbox", "Inputs", {
    key: ({ key }) => key,
    content: ({ kind, step, text }) => [h("span.step", {}, String(step)), kind === "mark" && icon("bookmark"), h(`span.${kind === "playhead" ? "count" : "value"}`, {}, ...breakable(text))],
    attributes: ({ when, text }) => ({ "data-when": when, "aria-current": when === "now" ? "step" : undefined, title: text }),
    activate: ({ step }) => seek(step),
    text: ({ text }) => text,
  });

  async function fetch(signal: AbortSignal): Promise<void> {
    if (!session.status) return;
    const { step, firstStep } = session.status;
    const earlier = step > firstStep ? (await call("replay/inputs", { to: step - 1, limit: 0 }, { signal })).total : 0;
    const offset = Math.max(earlier - before, 0);
    const { inputs, total } = await call("replay/inputs", { offset, limit: shown }, { signal });
    const span = { from: offset > 0 ? inputs[0]?.step : undefined, to: offset + shown < total ? inputs.at(-1)?.step : undefined };
    const { marks } = await call("replay/inputs", { ...span, limit: shown }, { signal });
    const entry = (kind: Entry["kind"], index: number, at: number, text: string): Entry => ({
      key: `${kind} ${index}`, kind, step: at, text, when: at < step ? "past" : at > step ? "future" : "now",
    });
    const entries = [
      ...marks.map((mark, index) => entry("mark", index, mark.step, mark.text)),
      ...inputs.map((input, index) => entry("input", offset + index, input.step, input.text)),
      ...(total === 0 || inputs.some((input) => input.step === step) ? [] : [entry("playhead", 0, step, "no input at this step")]),
    ];
    setText(note, total === 0 ? "This recording has no inputs." : "");
    rows.show(entries.sort((a, b) => a.step - b.step));
    const current = rows.element.querySelector<HTMLElement>("[aria-current]");
    if (current) rows.element.scrollTop = current.offsetTop - rows.element.clientHeight / 3;
  }

  const refresher = paneRefresher(fetch, (message) => setText(note, message));
  return { element: h("div.pane.inputs", {}, note, rows.element), refresh: () => refresher.request() };
}
