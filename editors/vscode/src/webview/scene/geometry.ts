import { clamp } from "../../shared/clamp";
import type { Field, Shape } from "../../shared/protocol";

export interface Box {
  left: number;
  right: number;
  bottom: number;
  top: number;
}

/** The world's point at the middle of the view, and pixels per unit. */
export interface Camera {
  x: number;
  y: number;
  scale: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A shape's corners, or those of the box around it, as x0, y0, x1, y1 and so on. */
export function corners(shape: Shape): number[] {
  const { kind, x = 0, y = 0, radius = 0, width = 0, height = 0, angle = 0, points = [], text = "" } = shape;
  if (kind === "line" || kind === "polygon") return points;
  const averageLetterWidth = 0.55;
  const fullWidth = kind === "text" ? text.length * height * averageLetterWidth : width;
  const [w, h] = kind === "circle" ? [radius, radius] : [fullWidth / 2, height / 2];
  const [cos, sin] = kind === "rect" ? [Math.cos(angle), Math.sin(angle)] : [1, 0];
  const place = (dx: number, dy: number) => [x + dx * cos - dy * sin, y + dx * sin + dy * cos];
  return [...place(-w, -h), ...place(w, -h), ...place(w, h), ...place(-w, h)];
}

export function bounds(shapes: Shape[]): Box | undefined {
  const box = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  for (const shape of shapes) {
    corners(shape).forEach((value, index) => {
      const [low, high] = index % 2 === 0 ? (["left", "right"] as const) : (["bottom", "top"] as const);
      box[low] = Math.min(box[low], value);
      box[high] = Math.max(box[high], value);
    });
  }
  return Object.values(box).every(Number.isFinite) ? box : undefined;
}

export function fit({ left, right, bottom, top }: Box, { width, height }: Size): Camera {
  const margin = 0.94;
  const scale = margin * Math.min(width / (right - left), height / (top - bottom));
  return { x: (left + right) / 2, y: (bottom + top) / 2, scale: Number.isFinite(scale) && scale > 0 ? scale : 1 };
}

export function toScreen(camera: Camera, size: Size, x: number, y: number): [number, number] {
  return [size.width / 2 + (x - camera.x) * camera.scale, size.height / 2 - (y - camera.y) * camera.scale];
}

export function toWorld(camera: Camera, size: Size, x: number, y: number): [number, number] {
  return [camera.x + (x - size.width / 2) / camera.scale, camera.y - (y - size.height / 2) / camera.scale];
}

/** Zooms so that the world's point under a pixel stays there. */
export function zoomAt(camera: Camera, size: Size, x: number, y: number, factor: number): Camera {
  const scale = clamp(camera.scale * factor, 1e-9, 1e12);
  const [worldX, worldY] = toWorld(camera, size, x, y);
  const kept = camera.scale / scale;
  return { x: worldX + (camera.x - worldX) * kept, y: worldY + (camera.y - worldY) * kept, scale };
}

/** The smallest entity whose box is within reach of a point. */
export function entityAt(shapes: Shape[], x: number, y: number, reach: number): string | undefined {
  let best: { entity?: string; area: number } = { area: Infinity };
  for (const shape of shapes) {
    const box = shape.entity ? bounds([shape]) : undefined;
    if (!box || x < box.left - reach || x > box.right + reach) continue;
    if (y < box.bottom - reach || y > box.top + reach) continue;
    const area = (box.right - box.left) * (box.top - box.bottom);
    if (area < best.area) best = { entity: shape.entity, area };
  }
  return best.entity;
}

/** Every path that holds one of the fields: bodies and bodies[id=3] for bodies[id=3].x. */
export function enclosingPaths(fields: Pick<Field, "path">[]): Set<string> {
  const paths = new Set<string>();
  for (const { path } of fields) {
    paths.add(path);
    for (const { index } of path.matchAll(/[.[]/g)) paths.add(path.slice(0, index));
  }
  return paths;
}

/** The shapes of the innermost entity that holds a field. */
export function shapesOfField(shapes: Shape[], path: string): Shape[] {
  const paths = enclosingPaths([{ path }]);
  const holders = shapes.filter(({ entity }) => entity && paths.has(entity));
  const longest = holders.reduce((most, { entity = "" }) => Math.max(most, entity.length), 0);
  return holders.filter(({ entity }) => entity?.length === longest);
}

export function centre({ left, right, bottom, top }: Box): [number, number] {
  return [(left + right) / 2, (bottom + top) / 2];
}
