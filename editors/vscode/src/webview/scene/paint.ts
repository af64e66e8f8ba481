import type { Moment, Shape } from "../../shared/protocol";
import { bounds, corners, enclosingPaths, toScreen, type Camera, type Size } from "./geometry";

export interface Colours {
  ink: string;
  paper: string;
  a: string;
  b: string;
  font: string;
  /** The opacity of what both sides share. */
  faded: number;
}

interface Pen {
  /** In place of the shape's own. */
  colour?: string;
  alpha?: number;
  hollow?: boolean;
}

/** Beyond this many, rings and names would hide the scene. */
const mostRings = 8;

/** Draws in screen coordinates, so that lines keep their width at any zoom. */
export class Painter {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly camera: Camera,
    private readonly size: Size,
    private readonly colours: Colours,
  ) {}

  shapes(shapes: Shape[], pen: Pen = {}): void {
    const { context } = this;
    context.lineJoin = "round";
    context.lineWidth = pen.colour ? 1.6 : 1.2;
    context.globalAlpha = pen.alpha ?? 1;
    context.setLineDash(pen.hollow ? [4, 2] : []);
    for (const shape of shapes) {
      context.fillStyle = context.strokeStyle = pen.colour ?? shape.color ?? this.colours.ink;
      if (shape.kind === "text") this.text(shape);
      else this.outline(shape, !pen.hollow && !shape.outline && shape.kind !== "line");
    }
  }

  /** Both sides at once: what they share fades, side A is solid, and side B is dashed over it. One side may have no drawing. */
  overlay(moment: Moment): void {
    const [a, b] = [moment.sides[0].shapes, moment.sides[1].shapes];
    const paths = enclosingPaths(moment.fields);
    const listIsCut = moment.fieldCount > moment.fields.length;
    const differing = (own: Shape[] = [], other: Shape[] = own) => {
      let drawn: Set<string> | undefined;
      const looksOtherwise = (shape: Shape) => !(drawn ??= new Set(other.map((each) => JSON.stringify(each)))).has(JSON.stringify(shape));
      return new Set(own.filter((shape) => (shape.entity && paths.has(shape.entity)) || ((!shape.entity || listIsCut) && looksOtherwise(shape))));
    };
    const [ofA, ofB] = [differing(a, b), differing(b, a)];
    this.shapes((a ?? b ?? []).filter((shape) => !ofA.has(shape) && !ofB.has(shape)), { alpha: ofA.size + ofB.size > 0 ? this.colours.faded : 1 });
    this.shapes([...ofA], { colour: this.colours.a });
    this.shapes([...ofB], { colour: this.colours.b, hollow: true });
    const entities = new Set([...ofA, ...ofB].flatMap(({ entity }) => entity ?? []));
    if (entities.size > mostRings) return;
    const taken: [number, number][] = [];
    for (const entity of entities) {
      const owned = (shapes: Shape[] = []) => shapes.filter((shape) => shape.entity === entity);
      this.ring(entity, owned(a).length > 0 ? owned(a) : owned(b), taken);
    }
  }

  /** A difference of a few ULPs is far below a pixel, so it has to be pointed at. */
  private ring(entity: string, shapes: Shape[], taken: [number, number][]): void {
    const box = bounds(shapes);
    if (!box) return;
    const { context, colours } = this;
    const [x, y] = this.point((box.left + box.right) / 2, (box.bottom + box.top) / 2);
    const radius = (Math.hypot(box.right - box.left, box.top - box.bottom) * this.camera.scale) / 2 + 6;
    context.setLineDash([]);
    context.fillStyle = context.strokeStyle = colours.b;
    context.lineWidth = 1.5;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();

    const lineHeight = 15;
    context.font = `12px ${colours.font}`;
    const { width } = context.measureText(entity);
    const left = x + radius + 4 + width < this.size.width ? x + radius + 4 : x - radius - 4 - width;
    let top = y;
    while (taken.some(([otherLeft, otherTop]) => Math.abs(otherTop - top) < lineHeight && Math.abs(otherLeft - left) < width)) top += lineHeight;
    taken.push([left, top]);
    context.textAlign = "left";
    context.textBaseline = "middle";
    context.strokeStyle = colours.paper;
    context.lineWidth = 5;
    context.strokeText(entity, left, top);
    context.fillText(entity, left, top);
  }

  private outline(shape: Shape, filled: boolean): void {
    const { context } = this;
    context.beginPath();
    if (shape.kind === "circle") {
      context.arc(...this.point(shape.x, shape.y), Math.abs(shape.radius ?? 0) * this.camera.scale, 0, 2 * Math.PI);
    } else if (shape.kind === "rect" || shape.kind === "polygon" || shape.kind === "line") {
      const points = corners(shape);
      for (let i = 0; i + 1 < points.length; i += 2) context.lineTo(...this.point(points[i], points[i + 1]));
      if (shape.kind !== "line") context.closePath();
    }
    if (filled) context.fill();
    context.stroke();
  }

  private text({ text = "", x, y, height = 0 }: Shape): void {
    const { context } = this;
    context.font = `${height * this.camera.scale}px ${this.colours.font}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.fillText(text, ...this.point(x, y));
  }

  private point(x = 0, y = 0): [number, number] {
    return toScreen(this.camera, this.size, x, y);
  }
}
