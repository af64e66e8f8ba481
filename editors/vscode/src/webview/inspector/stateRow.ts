// How one line of the state looks.

import type { Difference, Row } from "../../shared/protocol";
import { fieldText } from "../../shared/wording";
import { h, icon, type Child } from "../dom";
import { sideBadge } from "../side";
import type { Line } from "./outline";
import { breakable, differsMark, marked, pathName, readings } from "./readings";
import type { Shown } from "./sidePicker";

/** A line, and the sides that it was fetched for. */
export type StateLine = Line & { shown?: Shown };

/** A longer container is given by its size, since a part of its text would be cut off somewhere. */
const longestPreview = 48;

export function lineContent(line: StateLine): Child[] {
  const opens = line.kind === "field" && line.row.children > 0;
  const twistie = h("span.twistie", {}, opens && icon(line.open ? "chevron-down" : "chevron-right"));
  twistie.style.marginLeft = `${(line.level - 1) * 12}px`;
  if (line.kind === "more") return [twistie, h("span.more", {}, `Show more (${line.left} left)`)];
  const { name, type, changed, differs } = line.row;
  const values = opens ? containerValues(line.row, line.open, line.shown) : leafValues(line.row, line.shown);
  return [
    twistie,
    h("div.entry", {}, pathName(name), ...values),
    type === "number" && h("span.hover-action", {}, icon("graph-line")),
    differs && differsMark(),
    h("span.change-mark", changed ? { role: "img", "aria-label": "changed" } : {}, changed && "●"),
  ];
}

function leafValues({ type, value, changed, differs }: Row, shown: Shown | undefined): Child[] {
  if (differs && shown === "both") return [readings(differs.a, differs.b)];
  const other = differs && (shown === "a" ? differs.b : differs.a);
  const text = differs ? marked(shown === "a" ? "a" : "b", value, other ?? "") : breakable(value);
  return [h(`span.value.${type}${changed && !differs ? ".changed" : ""}`, {}, ...text)];
}

function containerValues({ type, value, children, differs }: Row, open: boolean, shown: Shown | undefined): Child[] {
  const size = h("span.count", {}, type === "array" ? `(${children})` : `{${children}}`);
  if (differs?.a === null) return [size, h("span.count", {}, "only in"), sideBadge("b")];
  if (differs?.b === null) return [size, h("span.count", {}, "only in"), sideBadge("a")];
  if (differs && shown === "both") return isOneKind(differs) ? [size] : [readings(differs.a, differs.b)];
  return open || value.length > longestPreview ? [size] : [h(`span.value.${type}`, {}, ...breakable(value))];
}

/** Whether both are arrays, or both objects. */
function isOneKind({ a, b }: Difference): boolean {
  return a?.[0] === b?.[0];
}

/** For the clipboard, and the tooltip. */
export function lineText(line: StateLine): string {
  if (line.kind === "more") return "";
  const { path, value, differs } = line.row;
  return differs ? fieldText(path, differs.a, differs.b) : `${path} = ${value}`;
}

export function lineHint(line: StateLine): string | undefined {
  if (line.kind === "more") return undefined;
  const { changed, previous, type } = line.row;
  const change = previous === undefined ? "Changed in the last step" : `Was ${previous}`;
  const whose = line.shown === "both" ? ", in A" : "";
  return [lineText(line), changed && change + whose, type === "number" && "Click to plot"].filter(Boolean).join("\n");
}
