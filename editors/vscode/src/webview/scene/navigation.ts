import { clickSlack, onDrag, onKeys } from "../events";
import { zoomAt, type Camera, type Size } from "./geometry";

interface Viewport {
  size(): Size;
  camera(): Camera;
  /** Undefined fits the drawing again. */
  look(camera: Camera | undefined): void;
  pick(x: number, y: number): void;
}

const keyPan = 40;
export const zoomStep = 1.4;

export function zoomBy(view: Viewport, factor: number): void {
  const size = view.size();
  view.look(zoomAt(view.camera(), size, size.width / 2, size.height / 2, factor));
}

/** Pan and zoom, by pointer and by keys. */
export function navigate(canvas: HTMLElement, view: Viewport): void {
  const pan = (from: Camera, dx: number, dy: number) =>
    view.look({ ...from, x: from.x - dx / from.scale, y: from.y + dy / from.scale });
  onDrag(canvas, (start) => {
    const from = view.camera();
    let dragged = false;
    return {
      move({ clientX, clientY }) {
        const [dx, dy] = [clientX - start.clientX, clientY - start.clientY];
        if ((dragged ||= Math.hypot(dx, dy) > clickSlack)) pan(from, dx, dy);
      },
      end: () => dragged || view.pick(start.offsetX, start.offsetY),
    };
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      // In a narrow pane the wheel is for the page, until the scene is clicked.
      const page = canvas.closest("main");
      if (page && page.scrollHeight > page.clientHeight && document.activeElement !== canvas && !event.ctrlKey) return;
      event.preventDefault();
      view.look(zoomAt(view.camera(), view.size(), event.offsetX, event.offsetY, Math.exp(-event.deltaY / 400)));
    },
    { passive: false },
  );
  const keys: Record<string, () => void> = {
    "+": () => zoomBy(view, zoomStep),
    "=": () => zoomBy(view, zoomStep),
    "-": () => zoomBy(view, 1 / zoomStep),
    "0": () => view.look(undefined),
    "4": () => pan(view.camera(), keyPan, 0),
    "6": () => pan(view.camera(), -keyPan, 0),
    "8": () => pan(view.camera(), 0, keyPan),
    "2": () => pan(view.camera(), 0, -keyPan),
  };
  onKeys(canvas, (key) => keys[key]);
}
