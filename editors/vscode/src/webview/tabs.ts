import { h, setAttributes } from "./dom";
import { onKeys } from "./events";

/** A row of tabs. Hidden ones are passed over. */
export class Tabs<Id extends string> {
  readonly element: HTMLElement;
  private readonly buttons = new Map<Id, HTMLButtonElement>();

  constructor(label: string, titles: Record<Id, string>, choose: (id: Id) => void) {
    for (const id of Object.keys(titles) as Id[]) {
      const button = h("button.tab", { role: "tab" }, titles[id]);
      button.addEventListener("click", () => choose(id));
      this.buttons.set(id, button);
    }
    this.element = h("div.tabs", { role: "tablist", "aria-label": label }, ...this.buttons.values());
    onKeys(this.element, (key, { target }) => {
      const offset = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (offset === undefined) return undefined;
      const shown = [...this.buttons.values()].filter(({ hidden }) => !hidden);
      const next = shown.at((shown.indexOf(target as HTMLButtonElement) + offset) % shown.length);
      return () => {
        next?.click();
        next?.focus();
      };
    });
  }

  button(id: Id): HTMLButtonElement {
    return this.buttons.get(id) as HTMLButtonElement;
  }

  mark(selected: Id): void {
    for (const [id, button] of this.buttons) {
      setAttributes(button, { "aria-selected": String(id === selected), tabindex: id === selected ? 0 : -1 });
    }
  }
}
