import { clamp } from "../../shared/clamp";
import { h, setAttributes } from "../dom";
import { onDrag, onKeys } from "../events";
import { session } from "../host";
import { mover, scrub, seek, stepBy } from "./playback";

/** The scrub bar. Its thumb follows the pointer at once, and the playhead as fast as the target can. */
export function scrubber(): HTMLElement {
  const played = h("div.played");
  const divergence = h("div.divergence-mark");
  const thumb = h("div.thumb");
  const track = h("div.track", {}, played, divergence, thumb);
  const slider = h("div.scrubber", { role: "slider", tabindex: 0, "aria-label": "Playhead" }, track);

  function stepAt({ clientX }: PointerEvent): number {
    const { firstStep = 0, steps = 0 } = session.status ?? {};
    const { left, width } = track.getBoundingClientRect();
    return firstStep + Math.round(clamp((clientX - left) / width, 0, 1) * steps);
  }

  function render(): void {
    const { status, check } = session.state;
    if (!status) return;
    const along = (step: number) => `${clamp((step - status.firstStep) / Math.max(status.steps, 1), 0, 1) * 100}%`;
    played.style.width = thumb.style.left = along(mover.destination ?? status.step);
    const step = check.verdict?.step;
    divergence.hidden = typeof step !== "number";
    divergence.style.left = along(step ?? 0);
    slider.classList.toggle("unchecked", status.approximate);
    setAttributes(slider, {
      "aria-valuemin": status.firstStep,
      "aria-valuemax": status.lastStep,
      "aria-valuenow": status.step,
      "aria-valuetext": `Step ${status.step} of ${status.lastStep}${status.approximate ? ", not checked yet" : ""}`,
    });
  }

  onDrag(slider, (start) => {
    let step = stepAt(start);
    scrub(step);
    return {
      move(event) {
        if (step !== stepAt(event)) scrub((step = stepAt(event)));
      },
      end: () => seek(step),
    };
  });
  onKeys(slider, (key) => {
    const page = Math.max(Math.round((session.status?.steps ?? 0) / 20), 1);
    const count = { ArrowUp: 1, ArrowDown: -1, PageUp: page, PageDown: -page }[key];
    return count === undefined ? undefined : () => stepBy(count);
  });
  session.moved.on(render);
  mover.changed.on(render);
  return slider;
}
