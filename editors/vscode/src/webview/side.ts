// How the sides of a comparison are named, in every part of the editor.

import type { SideLetter, SideReport, StepChecksums } from "../shared/protocol";
import { h } from "./dom";

export const letters = ["a", "b"] as const;

export function letterOf(index: number): SideLetter {
  return index === 0 ? "a" : "b";
}

export function sideBadge(side: SideLetter): HTMLElement {
  return h(`span.side.${side}`, {}, side.toUpperCase());
}

/** The badge of one of any number of sides. Only the two that a verdict names have one. */
export function badgeAmong({ pair }: StepChecksums, index: number): HTMLElement | undefined {
  return pair?.includes(index) ? sideBadge(letterOf(pair.indexOf(index))) : undefined;
}

const origins = {
  recorded: "recorded state",
  simulated: "simulated",
  restored: "from its keyframe",
  anotherRun: "from another run",
};

export function describeOrigin({ stateFrom }: Pick<SideReport, "stateFrom">): string {
  return stateFrom ? origins[stateFrom] : "no state here";
}

/** A side's badge and name, and a remark on what is shown of it. */
export function sideKey(side: SideLetter, label: string, remark?: string): HTMLElement {
  const words = h("span.words", {}, h("span", {}, label), remark !== undefined && h("span.origin", {}, remark));
  return h("span.key", {}, sideBadge(side), words);
}
