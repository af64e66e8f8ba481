import type { Excerpt, SideLetter, Verdict } from "../../shared/protocol";
import { fieldsDiffer } from "../../shared/wording";
import { fillIfChanged, h, type Child } from "../dom";
import { session } from "../host";
import { letters, sideBadge } from "../side";
import type { Pane } from "./pane";
import { fieldValues, mostFields } from "./readings";

/** The lines at which two logs or dumps differ, and their fields. */
export function linesPane(): Pane {
  const element = h("div.pane.lines", { tabindex: 0 });
  const refresh = () => {
    const { verdict } = session.state.check;
    fillIfChanged(element, [verdict?.lines, verdict?.fields], () => (verdict ? content(verdict) : []));
  };
  session.changed.on(refresh);
  return { element, refresh };
}

function content({ lines, sides, pair, fields, fieldCount }: Verdict): Child[] {
  const position = lines?.position ? `, ${lines.stream} number ${lines.position} of the step` : "";
  const excerpts = letters.map((side, index) => {
    const excerpt = lines?.[side];
    const name = sides[pair[index] ?? index]?.name ?? "";
    if (!excerpt) return undefined;
    const remark = excerpt.lacks ? ` has no such line of ${lines.stream}` : position;
    return excerptOf(side, `${name}:${excerpt.line}${remark}`, excerpt);
  });
  const shown = fields.slice(0, mostFields);
  const heading = fieldsDiffer(fieldCount);
  return [
    h("div.excerpts", {}, ...excerpts),
    shown.length > 0 && h("h2", {}, heading, fieldCount > shown.length && `; these are the first ${shown.length}`),
    ...shown.map((field) => h("div.field", {}, ...fieldValues(field, false))),
  ];
}

function excerptOf(side: SideLetter, title: string, { first, line, text, lacks }: Excerpt): HTMLElement {
  const rows = text.map((each, index) => {
    const differs = first + index === line && !lacks;
    const number = h("span.number", {}, String(first + index));
    return h(differs ? "div.line.differs" : "div.line", {}, number, h("span", {}, each));
  });
  return h(`section.excerpt.${side}`, {}, h("h2.key", {}, sideBadge(side), title), ...rows);
}
