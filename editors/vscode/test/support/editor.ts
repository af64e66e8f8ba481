import assert from "node:assert/strict";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { becomes } from "./wait";

/** The replay editor that is on show, as a user sees it. */
export class Editor {
  readonly frame: FrameLocator;

  constructor(private readonly page: Page) {
    this.frame = page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
  }

  find(selector: string): Locator {
    return this.frame.locator(selector);
  }

  button(name: string | RegExp): Locator {
    return this.frame.getByRole("button", { name, exact: true });
  }

  async tab(name: string): Promise<Locator> {
    await this.frame.getByRole("tab", { name, exact: true }).click();
    return this.frame.getByRole("tabpanel", { name, exact: true });
  }

  get slider(): Locator {
    return this.frame.getByRole("slider", { name: "Playhead" });
  }

  async step(): Promise<number> {
    return Number(await this.slider.getAttribute("aria-valuenow"));
  }

  /** Waits until the playhead is at a step whose state is checked. */
  isAt(step: number): Promise<void> {
    return becomes(() => this.slider.getAttribute("aria-valuetext"), new RegExp(`^Step ${step} of \\d+$`));
  }

  endsAt(step: number): Promise<void> {
    return becomes(() => this.slider.getAttribute("aria-valuemax"), String(step));
  }

  async says(headline: string, tone: string): Promise<void> {
    await becomes(
      async () => [await this.find(".headline").textContent(), await this.find(".verdict").getAttribute("data-tone")],
      [headline, tone],
    );
  }

  shows(selector: string, text: RegExp): Promise<void> {
    return becomes(async () => (await this.find(selector).allTextContents()).join("\n"), text);
  }

  sceneIs(label: RegExp): Promise<void> {
    return becomes(() => this.find("canvas").getAttribute("aria-label"), label);
  }

  async plotIs(label: RegExp): Promise<void> {
    await becomes(() => this.find('.figure[aria-busy="false"] .picture').getAttribute("aria-label"), label);
  }

  /** The scene's pixels. */
  picture(): Promise<string> {
    return this.find("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }

  async goTo(step: number): Promise<void> {
    await this.slider.press("g");
    await this.page.keyboard.type(`${step}\n`);
    await this.isAt(step);
  }

  /** The point on the page at a fraction of an element's width. */
  async along(selector: string, fraction: number): Promise<[number, number]> {
    const box = await this.find(selector).boundingBox();
    assert(box, `${selector} is not on show`);
    return [box.x + fraction * box.width, box.y + box.height / 2];
  }

  async drag(selector: string, from: number, to: number, whileHeld?: () => Promise<unknown>): Promise<void> {
    const { mouse } = this.page;
    await mouse.move(...(await this.along(selector, from)));
    await mouse.down();
    await mouse.move(...(await this.along(selector, to)), { steps: 12 });
    await whileHeld?.();
    await mouse.up();
  }
}
