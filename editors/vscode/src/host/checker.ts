import type { CallOptions } from "../shared/bridge";
import { ErrorCode, Failure } from "../shared/failure";
import type { CheckState } from "../shared/messages";
import type { Checked, Verdict } from "../shared/protocol";

/**
 * Keeps one player's verdict current. The daemon repeats the last comparison
 * after each reload, so this only has to ask once, and tell which answers are
 * to the present question.
 */
export class Checker {
  state: CheckState = { running: false };
  private asking?: AbortController;
  /** Whether the comparison that the daemon repeats is known to be the present one. */
  private repeated = false;
  /** What came during the present request: a reload that is not checked yet, and the last check. */
  private sinceAsked: { reloaded: boolean; check?: CheckState } = { reloaded: false };
  /** The user cancelled during the present reload, so its end must not start the check again. */
  private ignoresReload = false;

  /** @param bisect calls `sent` as the request goes to the daemon, which repeats it even if it fails. */
  constructor(
    private readonly bisect: (options: CallOptions, sent: () => void) => Promise<Verdict>,
    private readonly changed: () => void,
  ) {}

  /** Asks for the verdict. The old one stays on show meanwhile. */
  async ask(): Promise<void> {
    this.asking?.abort();
    const asking = (this.asking = new AbortController());
    const wasRepeated = this.repeated;
    let wasSent = false;
    this.ignoresReload = false;
    this.sinceAsked = { reloaded: false };
    this.set({ verdict: this.state.verdict, running: true, cancellable: true });
    const onProgress = (progress: string) => this.asking === asking && this.set({ ...this.state, progress });
    const answer = await this.bisect({ signal: asking.signal, onProgress }, () => (wasSent = true)).catch(
      (error: unknown) => Failure.from(error),
    );
    if (this.asking !== asking) return;
    this.asking = undefined;
    this.repeated = wasSent || !(answer instanceof Failure);
    const { reloaded, check } = this.sinceAsked;
    // A check may be of the comparison before the one that was asked for.
    const again = check ? !wasRepeated : reloaded && !this.repeated;
    const running = again || reloaded;
    if (check && !again) this.set({ ...check, running });
    else if (!(answer instanceof Failure)) this.set({ verdict: answer, running });
    else if (running) this.set({ verdict: this.state.verdict, running });
    else
      this.set({
        running,
        problem: answer.routine && answer.code !== ErrorCode.contentModified ? undefined : answer.problem,
      });
    if (again) void this.ask();
  }

  /** @param reloading says that a side is being built or started again, which the check itself may have caused. */
  cancel(reloading = false): void {
    if (!this.asking) return;
    this.forget({ running: false, cancelled: true });
    this.ignoresReload = reloading;
  }

  /** Drops the verdict, as the question has changed or can no longer be asked. */
  forget(state: CheckState = { running: false }): void {
    this.asking?.abort();
    this.asking = undefined;
    this.repeated = false;
    this.ignoresReload = false;
    this.set(state);
  }

  /** One of the sides has begun to reload, so the verdict no longer holds. */
  outdate(): void {
    if (this.ignoresReload) return;
    this.sinceAsked.reloaded = true;
    this.set({ ...this.state, running: true });
  }

  /** One of the sides has changed, and the daemon will check again. */
  reloaded(): void {
    if (this.ignoresReload) this.ignoresReload = false;
    else if (this.asking) this.sinceAsked.reloaded = true;
    else if (this.repeated) this.set({ ...this.state, running: true });
    else void this.ask();
  }

  checked({ verdict, problem, change, previousStep }: Checked, outdated: boolean): void {
    const check = { running: outdated, verdict, problem, change, previousStep: previousStep ?? undefined };
    if (this.asking) this.sinceAsked = { reloaded: outdated, check };
    else if (this.repeated) this.set(check);
  }

  private set(state: CheckState): void {
    this.state = state;
    this.changed();
  }
}
