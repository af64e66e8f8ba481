import type { Locator } from "playwright-core";
import { becomes } from "./wait";
import type { Workbench } from "./workbench";

/** A line of the source that is on show. VS Code draws spaces as no-break spaces. */
export function sourceLine(bench: Workbench, text: string): Locator {
  return bench.page.locator(".editor-instance .view-line").filter({ hasText: text });
}

/** What the extension has written after a line. */
export function valuesBeside(line: Locator): Promise<string[]> {
  return line.locator("span").evaluateAll((spans) => {
    const contents = spans.map((span) => getComputedStyle(span, "::after").content);
    return contents.filter((content) => /^"[AB]:/.test(content)).map((content) => content.slice(1, -1)).sort();
  });
}

/** Changes a line of a file that is on show, as a user would, and saves. */
export async function retype(bench: Workbench, file: string, old: string, text: string): Promise<void> {
  const { keyboard } = bench.page;
  await sourceLine(bench, old).click({ position: { x: 2, y: 5 } });
  for (const key of ["End", "Shift+Home"]) await keyboard.press(key);
  await keyboard.insertText(text);
  await keyboard.press("ControlOrMeta+s");
  await becomes(() => bench.project.read(file).includes(text), true);
}
