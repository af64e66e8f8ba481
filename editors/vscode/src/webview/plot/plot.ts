import { clamp } from "../../shared/clamp";
import type { Panel, PlotRequest, PlotResult, Theme } from "../../shared/protocol";
import { sentence } from "../../shared/wording";
import { fill, h, iconButton, setAttributes, setText, textButton } from "../dom";
import { onKeys } from "../events";
import { call, remembered, session } from "../host";
import { Refresher } from "../refresher";
import { Tabs } from "../tabs";
import { isDark, onThemeChange } from "../theme";
import { zoomSpan, type Span } from "./axis";
import { PlotOverlay } from "./overlay";

const [minWidth, maxWidth] = [280, 8192];
/** A file that grows without pause should not keep the daemon plotting. */
const restMs = 250;
const titles = { timeline: "Timeline", divergence: "Divergence", field: "Field" };

/** The daemon's plots, one panel at a time. */
export class Plot {
  readonly element: HTMLElement;
  private readonly panel = remembered<Panel>("panel", "timeline");
  private readonly field = remembered<string | undefined>("field", undefined);
  private readonly fieldB = remembered<string | undefined>("fieldB", undefined);
  private readonly zoom = remembered<Span | undefined>("zoom", undefined);
  private readonly picture = h("div.picture", { role: "img" });
  private readonly overlay = new PlotOverlay((span) => this.zoomTo(span));
  private readonly sheet = h("div.sheet", {}, this.picture, this.overlay.element);
  private readonly figure = h("div.figure", { tabindex: 0, role: "tabpanel", "aria-label": "Plot" }, this.sheet);
  private readonly notice = h("span.notice", { role: "status" });
  private readonly tabs = new Tabs<Panel>("Plots", titles, (panel) => {
    this.panel.value = panel;
    this.update();
  });
  private readonly whole = iconButton("screen-full", "Show All Steps", () => this.zoomTo(undefined), "0");
  private readonly refresher = new Refresher(
    (signal) => this.fetch(signal),
    ({ message }) => this.fail(message),
    () => restMs,
  );
  private wanted = { figure: "", epoch: -1 };

  constructor() {
    const exportButton = iconButton("export", "Export Plot as SVG or PNG", () => this.export());
    const bar = h("div.bar", {}, this.tabs.element, this.notice, h("div.tools", {}, this.whole, exportButton));
    this.element = h("section.plot", { "aria-label": "Plots" }, bar, this.figure);
    this.figure.addEventListener("dblclick", () => this.zoomTo(undefined));
    const keys: Record<string, () => void> = {
      "+": () => this.zoomBy(1 / 4),
      "=": () => this.zoomBy(1 / 4),
      "-": () => this.zoomBy(4),
      "0": () => this.zoomTo(undefined),
    };
    onKeys(this.figure, (key) => keys[key]);
    session.changed.on(() => this.update());
    onThemeChange(() => this.update());
    new ResizeObserver(() => this.update()).observe(this.figure);
  }

  showField(path: string, pathB?: string): void {
    this.field.value = path;
    this.fieldB.value = pathB;
    this.panel.value = "field";
    this.update();
    this.element.scrollIntoView({ block: "nearest" });
  }

  export(): void {
    void call("editor/exportPlot", this.request());
  }

  private cancel(): void {
    this.refresher.cancel();
    this.fail("The plot was cancelled.");
  }

  private zoomTo(span: Span | undefined): void {
    this.zoom.value = span;
    this.update();
  }

  private zoomBy(factor: number): void {
    const { status } = session;
    if (!status) return;
    const whole = { from: status.firstStep, to: status.lastStep };
    this.zoomTo(zoomSpan(this.zoom.value ?? whole, whole, status.step, factor));
  }

  private available(panel: Panel): boolean {
    const { info, check } = session.state;
    if (panel === "divergence") return !info?.log && check.verdict?.outcome === "diverged";
    return panel === "timeline" || this.field.value !== undefined;
  }

  private request(): PlotRequest & { theme: Theme; panels: [Panel] } {
    const panel = this.available(this.panel.value) ? this.panel.value : "timeline";
    const { firstStep = 0, lastStep = 0 } = session.status ?? {};
    const zoom = this.zoom.value;
    // A reload may have left the zoom outside the recording.
    const span = zoom && zoom.from < lastStep && zoom.to > firstStep ? zoom : undefined;
    const fields = panel === "field" ? { field: this.field.value, fieldB: this.fieldB.value } : {};
    return { panels: [panel], ...fields, ...span, theme: isDark() ? "dark" : "light" };
  }

  private update(): void {
    const request = this.request();
    for (const panel of ["divergence", "field"] as const) this.tabs.button(panel).hidden = !this.available(panel);
    setAttributes(this.tabs.button("field"), { title: this.field.value });
    this.tabs.mark(request.panels[0]);
    this.whole.hidden = request.from === undefined;
    this.figure.classList.toggle("outdated", session.state.check.running && session.status?.reloading === true);
    if (!session.status || this.figure.clientWidth === 0) return;
    const { epoch, comparedWith } = session.state;
    const wanted = { figure: JSON.stringify([request, this.size(), comparedWith]), epoch };
    if (wanted.figure !== this.wanted.figure) this.refresher.restart();
    else if (wanted.epoch !== this.wanted.epoch) this.refresher.request();
    this.wanted = wanted;
  }

  /** The figure has one size for every panel. A picture that needs more scrolls, without changing that size. */
  private size(): { width: number; height: number } {
    return { width: clamp(this.figure.clientWidth, minWidth, maxWidth), height: this.figure.offsetHeight };
  }

  private async fetch(signal: AbortSignal): Promise<void> {
    const progress = h("span.ellipsis");
    const onProgress = (message: string) => {
      setText(progress, sentence(message));
      if (!progress.isConnected) fill(this.notice, progress, textButton("Cancel", () => this.cancel(), "link"));
    };
    const request = this.request();
    this.figure.ariaBusy = "true";
    try {
      const params = { ...request, ...this.size(), grow: true, omitVerdict: true };
      this.show(await call("replay/plot", params, { signal, onProgress }), request);
    } finally {
      fill(this.notice);
      // A picture that was not replaced stays dimmed.
      if (!signal.aborted) this.figure.ariaBusy = "false";
    }
  }

  private show({ data, layout }: PlotResult, { panels, field }: PlotRequest): void {
    // The daemon escapes what users wrote, and the page's policy would run no script in it anyway.
    fill(this.picture, document.adoptNode(new DOMParser().parseFromString(data, "image/svg+xml").documentElement));
    const subject = field ?? (panels?.[0] === "divergence" ? "the divergence" : "checksums");
    const label = `Plot of ${subject}, steps ${layout.from} to ${layout.to}`;
    setAttributes(this.picture, { role: "img", "aria-label": label });
    this.overlay.element.hidden = false;
    this.overlay.setLayout(layout);
  }

  private fail(message: string): void {
    setAttributes(this.picture, { role: undefined, "aria-label": undefined });
    const again = textButton("Try Again", () => this.refresher.request(), "link");
    fill(this.picture, h("p.empty", {}, `${sentence(message)} `, again));
    this.figure.ariaBusy = "false";
    this.overlay.element.hidden = true;
  }
}
