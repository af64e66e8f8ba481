// Two sides' values, one under the other, with what differs marked.

import type { Field, SideLetter } from "../../shared/protocol";
import { shorten } from "../../shared/wording";
import { h, icon, type Child } from "../dom";
import { sideBadge } from "../side";
import { describeDifference, splitAtDifference } from "../text";

/** Of a long value, this much is shown of the difference and on either side of it. */
const mostCharacters = 300;

/** A list of differing fields has no more. The likeliest origins come first, and nobody reads further. */
export const mostFields = 200;

/** Lets a path wrap between its parts, and compact JSON after its commas. */
export function breakable(text: string, at = /(?<=,)/): Child[] {
  return text.split(at).flatMap((piece, index) => (index === 0 ? [piece] : [h("wbr"), piece]));
}

export function pathName(path: string): HTMLElement {
  return h("span.name", {}, ...breakable(path || "state", /(?=[.[])/));
}

/** A value, with the part marked that differs from the other side's. */
export function marked(side: SideLetter, own: string, other: string): Child[] {
  const [before, differing, after] = splitAtDifference(own, other);
  const start = before.length > mostCharacters ? `…${before.slice(-mostCharacters)}` : before;
  const mark = differing !== "" && h(`mark.${side}`, {}, ...breakable(shorten(differing, mostCharacters)));
  return [...breakable(start), mark, ...breakable(shorten(after, mostCharacters))];
}

/** Give a side's own value as the other's if nothing is to be marked. */
export function reading(side: SideLetter, own: string | null, other: string | null, absent = "missing"): HTMLElement {
  const text = own === null ? [h("em", {}, absent)] : marked(side, own, other ?? "");
  return h(`div.reading.${side}`, {}, sideBadge(side), h("span", {}, ...text));
}

export function readings(a: string | null, b: string | null, absent?: string): HTMLElement {
  return h("div.readings", {}, reading("a", a, b, absent), reading("b", b, a, absent));
}

export function differsMark(): HTMLElement {
  return h("span.differs-mark", { role: "img", "aria-label": "differs", title: "The sides differ here" }, "≠");
}

export function fieldValues(field: Field, offersPlot: boolean): Child[] {
  const plot = offersPlot && h("span.hover-action", {}, icon("graph-line"));
  const title = h("div.title", {}, pathName(field.path), plot, h("span.distance", {}, describeDifference(field)));
  return [title, readings(field.a, field.b)];
}
