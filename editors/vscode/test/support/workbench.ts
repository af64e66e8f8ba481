import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { after, afterEach, before } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";
import { CodeServer, findProgram } from "./codeServer";
import { Editor } from "./editor";
import { Project } from "./project";
import { becomes, eventually, patienceMs } from "./wait";

const chromiumFlags = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** A VS Code window on a scratch project, for the tests of one file. */
export class Workbench {
  readonly project = new Project();
  readonly server = new CodeServer(this.project);
  page!: Page;
  private browser?: Browser;
  private readonly pageErrors: string[] = [];

  constructor(prepare: (project: Project) => void, { restricted = false } = {}) {
    before(async () => {
      prepare(this.project);
      await this.start(restricted);
    });
    afterEach(async ({ name }) => {
      await this.snapshot(name);
      assert.deepEqual(this.pageErrors.splice(0), []);
    });
    after(async () => {
      await this.browser?.close();
      await this.server.stop();
      this.project.remove();
    });
  }

  private async start(restricted: boolean): Promise<void> {
    const url = await this.server.start(restricted);
    const executablePath = findProgram("REPLAYD_CHROMIUM", "chromium", "chromium-browser", "google-chrome");
    this.browser = await chromium.launch({ executablePath, args: chromiumFlags });
    this.page = await this.browser.newPage({ viewport: { width: 1360, height: 860 } });
    this.page.setDefaultTimeout(patienceMs);
    this.page.on("pageerror", ({ stack = "" }) => stack.includes("dist/webview") && this.pageErrors.push(stack));
    this.page.on("console", (message) => {
      const isOurs = message.location().url.includes("dist/webview");
      if (isOurs && message.type() === "error") this.pageErrors.push(message.text());
    });
    await this.page.goto(url);
    await this.page.locator(".explorer-folders-view").waitFor();
    await this.extensionsKnown();
    await this.filesWatched();
  }

  /**
   * VS Code never learns of a file that is written before its watcher has started, and gives no sign when it has.
   * So this renames a folder until the Explorer has shown two of its names.
   */
  private async filesWatched(): Promise<void> {
    const rows = this.page.locator(".explorer-folders-view").getByRole("treeitem", { name: /^\.probe/ });
    const seen = new Set<string>();
    let count = 0;
    const probe = () => this.project.path(`.probe${count}`);
    // A folder that comes and goes at once gives no event, so the Explorer needs the removal of this one too.
    const lasting = this.project.path(".probe");
    for (const folder of [lasting, probe()]) fs.mkdirSync(folder);
    await eventually(async () => {
      for (const name of await rows.allInnerTexts()) seen.add(name);
      fs.renameSync(probe(), this.project.path(`.probe${++count}`));
      assert(seen.size > 2, "VS Code does not watch the folder");
    });
    for (const folder of [probe(), lasting]) fs.rmdirSync(folder);
    await becomes(() => rows.count(), 0);
  }

  /** Until then a file would stay in the text editor, and the palette would lack the extension's commands. */
  private async extensionsKnown(): Promise<void> {
    await this.page.waitForFunction(() => performance.getEntriesByName("code/didLoadExtensions").length > 0);
  }

  /** Saves a picture into $REPLAYD_SNAPSHOTS, if that is set. */
  async snapshot(name: string): Promise<void> {
    const dir = process.env.REPLAYD_SNAPSHOTS;
    if (dir) await this.page.screenshot({ path: path.join(dir, `${name.replace(/\W+/g, "-")}.png`) });
  }

  get quickInput(): Locator {
    return this.page.locator(".quick-input-widget input[type=text]");
  }

  get statusBar(): Locator {
    return this.page.locator('[id="replayd.replayd.replayd.verdict"]');
  }

  pickRow(text: string): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row").filter({ hasText: text }).first();
  }

  file(name: string): Locator {
    return this.page.locator(".explorer-folders-view").getByRole("treeitem", { name, exact: true });
  }

  async command(title: string): Promise<void> {
    await this.pagesLoaded();
    await this.clickAndLeave(this.page.locator(".command-center-center").first());
    await this.quickInput.fill(`>${title}`);
    await this.pickRow(title).click();
  }

  /** A mouse that rested there would bring up a tooltip, which would cover what the click has opened. */
  private async clickAndLeave(button: Locator): Promise<void> {
    await button.click();
    await this.page.mouse.move(0, 0);
  }

  /** A webview takes the focus as its page loads, which closes a menu and takes the palette's keys. */
  private pagesLoaded(): Promise<void> {
    return eventually(async () => {
      for (const webview of await this.page.locator('iframe.webview[src*="extensionId=replayd"]:visible').all()) {
        const headline = webview.contentFrame().frameLocator("#active-frame").locator(".headline");
        assert.equal(await headline.filter({ hasText: /./ }).count(), 1, "an editor is still loading");
      }
    });
  }

  async answer(title: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await this.quickInput.fill(text);
    await this.quickInput.press("Enter");
  }

  async explorerMenu(names: string[], title: string): Promise<void> {
    await this.pagesLoaded();
    for (const name of names) await this.file(name).waitFor();
    // An Explorer that comes into view shows its old selection, and drops it some time later with no other sign.
    // A menu acts on what was selected as it opened, so that is when the selection counts.
    await eventually(async () => {
      await this.selectFiles(names);
      await this.file(names[0] ?? "").click({ button: "right" });
      await this.page.getByRole("menu").waitFor();
      const selected = await this.selectedFiles();
      if (isDeepStrictEqual(selected, names.toSorted())) return;
      await this.page.keyboard.press("Escape");
      assert.fail(`the Explorer's selection is [${selected.join(", ")}]`);
    });
    await this.page.getByRole("menuitem", { name: title }).hover();
    // A menu ignores clicks for a moment after it opens, but not keys.
    await this.page.keyboard.press("Enter");
  }

  private selectedFiles(): Promise<string[]> {
    const rows = this.page.locator('.explorer-folders-view [aria-selected="true"]');
    return rows.evaluateAll((all) => all.map((row) => row.ariaLabel ?? "").sort());
  }

  /** Ctrl+click changes the selection without opening the file. */
  private async selectFiles(names: string[]): Promise<void> {
    const selected = await this.selectedFiles();
    const unwanted = selected.filter((name) => !names.includes(name));
    const missing = names.filter((name) => !selected.includes(name));
    for (const name of [...unwanted, ...missing]) await this.file(name).click({ modifiers: ["ControlOrMeta"] });
  }

  async closeAll(): Promise<void> {
    await this.command("View: Close All Editors");
    await becomes(() => this.page.locator("iframe.webview, .tabs-container .tab").count(), 0);
  }

  async open(name: string): Promise<Editor> {
    await this.closeAll();
    await this.explorerMenu([name], "Open in Replay Editor");
    return this.editor();
  }

  editor(): Editor {
    return new Editor(this.page);
  }

  /**
   * Waits for a notification, and then does `act` on it. It reads the notification center, since
   * VS Code drops the fourth toast within 800 ms, which a fast machine can reach.
   */
  async notified(text: string | RegExp, act?: (notification: Locator) => Promise<unknown>): Promise<void> {
    const bell = this.page.locator('[id="status.notifications"]');
    const center = this.page.locator(".notifications-center.visible");
    const notification = center.locator(".notification-list-item").filter({ hasText: text }).first();
    // The center closes by itself when its last notification does, such as one that shows progress.
    await eventually(async () => {
      if (!(await center.isVisible())) await this.clickAndLeave(bell);
      assert(await notification.isVisible(), `no notification has ${text}: ${String(await center.allTextContents())}`);
    });
    await act?.(notification);
    // Escape would go to whatever has the focus, such as an editor that has opened meanwhile.
    await eventually(async () => {
      if (await center.isVisible()) await this.clickAndLeave(bell);
      assert(await center.isHidden(), "the notification center stays open");
    });
  }

  async problems(): Promise<Locator> {
    await this.command("Problems: Focus on Problems View");
    return this.page.locator(".markers-panel");
  }

  async setTheme(name: string, bodyClass: string): Promise<void> {
    await this.command("Preferences: Color Theme");
    await this.page.getByPlaceholder(/Select Color Theme/).fill(name);
    await this.page.locator(".quick-input-list .label-name").getByText(name, { exact: true }).click();
    await becomes(() => this.editor().find("body").getAttribute("data-vscode-theme-kind"), bodyClass);
  }
}
