import { clamp } from "../shared/clamp";
import { h, setAttributes } from "./dom";
import { onDrag, onKeys } from "./events";
import { remembered } from "./host";

const [narrowest, widest] = [20, 80];

/** The handle that sets how much of the width the inspector takes. */
export function sash(container: HTMLElement): HTMLElement {
  const share = remembered("inspectorShare", 38);
  const element = h("div.sash", {
    role: "separator",
    tabindex: 0,
    "aria-orientation": "vertical",
    "aria-label": "Inspector width",
    "aria-valuemin": narrowest,
    "aria-valuemax": widest,
  });
  const resize = (percent: number) => {
    share.value = clamp(percent, narrowest, widest);
    container.style.setProperty("--inspector-share", `${share.value}%`);
    setAttributes(element, { "aria-valuenow": Math.round(share.value) });
  };
  const follow = ({ clientX }: PointerEvent) => resize(100 * (1 - clientX / container.clientWidth));
  onDrag(element, () => ({ move: follow, end: () => undefined }));
  onKeys(
    element,
    (key) => ({ ArrowLeft: () => resize(share.value + 4), ArrowRight: () => resize(share.value - 4) })[key],
  );
  resize(share.value);
  return element;
}
