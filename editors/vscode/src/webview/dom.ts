// Every string given to these helpers becomes a text node or an attribute, never markup.

import { visible } from "../shared/plain";

type Attributes = Record<string, string | number | undefined>;
export type Child = Node | string | false | undefined;

/** `h("div.row.wide", { role: "list" }, ...children)` */
export function h<K extends keyof HTMLElementTagNameMap>(
  selector: K | `${K}.${string}`,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag as K);
  element.classList.add(...classes);
  setAttributes(element, attributes);
  fill(element, ...children);
  return element;
}

export function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

export function fill(element: Element, ...children: Child[]): void {
  const present = children.filter((child) => child !== false && child !== undefined);
  element.replaceChildren(...present.map((child) => (typeof child === "string" ? visible(child) : child)));
}

/** Leaves equal text alone, so that a selection survives and a live region stays quiet. */
export function setText(element: Element, text: string): void {
  const plain = visible(text);
  if (element.textContent !== plain) element.textContent = plain;
}

const shown = new WeakMap<Element, string>();

/** Rebuilds an element only if what it shows has changed, so that its buttons keep focus and clicks. */
export function fillIfChanged(element: Element, model: unknown, children: () => Child[]): void {
  const signature = JSON.stringify(model) ?? "";
  if (shown.get(element) === signature) return;
  shown.set(element, signature);
  fill(element, ...children());
}

export function icon(name: string): HTMLElement {
  const spin = name === "loading" ? ".codicon-modifier-spin" : "";
  return h(`span.codicon.codicon-${name}${spin}`, { "aria-hidden": "true" });
}

export function iconButton(name: string, label: string, onClick: () => void, key?: string): HTMLButtonElement {
  const button = h("button.tool", { "aria-label": label, title: key ? `${label} (${key})` : label }, icon(name));
  button.addEventListener("click", onClick);
  return button;
}

export function textButton(
  label: string,
  onClick: () => void,
  look: "primary" | "secondary" | "link" = "secondary",
): HTMLButtonElement {
  const button = h(`button.${look}`, {}, label);
  button.addEventListener("click", onClick);
  return button;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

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
