import type { Drawing, Moment, Shape } from "../../shared/protocol";
import { plural, sentence } from "../../shared/wording";
import { fillIfChanged, h, iconButton, onThemeChange, setText, type Child } from "../dom";
import { call, remembered, session } from "../host";
import { sides } from "../moment";
import { Refresher } from "../refresher";
import { bounds, entityAt, fit, toWorld, type Box, type Camera, type Size } from "./geometry";
import { navigate, zoomBy, zoomStep } from "./navigation";
import { Painter, type Colours } from "./paint";

/** While the playhead moves, both sides come a little later than the target's own drawing. They stand in for this long. */
const overlayLagMs = 400;

/** The target's drawing at the playhead, with the other side over it where they have parted. */
export class Scene {
  readonly element: HTMLElement;
  private readonly canvas = h("canvas", { tabindex: 0, role: "img", "aria-label": "Scene" });
  private readonly legend = h("div.legend");
  private readonly message = h("p.empty");
  private readonly chosenCamera = remembered<Camera | undefined>("camera", undefined);
  /** Taken from one drawing and then kept, so that the view holds still while things move. */
  private readonly frame = remembered<Box | undefined>("frame", undefined);
  private drawing?: Drawing;
  private sidesCameAt = 0;
  private lagTimer?: number;
  private paintRequested = false;

  constructor(private readonly inspect: (entity: string) => void) {
    const tools = h(
      "div.tools",
      {},
      iconButton("zoom-in", "Zoom In", () => zoomBy(this, zoomStep), "+"),
      iconButton("zoom-out", "Zoom Out", () => zoomBy(this, 1 / zoomStep), "-"),
      iconButton("screen-full", "Fit the Scene", () => this.look(undefined), "0"),
    );
    this.element = h("section.scene", { "aria-label": "Scene" }, h("div.stage", {}, this.canvas, this.message), h("div.caption", {}, this.legend, tools));
    const refresher = new Refresher(
      async (signal) => this.show(session.status?.target?.capabilities.draw ? await call("replay/draw", {}, { signal }) : undefined),
      ({ message }) => this.show(undefined, sentence(message)),
    );
    session.outdated.on(() => refresher.request());
    sides.changed.on(() => {
      this.sidesCameAt = performance.now();
      this.repaint();
    });
    onThemeChange(() => this.repaint());
    new ResizeObserver(() => this.repaint()).observe(this.canvas);
    navigate(this.canvas, this);
  }

  size(): Size {
    return { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
  }

  camera(): Camera {
    return this.chosenCamera.value ?? fit(this.frame.value ?? { left: -1, right: 1, bottom: -1, top: 1 }, this.size());
  }

  look(camera: Camera | undefined): void {
    this.chosenCamera.value = camera;
    if (!camera) this.frame.value = bounds(this.drawing?.shapes ?? []);
    this.repaint();
  }

  pick(x: number, y: number): void {
    const camera = this.camera();
    const entity = entityAt(this.drawing?.shapes ?? [], ...toWorld(camera, this.size(), x, y), 4 / camera.scale);
    if (entity) this.inspect(entity);
  }

  private show(drawing: Drawing | undefined, error = ""): void {
    this.drawing = drawing;
    setText(this.message, error);
    if (drawing && !this.frame.value) this.frame.value = bounds(drawing.shapes);
    this.repaint();
  }

  private repaint(): void {
    if (this.paintRequested) return;
    this.paintRequested = true;
    requestAnimationFrame(() => {
      this.paintRequested = false;
      this.paint();
    });
  }

  private momentToShow(): Moment | undefined {
    const { moment } = sides;
    if (!moment || moment.step === this.drawing?.step) return moment;
    const left = this.sidesCameAt + overlayLagMs - performance.now();
    clearTimeout(this.lagTimer);
    if (left <= 0) return undefined;
    this.lagTimer = window.setTimeout(() => this.repaint(), left);
    return moment;
  }

  private paint(): void {
    const { canvas, drawing } = this;
    const size = this.size();
    const context = canvas.getContext("2d");
    if (!context) return;
    const [width, height] = [Math.round(size.width * devicePixelRatio), Math.round(size.height * devicePixelRatio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, size.width, size.height);

    const painter = new Painter(context, this.camera(), size, coloursOf(canvas));
    const moment = this.momentToShow();
    const [a, b] = [moment?.sides[0].shapes, moment?.sides[1].shapes];
    const shapes: Shape[] = a ?? b ?? drawing?.shapes ?? [];
    const compared = (a ?? b) ? moment : undefined;
    if (compared) painter.overlay(compared);
    else painter.shapes(shapes);
    canvas.ariaLabel = drawing ? `Scene at step ${(compared ?? drawing).step}: ${plural(shapes.length, "shape")}${a && b ? ", both sides overlaid" : ""}` : "Scene";
    const target = session.status?.target?.label;
    fillIfChanged(this.legend, [target, compared?.sides.map(({ label, shapes }) => [label, !shapes])], () => legend(compared, target));
  }
}

function legend(moment: Moment | undefined, target: string | undefined): Child[] {
  if (!moment) return [target !== undefined && h("span.ellipsis", {}, `Run on ${target}`)];
  return moment.sides.map(({ label, shapes }, index) => {
    const text = shapes ? label : "no drawing at this step";
    return h(`span.key${shapes ? "" : ".absent"}`, { title: label }, h(`span.side.${index ? "b" : "a"}`, {}, index ? "B" : "A"), h("span.ellipsis", {}, text));
  });
}

function coloursOf(element: Element): Colours {
  const style = getComputedStyle(element);
  const variable = (name: string) => style.getPropertyValue(name);
  return { ink: style.color, paper: variable("--vscode-editor-background"), a: variable("--side-a"), b: variable("--side-b"), font: style.fontFamily, faded: Number(variable("--faded")) };
}
