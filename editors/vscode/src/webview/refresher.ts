import { Failure } from "../shared/failure";

/** Runs one fetch at a time. Any number of requests during it give one more, so nothing stale queues up. */
export class Refresher {
  private running?: AbortController;
  private wanted = false;

  /** @param restMs how long to wait between one fetch and the next. */
  constructor(
    private readonly fetch: (signal: AbortSignal) => Promise<void>,
    private readonly failed: (failure: Failure) => void,
    private readonly restMs: () => number = () => 0,
  ) {}

  request(): void {
    this.wanted = true;
    if (!this.running) void this.drain();
  }

  /** Like request, but the running fetch is no longer worth finishing. */
  restart(): void {
    this.running?.abort();
    this.request();
  }

  cancel(): void {
    this.wanted = false;
    this.running?.abort();
  }

  private async drain(): Promise<void> {
    while (this.wanted) {
      this.wanted = false;
      const { signal } = (this.running = new AbortController());
      try {
        await this.fetch(signal);
      } catch (error) {
        const failure = Failure.from(error);
        if (!failure.routine && !signal.aborted) this.failed(failure);
      }
      const rest = signal.aborted ? 0 : this.restMs();
      if (rest > 0) await new Promise((resolve) => setTimeout(resolve, rest));
    }
    this.running = undefined;
  }
}
