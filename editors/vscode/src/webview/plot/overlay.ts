import { clamp } from "../../shared/clamp";
import type { Layout, StepChecksums } from "../../shared/protocol";
import { fill, h } from "../dom";
import { clickSlack, onDrag } from "../events";
import { call, session } from "../host";
import { Refresher } from "../refresher";
import { badgeAmong } from "../side";
import { mover } from "../transport/playback";
import { stepAtX, xOfStep, type Span } from "./axis";
import { ClickSeek } from "./clickSeek";

/** What lies over the daemon's picture: the playhead, the pointer's step with its checksums, and a drag. */
export class PlotOverlay {
  private readonly playhead = h("div.playhead");
  private readonly cursor = h("div.cursor", { hidden: "" });
  private readonly selection = h("div.selection", { hidden: "" });
  private readonly tooltip = h("div.tooltip", { role: "tooltip", hidden: "" });
  readonly element = h("div.overlay", {}, this.selection, this.cursor, this.playhead, this.tooltip);
  private layout?: Layout;
  private hovered?: { step: number; clientX: number; clientY: number };
  private readonly checksums = new Refresher(
    async (signal) => {
      const step = this.hovered?.step;
      if (step === undefined) return;
      const checksums = await call("replay/diffChecksums", { step }, { signal });
      if (this.hovered?.step === step) this.describe(checksums);
    },
    () => this.describe(),
  );

  constructor(zoom: (span: Span) => void) {
    const { element } = this;
    const clicks = new ClickSeek();
    let dragged = false;
    onDrag(element, (start) => {
      dragged = false;
      return {
        move: (event) => {
          dragged ||= Math.abs(event.clientX - start.clientX) > clickSlack;
          if (dragged) this.select(this.x(start), this.x(event));
        },
        end: (event) => {
          this.selection.hidden = true;
          const [first, second] = [this.stepAt(start), this.stepAt(event)];
          if (!dragged || first === second || event.type !== "pointerup") return;
          zoom({ from: Math.min(first, second), to: Math.max(first, second) });
        },
      };
    });
    element.addEventListener("click", (event) => {
      if (dragged) clicks.forget();
      else if (event.detail > 1) clicks.undo();
      else clicks.click(this.stepAt(event));
    });
    element.addEventListener("pointermove", (event) => this.hover(event));
    element.addEventListener("pointerleave", () => this.unhover());
    session.moved.on(() => this.placePlayhead());
    mover.changed.on(() => this.placePlayhead());
  }

  setLayout(layout: Layout): void {
    this.layout = layout;
    const { left, right, top, bottom } = layout;
    Object.assign(this.element.style, { left: `${left}px`, width: `${right - left}px` });
    Object.assign(this.element.style, { top: `${top}px`, height: `${bottom - top}px` });
    this.placePlayhead();
    this.unhover();
  }

  private select(from: number, to: number): void {
    this.selection.hidden = false;
    Object.assign(this.selection.style, { left: `${Math.min(from, to)}px`, width: `${Math.abs(to - from)}px` });
  }

  private placePlayhead(): void {
    const { layout } = this;
    const step = mover.destination ?? session.status?.step;
    if (!layout || step === undefined) return;
    this.playhead.hidden = step < layout.from || step > layout.to;
    this.playhead.style.left = `${xOfStep(layout, step) - layout.left}px`;
  }

  private x({ clientX }: MouseEvent): number {
    const { left, width } = this.element.getBoundingClientRect();
    // A click has whole pixels and a move has fractions, but both must give one step.
    return clamp(Math.floor(clientX) - left, 0, width);
  }

  private stepAt(event: MouseEvent): number {
    return this.layout ? stepAtX(this.layout, this.layout.left + this.x(event)) : 0;
  }

  private hover(event: PointerEvent): void {
    const step = this.stepAt(event);
    if (!this.layout || step === this.hovered?.step) return;
    this.hovered = { step, clientX: event.clientX, clientY: event.clientY };
    this.cursor.hidden = this.tooltip.hidden = false;
    this.cursor.style.left = `${xOfStep(this.layout, step) - this.layout.left}px`;
    this.describe();
    this.checksums.restart();
  }

  private unhover(): void {
    this.hovered = undefined;
    this.cursor.hidden = this.tooltip.hidden = true;
    this.checksums.cancel();
  }

  private describe(checksums?: StepChecksums): void {
    if (!this.hovered) return;
    const { step, clientX, clientY } = this.hovered;
    const cells = (checksums?.sides ?? []).flatMap(({ label, checksum }, index) => [
      h("dt.key", {}, checksums && badgeAmong(checksums, index), label),
      h("dd", {}, checksum ?? "none"),
    ]);
    fill(this.tooltip, h("strong", {}, `Step ${step}`), cells.length > 0 && h("dl", {}, ...cells));
    const gap = 12;
    const { width, height } = this.tooltip.getBoundingClientRect();
    const left = clientX + gap + width < innerWidth ? clientX + gap : Math.max(clientX - gap - width, 0);
    const top = Math.min(clientY + gap, innerHeight - height - gap);
    Object.assign(this.tooltip.style, { left: `${left}px`, top: `${top}px` });
  }
}
