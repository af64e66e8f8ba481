import type { EditorProblem } from "../shared/failure";
import { buttonFor, setsLogOption } from "../shared/remedies";
import { plural } from "../shared/wording";
import { h, textButton, type Child } from "./dom";
import { act } from "./host";

/** The first note is the cheapest cause, so it is always in view. */
export function noteList(notes: EditorProblem[]): Child[] {
  const [first, ...rest] = notes.map(noteContent);
  if (first === undefined) return [];
  if (rest.length === 0) return [h("p", {}, ...first)];
  const summary = h("summary", {}, ...first, " ", h("span.more", {}, plural(rest.length, "more note")));
  return [h("details", {}, summary, ...rest.map((note) => h("p", {}, ...note)))];
}

export function noteContent(note: EditorProblem): Child[] {
  // A log's option has its button in a banner.
  const button = setsLogOption(note.remedy) ? undefined : buttonFor(note.remedy);
  return [note.message, button && textButton(button.label, () => act(button.action, note), "link")];
}
