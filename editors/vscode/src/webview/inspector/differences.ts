import type { Field, Moment } from "../../shared/protocol";
import { fieldsDiffer, fieldText, sentence } from "../../shared/wording";
import { fillIfChanged, h, textButton } from "../dom";
import { session } from "../host";
import { sides } from "../moment";
import { describeOrigin, letterOf, sideKey } from "../side";
import { isNumberText } from "../text";
import { seek } from "../transport/playback";
import { paneRefresher, type Pane } from "./pane";
import { fieldValues, mostFields } from "./readings";
import { Rows } from "./rows";

/** What the rest of the editor can do with a field. */
export interface FieldActions {
  plot: (path: string, pathB?: string) => void;
  /** Points at the field's entity in the scene, or at none. */
  highlight: (field: Field | undefined) => void;
}

/** What the pane says, the step that it links to, and the fields under that. */
interface Listing {
  text: string;
  link?: number | null;
  fields?: Field[];
}

const plottable = ({ a, b }: Field) => isNumberText(a) || isNumberText(b);

/** The fields in which the sides differ at the playhead, with both values. */
export function differencesPane({ plot, highlight }: FieldActions): Pane {
  const legend = h("div.sides");
  const note = h("p.note", { role: "status" });
  const rows = new Rows<Field>("listbox", "Differing fields", {
    key: ({ kind, path }) => `${kind} ${path}`,
    content: (field) => fieldValues(field, plottable(field)),
    attributes: (field) => ({ title: tooltip(field) }),
    activate: (field) => plottable(field) && plot(field.path, field.pathB),
    select: highlight,
    text: ({ path, a, b }) => fieldText(path, a, b),
  });
  const element = h("div.pane.differences", {}, legend, note, rows.element);

  function render(): void {
    if (element.hidden) return;
    const { moment, error = "Comparing…" } = sides;
    const keys = (moment?.sides ?? []).map((side) => [side.label, describeOrigin(side)] as const);
    fillIfChanged(legend, keys, () => keys.map(([label, origin], index) => sideKey(letterOf(index), label, origin)));
    const { text, link, fields = [] }: Listing = moment ? listing(moment) : { text: sentence(error) };
    fillIfChanged(note, [text, link], () => [
      `${text} `,
      typeof link === "number" && textButton(`Go to step ${link}`, () => seek(link), "link"),
    ]);
    rows.show(fields.slice(0, mostFields));
  }

  const refresher = paneRefresher(() => Promise.resolve(render()), () => undefined);
  sides.changed.on(() => element.hidden || refresher.request());
  return { element, refresh: () => refresher.request(), leave: () => highlight(undefined) };
}

function listing(moment: Moment): Listing {
  const { verdict } = session.state.check;
  const { step, comparable, fields, fieldCount } = moment;
  if (comparable && fieldCount === 0) {
    const link = verdict?.fieldsStep === step ? null : verdict?.fieldsStep;
    return { text: `No field differs at step ${step}.`, link };
  }
  if (comparable) {
    const cut = fieldCount > mostFields ? `; these are the first ${mostFields}` : "";
    return { text: `${fieldsDiffer(fieldCount)} at step ${step}${cut}.`, fields };
  }
  if (step === verdict?.step && verdict.fieldsStep !== null) {
    const text = `${lacking(moment)}. ${fieldsDiffer(verdict.fieldCount)} at step ${verdict.fieldsStep}.`;
    return { text, link: verdict.fieldsStep, fields: verdict.fields };
  }
  const advice = "To see the fields at every step, compare with the build that made the recording.";
  return { text: `${lacking(moment)}, so the fields cannot be compared. ${advice}`, link: moment.nextComparable };
}

function tooltip(field: Field): string | undefined {
  const lines = [field.pathB && `In B this is ${field.pathB}`, plottable(field) && "Click to plot"];
  return lines.filter(Boolean).join("\n") || undefined;
}

function lacking({ sides, step }: Moment): string {
  const [only, other] = sides.filter(({ stateFrom }) => !stateFrom);
  if (!only) return `The target is not deterministic, and another run shows no difference at step ${step}`;
  return !other ? `${only.name} has no state of step ${step}` : `Neither side has a state of step ${step}`;
}
