import type { EditorProblem } from "../../shared/failure";
import { sentence } from "../../shared/wording";
import { Refresher } from "../refresher";
import { readingRestMs } from "../transport/playback";

/** One tab of the inspector. It fetches only while it is on show. */
export interface Pane {
  element: HTMLElement;
  refresh(): void;
  /** Another tab has taken its place. */
  leave?(): void;
}

export function paneRefresher(
  fetch: (signal: AbortSignal) => Promise<void>,
  failed: (message: string, problem: EditorProblem) => void,
): Refresher {
  return new Refresher(fetch, ({ problem }) => failed(sentence(problem.message), problem), readingRestMs);
}
