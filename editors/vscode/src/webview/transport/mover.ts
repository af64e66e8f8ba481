import type { CallOptions } from "../../shared/bridge";
import { Emitter } from "../../shared/emitter";
import { Refresher } from "../refresher";

type Move =
  | { method: "replay/seek"; params: { step: number; approximate: boolean } }
  | { method: "replay/step" | "replay/frame"; params: { count: number } };

/** A rough seek that takes longer gives way to a newer one. Quicker ones finish, so that the picture keeps moving. */
const slowSeekMs = 1000;

/** Moves the playhead, one request at a time. Only a seek takes the place of the moves that wait. */
export class Mover {
  readonly changed = new Emitter();
  progress?: string;
  error?: string;
  private waiting: Move[] = [];
  private sent?: { move: Move; since: number };
  private readonly refresher = new Refresher(
    (signal) => this.sendNext(signal),
    ({ message }) => {
      this.error = message;
      this.changed.fire();
    },
  );

  constructor(private readonly send: (move: Move, options: CallOptions) => Promise<unknown>) {}

  /** The step that is being sought, if one is. */
  get destination(): number | undefined {
    const move = this.waiting.at(-1) ?? this.sent?.move;
    return move?.method === "replay/seek" ? move.params.step : undefined;
  }

  get busy(): boolean {
    return this.waiting.length > 0 || this.sent !== undefined;
  }

  seek(step: number, approximate = false): void {
    const { sent } = this;
    const slow = sent && Date.now() - sent.since > slowSeekMs;
    // An exact seek may have to wait for the whole straight run.
    const exact = sent?.move.method === "replay/seek" && !sent.move.params.approximate;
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

  private async sendNext(signal: AbortSignal): Promise<void> {
    const move = this.waiting.shift();
    if (!move) return;
    if (this.waiting.length > 0) this.refresher.request();
    this.error = undefined;
    this.sent = { move, since: Date.now() };
    const onProgress = (message: string) => {
      this.progress = message;
      this.changed.fire();
    };
    try {
      await this.send(move, { signal, onProgress });
    } finally {
      this.sent = this.progress = undefined;
      this.changed.fire();
    }
  }
}
