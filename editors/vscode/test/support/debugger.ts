import type { Locator } from "playwright-core";
import { becomes } from "./wait";
import type { Workbench } from "./workbench";

/** VS Code's debug toolbar and its Run and Debug view. */
export class Debugger {
  constructor(private readonly bench: Workbench) {}

  find(selector: string): Locator {
    return this.bench.page.locator(selector);
  }

  async start(): Promise<void> {
    await this.bench.page.keyboard.press("F5");
    await this.find(".debug-toolbar").waitFor();
  }

  tool(icon: string): Promise<void> {
    return this.find(`.debug-toolbar .codicon-${icon}:not(.disabled)`).first().click();
  }

  async stop(): Promise<void> {
    await this.tool("debug-stop");
    await this.ended();
  }

  ended(): Promise<void> {
    return this.find(".debug-toolbar").waitFor({ state: "hidden" });
  }

  frames(): Promise<string[]> {
    return this.find(".debug-call-stack .stack-frame .label").allInnerTexts();
  }

  /** Waits until the debugger and the replay editor both show a step. */
  async bothAt(step: number): Promise<void> {
    await becomes(() => this.frames(), [`step ${step}`]);
    await this.bench.editor().isAt(step);
  }

  /** Waits for the words beside Call Stack that say why it stopped. */
  stoppedFor(reason: RegExp): Promise<void> {
    return becomes(() => this.find(".call-stack-state-message").innerText(), reason);
  }

  variable(name: string): Locator {
    const label = this.bench.page.locator(".name", { hasText: new RegExp(`^${name}\\W*$`) });
    return this.find(".debug-variables .monaco-list-row").filter({ has: label }).first();
  }

  value(name: string): Promise<string> {
    return this.variable(name).locator(".value").innerText();
  }

  shows(name: string, value: RegExp): Promise<void> {
    return becomes(() => this.value(name), value);
  }

  breakpoint(text: string): Locator {
    return this.find(".debug-breakpoints .monaco-list-row").filter({ hasText: text });
  }

  async breakWhen(expression: string): Promise<void> {
    await this.bench.command("Add Function Breakpoint");
    const input = this.find(".debug-breakpoints input[type=text]:focus");
    await input.fill(expression);
    await input.press("Enter");
  }
}
