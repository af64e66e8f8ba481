// Where the rows of the state come from: the playhead, or the sides of the comparison.

import type { Page, SideReport, Status, TreeRequest } from "../../shared/protocol";
import { call, session } from "../host";
import { describeOrigin, letterOf } from "../side";
import { chosenSides, comparedSides, type Shown } from "./sidePicker";

export interface StatePages {
  step: number;
  pages: Page[];
  notes: string[];
  /** Whose fields the pages have. It is absent if nothing is compared. */
  listed?: Shown;
  /** The sides as this answer names them, and what is to be said of each. */
  sides?: readonly SideReport[];
  remarks?: (string | undefined)[];
  /** What the state is of, if nothing is compared. */
  label?: string;
}

/** The side that the playhead can stand for, which is quicker. It cannot where differences are to be marked. */
function sideAtPlayhead(): Shown | undefined {
  const { status, check, playheadSide } = session.state;
  return status?.target?.capabilities.state && check.verdict?.outcome !== "diverged" ? playheadSide : undefined;
}

export function sidesOfState(): Shown {
  return chosenSides() ?? sideAtPlayhead() ?? "both";
}

export function fetchState(status: Status, request: TreeRequest, signal: AbortSignal): Promise<StatePages> {
  const shown = sidesOfState();
  if (!comparedSides() || shown === sideAtPlayhead()) return fetchPlayhead(status, request, signal);
  return fetchSides(status.step, shown, request, signal);
}

async function fetchPlayhead(status: Status, request: TreeRequest, signal: AbortSignal): Promise<StatePages> {
  const { name, info, playheadSide } = session.state;
  const sides = comparedSides();
  if (!status.target && !info?.states) {
    return { step: status.step, pages: [], notes: ["This file has no states. To see them, run it on a target."] };
  }
  const { step, pages, stateFrom, notes = [] } = await call("replay/tree", request, { signal });
  if (sides) return { step, pages, notes, sides, listed: playheadSide };
  const label = stateFrom === "recorded" ? `${name}, as recorded` : `${name} on ${status.target?.label}`;
  return { step, pages, notes, label };
}

async function fetchSides(step: number, shown: Shown, request: TreeRequest, signal: AbortSignal): Promise<StatePages> {
  const side = shown === "both" ? undefined : shown;
  const { sides, pages, notes = [] } = await call("replay/diffTree", { ...request, step, side }, { signal });
  const answer = { step, pages, sides, remarks: sides.map(describeOrigin) };
  const lacking = sides.flatMap(({ stateFrom }, index) => (stateFrom ? [] : [letterOf(index)]));
  const [first] = lacking;
  if (!first) return { ...answer, notes, listed: shown };
  if (lacking.length === 2) return { ...answer, notes: [`Neither side has a state of step ${step}.`, ...notes] };
  const other = first === "a" ? "b" : "a";
  const rest = shown === first ? "" : `, so this is ${other.toUpperCase()} alone`;
  const note = `${first.toUpperCase()} has no state of step ${step}${rest}.`;
  return { ...answer, notes: [note, ...notes], listed: shown === first ? undefined : other };
}
