// Drags and keys.

/** A pointer that moves no more pixels than this has clicked, and not dragged. */
export const clickSlack = 4;

interface Drag {
  move(event: PointerEvent): void;
  end(event: PointerEvent): void;
}

/** Follows the main button from its press to its release, also outside the element. */
export function onDrag(element: HTMLElement, begin: (start: PointerEvent) => Drag): void {
  element.addEventListener("pointerdown", (start) => {
    if (start.button !== 0) return;
    const drag = begin(start);
    const finished = new AbortController();
    const end = (event: PointerEvent) => {
      finished.abort();
      drag.end(event);
    };
    element.setPointerCapture(start.pointerId);
    element.addEventListener("pointermove", (event) => drag.move(event), finished);
    element.addEventListener("pointerup", end, finished);
    element.addEventListener("pointercancel", end, finished);
  });
}

export type KeyHandler = (key: string, event: KeyboardEvent) => (() => void) | undefined;

/**
 * Runs the handler of a key that is pressed without Ctrl, Alt or Cmd, unless another has taken it.
 * Inner elements come first, or with `capture` outer ones.
 */
export function onKeys(element: HTMLElement, handlerFor: KeyHandler, options?: { capture: boolean }): void {
  const listener = (event: KeyboardEvent) => {
    if (event.defaultPrevented || event.ctrlKey || event.altKey || event.metaKey) return;
    const handler = handlerFor(event.key, event);
    if (!handler) return;
    event.preventDefault();
    handler();
  };
  element.addEventListener("keydown", listener, options);
}
