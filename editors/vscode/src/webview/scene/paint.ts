import type { Moment, Shape } from "../../shared/protocol";
import { bounds, centre, corners, enclosingPaths, toScreen, type Camera, type Size } from "./geometry";

export interface Colours {
  ink: string;
  paper: string;
  a: string;
  b: string;
  differs: string;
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
  /** Where names have been written. */
  private readonly labels: [number, number][] = [];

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

  /**
   * Both sides at once: what they share fades, side A is solid, and side B is dashed over it.
   * One side may have no drawing. The selected entity gets no ring here.
   */
  overlay(moment: Moment, selected?: string): void {
    const [a, b] = [moment.sides[0].shapes, moment.sides[1].shapes];
    const [ofA, ofB] = [differingShapes(moment, a, b), differingShapes(moment, b, a)];
    const shared = (a ?? b ?? []).filter((shape) => !ofA.has(shape) && !ofB.has(shape));
    this.shapes(shared, { alpha: ofA.size + ofB.size > 0 ? this.colours.faded : 1 });
    this.shapes([...ofA], { colour: this.colours.a });
    this.shapes([...ofB], { colour: this.colours.b, hollow: true });
    const entities = new Set([...ofA, ...ofB].flatMap(({ entity }) => entity ?? []));
    if (entities.size > mostRings) return;
    for (const entity of entities) {
      const owned = (shapes: Shape[] = []) => shapes.filter((shape) => shape.entity === entity);
      if (entity !== selected) this.ring(owned(a).length > 0 ? owned(a) : owned(b), this.colours.differs, 1.5);
    }
  }

  /** Points at one entity, on each side that draws it. Its name goes beside the first. */
  highlight(sides: { shapes: Shape[]; colour: string }[]): void {
    sides.forEach(({ shapes, colour }, index) => this.ring(shapes, colour, 3, index));
  }

  /**
   * A difference of a few ULPs is far below a pixel, so it has to be pointed at.
   * Each further ring of an entity is wider, so that they all show.
   */
  private ring(shapes: Shape[], colour: string, lineWidth: number, earlierRings = 0): void {
    const box = bounds(shapes);
    if (!box) return;
    const { context } = this;
    const [x, y] = this.point(...centre(box));
    const size = Math.hypot(box.right - box.left, box.top - box.bottom) * this.camera.scale;
    const radius = size / 2 + 6 + 4 * earlierRings;
    context.globalAlpha = 1;
    context.setLineDash(earlierRings > 0 ? [6, 3] : []);
    context.strokeStyle = colour;
    context.lineWidth = lineWidth;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
    if (earlierRings === 0) this.label(shapes[0]?.entity ?? "", x, y, radius + 3 * lineWidth);
  }

  /** Writes a name at some distance beside a point, clear of the names before it. */
  private label(name: string, x: number, y: number, distance: number): void {
    const { context, colours } = this;
    const lineHeight = 15;
    context.font = `12px ${colours.font}`;
    const { width } = context.measureText(name);
    const margin = 4;
    const left = x + distance + width + margin < this.size.width ? x + distance : x - distance - width;
    let top = y;
    const isInTheWay = ([otherLeft, otherTop]: [number, number]) =>
      Math.abs(otherTop - top) < lineHeight && Math.abs(otherLeft - left) < width;
    while (this.labels.some(isInTheWay)) top += lineHeight;
    this.labels.push([left, top]);
    context.textAlign = "left";
    context.textBaseline = "middle";
    context.strokeStyle = colours.paper;
    context.fillStyle = colours.ink;
    context.lineWidth = 5;
    context.strokeText(name, left, top);
    context.fillText(name, left, top);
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

/** Those of one side's shapes whose entity has a differing field, or that the other side does not draw. */
function differingShapes({ fields, fieldCount }: Moment, own: Shape[] = [], other: Shape[] = own): Set<Shape> {
  const paths = enclosingPaths(fields);
  const listIsCut = fieldCount > fields.length;
  let drawn: Set<string> | undefined;
  const differs = (shape: Shape) => {
    if (shape.entity && paths.has(shape.entity)) return true;
    if (shape.entity && !listIsCut) return false;
    drawn ??= new Set(other.map((each) => JSON.stringify(each)));
    return !drawn.has(JSON.stringify(shape));
  };
  return new Set(own.filter(differs));
}
