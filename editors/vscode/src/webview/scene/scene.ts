import type { Drawing, Field, Moment, Shape } from "../../shared/protocol";
import { plural, sentence } from "../../shared/wording";
import { fillIfChanged, h, iconButton, setText, type Child } from "../dom";
import { call, remembered, session } from "../host";
import { sides } from "../moment";
import { Refresher } from "../refresher";
import { letterOf, sideKey } from "../side";
import { onThemeChange } from "../theme";
import { bounds, centre, entityAt, fit, shapesOfField, toScreen, toWorld } from "./geometry";
import type { Box, Camera, Size } from "./geometry";
import { navigate, zoomBy, zoomStep } from "./navigation";
import { Painter, type Colours } from "./paint";

/** While the playhead moves, both sides come later than the target's own drawing. They stand in for this long. */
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
  private selected?: Field;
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
    const stage = h("div.stage", {}, this.canvas, this.message);
    this.element = h("section.scene", { "aria-label": "Scene" }, stage, h("div.caption", {}, this.legend, tools));
    const refresher = new Refresher(
      async (signal) => {
        const draws = session.status?.target?.capabilities.draw;
        this.show(draws ? await call("replay/draw", {}, { signal }) : undefined);
      },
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

  /** Points at the entity that holds a field, and brings it into view. */
  highlight(field: Field | undefined): void {
    const isAnother = field?.path !== this.selected?.path;
    this.selected = field;
    if (!isAnother) return;
    this.repaint();
    const box = bounds(this.selectedShapes(this.momentToShow(), coloursOf(this.canvas))[0]?.shapes ?? []);
    if (!box) return;
    const [camera, size] = [this.camera(), this.size()];
    const [x, y] = centre(box);
    const [left, top] = toScreen(camera, size, x, y);
    if (left < 0 || left > size.width || top < 0 || top > size.height) this.look({ ...camera, x, y });
  }

  /** The selected entity on each side that draws it, or else in the target's own drawing. */
  private selectedShapes(moment: Moment | undefined, colours: Colours): { shapes: Shape[]; colour: string }[] {
    if (!this.selected) return [];
    const { path, pathB = path } = this.selected;
    const [a, b] = [moment?.sides[0].shapes, moment?.sides[1].shapes];
    const own = (a ?? b) ? undefined : this.drawing?.shapes;
    return [
      { shapes: shapesOfField(a ?? [], path), colour: colours.a },
      { shapes: shapesOfField(b ?? [], pathB), colour: colours.b },
      { shapes: shapesOfField(own ?? [], path), colour: colours.ink },
    ].filter(({ shapes }) => shapes.length > 0);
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
    if (sides.isFromPlaying && !session.status?.playing) return undefined;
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

    const colours = coloursOf(canvas);
    const painter = new Painter(context, this.camera(), size, colours);
    const moment = this.momentToShow();
    const [a, b] = [moment?.sides[0].shapes, moment?.sides[1].shapes];
    const shapes: Shape[] = a ?? b ?? drawing?.shapes ?? [];
    const compared = (a ?? b) ? moment : undefined;
    const selected = this.selectedShapes(compared, colours);
    const entity = selected[0]?.shapes[0]?.entity;
    if (compared) painter.overlay(compared, entity);
    else painter.shapes(shapes);
    painter.highlight(selected);

    const contents = [plural(shapes.length, "shape"), a && b && "both sides overlaid", entity && `${entity} selected`];
    const step = (compared ?? drawing)?.step;
    canvas.ariaLabel = drawing ? `Scene at step ${step}: ${contents.filter(Boolean).join(", ")}` : "Scene";
    const target = session.status?.target?.label;
    const keys = compared?.sides.map(({ label, shapes }) => (shapes ? label : "no drawing at this step"));
    fillIfChanged(this.legend, [target, keys], () => legend(keys, target));
  }
}

function legend(keys: string[] | undefined, target: string | undefined): Child[] {
  if (!keys) return [target !== undefined && `Run on ${target}`];
  return keys.map((text, index) => sideKey(letterOf(index), text));
}

function coloursOf(element: Element): Colours {
  const style = getComputedStyle(element);
  const variable = (name: string) => style.getPropertyValue(name);
  return {
    ink: style.color,
    paper: variable("--vscode-editor-background"),
    a: variable("--side-a"),
    b: variable("--side-b"),
    differs: variable("--differs"),
    font: style.fontFamily,
    faded: Number(variable("--faded")),
  };
}
