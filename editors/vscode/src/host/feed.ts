import type { SessionState, ToWebview } from "../shared/messages";

/**
 * Sends a session's changes to its page no faster than the page draws them.
 * Changes that come meanwhile are sent as one, so the page is never behind by more than a frame.
 */
export class Feed {
  private drawing = false;
  private held?: "state" | "status";

  constructor(
    private readonly state: () => SessionState,
    private readonly post: (message: ToWebview) => void,
  ) {}

  /** @param kind is "status" if nothing else in the state has changed. */
  changed(kind: "state" | "status"): void {
    if (this.held !== "state") this.held = kind;
    if (!this.drawing) this.flush();
  }

  /** The page has drawn all that it was sent. */
  drawn(): void {
    this.drawing = false;
    this.flush();
  }

  /** Any other message comes after the changes that led to it. */
  send(message: ToWebview): void {
    this.flush();
    this.post(message);
  }

  private flush(): void {
    if (!this.held) return;
    const state = this.state();
    const { status } = state;
    this.post(this.held === "status" && status ? { kind: "status", status } : { kind: "state", state });
    this.held = undefined;
    this.drawing = true;
  }
}
