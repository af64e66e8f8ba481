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
    else element.setAttribute(name, visible(String(value)));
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
