// Values stay the text that the daemon sent: a JavaScript number would lose 64-bit integers.

import type { Field } from "../shared/protocol";

export function clockTime(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  const pad = (value: number) => String(Math.floor(value)).padStart(2, "0");
  const [hours, minutes] = [Math.floor(hundredths / 360_000), Math.floor(hundredths / 6000) % 60];
  const start = hours > 0 ? `${hours}:${pad(minutes)}` : minutes;
  return `${start}:${pad((hundredths / 100) % 60)}.${pad(hundredths % 100)}`;
}

export function isNumberText(json: string | null): boolean {
  return json !== null && /^(-?\d|"(NaN|-?Infinity)"$)/.test(json);
}

/** Splits a value around the part that differs from another. In a number that part runs to the last digit. */
export function splitAtDifference(value: string, other: string): [before: string, differing: string, after: string] {
  let start = 0;
  for (const character of value) {
    if (!other.startsWith(character, start)) break;
    start += character.length;
  }
  const [rest, otherRest] = [value.slice(start), other.slice(start)];
  let shared = 0;
  while (shared < rest.length && rest.at(-1 - shared) === otherRest.at(-1 - shared)) shared++;
  // What follows starts between two words or numbers, and so never inside a character.
  const after = rest.slice(rest.length - shared).replace(/^[^\s",:\]})]*/, "");
  return [value.slice(0, start), rest.slice(0, rest.length - after.length), after];
}

/** Past this a distance in ULPs says nothing that the values do not, and past 2^53 it arrives rounded. */
const mostUlps = 1_000_000;

export function describeDifference({ kind, ulps, ulps32, renumbered }: Field): string {
  if (renumbered) return `${renumbered.objects} renumbered`;
  if (kind !== "changed") return { added: "only in B", removed: "only in A", reordered: "reordered" }[kind];
  const distance = ulps32 ?? ulps;
  if (distance === undefined || distance > mostUlps) return "";
  return `${distance} ${ulps32 === undefined ? "" : "float32 "}ULP${distance === 1 ? "" : "s"}`;
}
