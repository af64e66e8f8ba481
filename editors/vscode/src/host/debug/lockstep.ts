import type { Status } from "../../shared/protocol";
import { seekRequest, type DapMessage } from "./messages";

/** How long the playhead must rest before the debugger follows it. */
export const restMs = 150;

const debuggerMoves = ["next", "stepBack", "stepIn", "stepOut", "continue", "reverseContinue", "goto", "restart"];

type Seek = (step: number) => Promise<void>;

/** Keeps a debugger and an editor on one step, whichever moves. It knows nothing of VS Code. */
export class Lockstep {
  /** Where the debugger last stopped. */
  step?: number;
  /** Where the editor last rested, or was sent. */
  private playhead?: number;
  /** The next stop answers a seek of ours. Passing it on would pull back an editor that has moved since. */
  private echoDue = false;
  private resting?: NodeJS.Timeout;
  private readonly editor: Latest;
  private readonly debugger: Latest;

  /** Neither seek may reject. */
  constructor(seekEditor: Seek, seekDebugger: Seek) {
    this.editor = new Latest(seekEditor);
    this.debugger = new Latest(seekDebugger);
  }

  adapterSent({ type, command = "", event, body }: DapMessage): void {
    if (type === "response" && command === seekRequest) this.echoDue = true;
    if (type === "response" && debuggerMoves.includes(command)) this.echoDue = false;
    if (event !== "stopped" || body?.step === undefined) return;
    this.step = body.step;
    if (!this.echoDue) this.leadEditor();
    this.echoDue = false;
  }

  editorMoved({ step, playing, approximate }: Pick<Status, "step" | "playing" | "approximate">): void {
    if (this.editor.busy || this.step === undefined) return;
    clearTimeout(this.resting);
    // A status also comes with a new speed, which must not interrupt a search.
    if (playing || approximate || step === this.playhead) return;
    this.resting = setTimeout(() => this.debugger.go((this.playhead = step)), restMs);
  }

  leadEditor(): void {
    if (this.step === undefined) return;
    this.cancel();
    this.editor.go((this.playhead = this.step));
  }

  /** Drops the moves that have not begun. */
  cancel(): void {
    clearTimeout(this.resting);
    this.debugger.drop();
    this.editor.drop();
  }
}

/** Has one seek in flight, and only the newest waiting. */
class Latest {
  busy = false;
  private waiting?: number;

  constructor(private readonly seek: Seek) {}

  go(step: number): void {
    this.waiting = step;
    if (!this.busy) void this.drain();
  }

  drop(): void {
    this.waiting = undefined;
  }

  private async drain(): Promise<void> {
    this.busy = true;
    for (let step; (step = this.waiting) !== undefined; ) {
      this.waiting = undefined;
      await this.seek(step);
    }
    this.busy = false;
  }
}
