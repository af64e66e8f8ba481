import { clamp } from "../../shared/clamp";
import { fillIfChanged, h, setAttributes, type Child } from "../dom";
import { onKeys } from "../events";
import { call } from "../host";

interface RowKind<T> {
  /** Tells a row from the others, also after a refresh. */
  key(item: T): string;
  content(item: T): Child[];
  attributes?(item: T): Record<string, string | number | undefined>;
  /** On a click or Enter. */
  activate(item: T): void;
  /** Told of the focused row whenever the rows or the focus change. */
  select?(item: T | undefined): void;
  /** For the clipboard. */
  text(item: T): string;
}

const pageRows = 10;
const moves: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: pageRows,
  PageUp: -pageRows,
  End: Infinity,
  Home: -Infinity,
};
let lastId = 0;

/** A list or tree with one focused row. Its elements are reused, so that a click survives a refresh. */
export class Rows<T> {
  readonly element: HTMLElement;
  private items: T[] = [];
  private focusedKey?: string;

  constructor(
    private readonly role: "tree" | "listbox",
    label: string,
    private readonly kind: RowKind<T>,
  ) {
    const element = (this.element = h("div.rows", { role, tabindex: 0, "aria-label": label }));
    element.addEventListener("click", ({ target }) => {
      const item = this.items[[...element.children].findIndex((row) => row.contains(target as Node))];
      if (item === undefined) return;
      this.focus(item);
      kind.activate(item);
    });
    element.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      const copies = key === "c" && (ctrlKey || metaKey);
      if (copies && this.focused) void call("editor/copy", { text: kind.text(this.focused) });
    });
    onKeys(element, (key) => {
      const { focused } = this;
      if (key === "Enter" && focused) return () => kind.activate(focused);
      const by = moves[key];
      return by === undefined ? undefined : () => this.moveFocus(by);
    });
  }

  get focused(): T | undefined {
    return this.items[this.focusedIndex];
  }

  show(items: T[]): void {
    const { element, kind } = this;
    this.items = items;
    element.hidden = items.length === 0;
    while (element.children.length > items.length) element.lastElementChild?.remove();
    const role = this.role === "tree" ? "treeitem" : "option";
    items.forEach((item, index) => {
      const row = element.children[index] ?? element.appendChild(h("div.row", { role, id: `row-${++lastId}` }));
      setAttributes(row, kind.attributes?.(item) ?? {});
      fillIfChanged(row, item, () => kind.content(item));
    });
    this.markFocus();
  }

  focus(item: T | undefined): void {
    if (item === undefined) return;
    this.focusedKey = this.kind.key(item);
    this.markFocus();
    this.element.children[this.focusedIndex]?.scrollIntoView({ block: "nearest" });
  }

  moveFocus(by: number): void {
    this.focus(this.items[clamp(this.focusedIndex + by, 0, this.items.length - 1)]);
  }

  private get focusedIndex(): number {
    return this.items.findIndex((item) => this.kind.key(item) === this.focusedKey);
  }

  private markFocus(): void {
    const focused = this.element.children[this.focusedIndex];
    for (const row of this.element.children) row.ariaSelected = String(row === focused);
    setAttributes(this.element, { "aria-activedescendant": focused?.id });
    this.kind.select?.(this.focused);
  }
}
