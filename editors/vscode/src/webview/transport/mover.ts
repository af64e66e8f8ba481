import type { CallOptions } from "../../shared/bridge";
import { Emitter } from "../../shared/emitter";
import { Refresher } from "../refresher";

type Move =
  | { method: "replay/seek"; params: { step: number; approximate: boolean } }
  | { method: "replay/step" | "replay/frame"; params: { count: number } };

/** A rough seek that takes longer gives way to a newer one. Quicker ones finish, so that the picture keeps moving. */
const patienceMs = 1000;

/** Moves the playhead, one request at a time. Only a seek takes the place of the moves that wait. */
export class Mover {
  readonly changed = new Emitter();
  progress?: string;
  error?: string;
  private waiting: Move[] = [];
  private flying?: { move: Move; since: number };
  private readonly refresher = new Refresher(
    (signal) => this.fly(signal),
    ({ message }) => {
      this.error = message;
      this.changed.fire();
    },
  );

  constructor(private readonly send: (move: Move, options: CallOptions) => Promise<unknown>) {}

  /** The step that is being sought, if one is. */
  get destination(): number | undefined {
    const move = this.waiting.at(-1) ?? this.flying?.move;
    return move?.method === "replay/seek" ? move.params.step : undefined;
  }

  get busy(): boolean {
    return this.waiting.length > 0 || this.flying !== undefined;
  }

  seek(step: number, approximate = false): void {
    const { flying } = this;
    const slow = flying && Date.now() - flying.since > patienceMs;
    // An exact seek may have to wait for the whole straight run.
    const exact = flying?.move.method === "replay/seek" && !flying.move.params.approximate;
    this.waiting = [{ method: "replay/seek", params: { step, approximate } }];
    if (exact || slow) this.refresher.restart();
    else this.refresher.request();
    this.changed.fire();
  }

  /** Presses of one key that come faster than the target add up to one move. */
  advance(method: "replay/step" | "replay/frame", count: number): void {
    const last = this.waiting.at(-1);
    // Moves in both directions would not add up at either end of the recording.
    if (last?.method === method && last.params.count * count > 0) last.params.count += count;
    else this.waiting.push({ method, params: { count } });
    this.refresher.request();
  }

  cancel(): void {
    this.waiting = [];
    this.refresher.cancel();
  }

  private async fly(signal: AbortSignal): Promise<void> {
    const move = this.waiting.shift();
    if (!move) return;
    if (this.waiting.length > 0) this.refresher.request();
    this.error = undefined;
    this.flying = { move, since: Date.now() };
    const onProgress = (message: string) => {
      this.progress = message;
      this.changed.fire();
    };
    try {
      await this.send(move, { signal, onProgress });
    } finally {
      this.flying = this.progress = undefined;
      this.changed.fire();
    }
  }
}
