import { onKeys, type KeyHandler } from "./events";

/** The keys that both the transport and widgets such as tabs, trees and buttons have a use for. */
const contested = new Set([" ", "ArrowLeft", "ArrowRight"]);

function isTextBox(target: EventTarget | null): boolean {
  return target instanceof HTMLInputElement;
}

/**
 * Binds keys, such as "g" and "shift+arrowleft", wherever the focus is but in a text box.
 * A widget that was clicked keeps the focus, but gets Space, Left and Right only if the keyboard led to it.
 */
export function bindKeys(actions: Record<string, () => void>): void {
  const page = document.documentElement;
  let focusCameByPointer = false;
  page.addEventListener("pointerdown", () => (focusCameByPointer = true), { capture: true });
  // Tab may have gone down outside the page, but it comes up where the focus has arrived.
  page.addEventListener("keyup", ({ key, altKey, metaKey }) => {
    if (key === "Tab" && !altKey && !metaKey) focusCameByPointer = false;
  });

  const action: KeyHandler = (key, { shiftKey }) => {
    const name = key.toLowerCase();
    return (shiftKey ? actions[`shift+${name}`] : undefined) ?? actions[name];
  };
  const beforeWidgets: KeyHandler = (key, event) => {
    // A key may lead out of a text box, as Down does from the search to its results.
    if (isTextBox(event.target)) focusCameByPointer = false;
    return focusCameByPointer && contested.has(key) ? action(key, event) : undefined;
  };
  const afterWidgets: KeyHandler = (key, event) => {
    const element = event.target as Element;
    const pressesButton = key === " " && element.matches("button, summary");
    const worksList = element.matches("select") && !focusCameByPointer;
    return isTextBox(element) || pressesButton || worksList ? undefined : action(key, event);
  };
  onKeys(page, beforeWidgets, { capture: true });
  onKeys(page, afterWidgets);
}
