import { clamp } from "../../shared/clamp";
import type { Layout } from "../../shared/protocol";

export interface Span {
  from: number;
  to: number;
}

/** Each step is a cell, and this is its middle. */
export function xOfStep({ left, right, from, to }: Layout, step: number): number {
  return left + ((step - from + 0.5) / (to - from + 1)) * (right - left);
}

export function stepAtX({ left, right, from, to }: Layout, x: number): number {
  const cell = Math.floor(((x - left) / (right - left)) * (to - from + 1));
  return clamp(from + cell, from, to);
}

const fewestSteps = 4;

/** A span of factor times the width around a step, or undefined once that is the whole. */
export function zoomSpan(shown: Span, whole: Span, centre: number, factor: number): Span | undefined {
  const width = Math.max(Math.round((shown.to - shown.from) * factor), fewestSteps);
  if (width >= whole.to - whole.from) return undefined;
  const from = clamp(centre - Math.floor(width / 2), whole.from, whole.to - width);
  return { from, to: from + width };
}
