import { session } from "../host";
import { mover, seek } from "../transport/playback";

/** Most double clicks are over by then. The page cannot ask for the system's own limit. */
const doubleClickMs = 250;

/** Seeks on a click, but not on the first half of a double click. */
export class ClickSeek {
  private waiting?: { step: number; timer: number };
  /** Where the playhead was before the last click moved it. */
  private cameFrom?: number;

  constructor() {
    // A key that follows the click acts from the clicked step.
    window.addEventListener("keydown", () => this.finish(), { capture: true });
  }

  click(step: number): void {
    this.forget();
    this.waiting = { step, timer: window.setTimeout(() => this.finish(), doubleClickMs) };
  }

  /** Takes the last click back, also if its seek has been made. */
  undo(): void {
    if (this.cameFrom !== undefined) seek(this.cameFrom);
    this.forget();
  }

  forget(): void {
    clearTimeout(this.waiting?.timer);
    this.waiting = undefined;
    this.cameFrom = undefined;
  }

  private finish(): void {
    if (!this.waiting) return;
    const { step } = this.waiting;
    this.forget();
    this.cameFrom = mover.destination ?? session.status?.step;
    seek(step);
  }
}
