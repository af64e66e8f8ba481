// Which sides State, Inputs and Info show. They share one choice.

import { Emitter } from "../../shared/emitter";
import type { SideLetter, SideReport } from "../../shared/protocol";
import { fillIfChanged, h, icon, setText } from "../dom";
import { remembered, session } from "../host";
import { letters, sideKey } from "../side";

export type Shown = SideLetter | "both";

const chosen = remembered<Shown | undefined>("sides", undefined);

/** The user has chosen other sides, or the verdict names others. */
export const sidesChanged = new Emitter();

export function chosenSides(): Shown | undefined {
  return chosen.value;
}

/** Sides a and b, once there is a verdict. */
export function comparedSides(): [SideReport, SideReport] | undefined {
  const { verdict } = session.state.check;
  const [a, b] = verdict?.pair.map((index) => verdict.sides[index]) ?? [];
  return a && b && [a, b];
}

let knownSides: string | undefined;
session.changed.on(() => {
  const sides = JSON.stringify([comparedSides(), session.state.check.verdict?.outcome]);
  if (sides === knownSides) return;
  knownSides = sides;
  sidesChanged.fire();
});

/** Names the sides, with a box to tick for each. A pane updates it along with its content, so the two always agree. */
export class SidePicker {
  private readonly boxes = letters.map((side) => this.box(side));
  private readonly only = h("p.only");
  readonly element = h("div.sides", { role: "group", "aria-label": "Sides shown" }, ...this.boxes, this.only);
  private shown: Shown = "both";

  constructor() {
    this.showAlone("");
  }

  show(sides: readonly SideReport[], shown: Shown, remarks: (string | undefined)[] = []): void {
    this.shown = shown;
    this.only.hidden = true;
    letters.forEach((side, index) => {
      const box = this.boxes[index] as HTMLElement;
      const [label, remark] = [sides[index]?.label ?? "", remarks[index]];
      box.hidden = false;
      box.ariaChecked = String(shown === "both" || shown === side);
      fillIfChanged(box, [label, remark], () => [h("span.box", {}, icon("check")), sideKey(side, label, remark)]);
    });
  }

  /** For when nothing is compared. */
  showAlone(label: string): void {
    for (const box of this.boxes) box.hidden = true;
    this.only.hidden = false;
    setText(this.only, label);
  }

  private box(side: SideLetter): HTMLElement {
    const box = h("button.choice", { role: "checkbox", title: `Show or Hide Side ${side.toUpperCase()}` });
    const other = side === "a" ? "b" : "a";
    box.addEventListener("click", () => {
      chosen.value = this.shown === other ? "both" : other;
      sidesChanged.fire();
    });
    return box;
  }
}
