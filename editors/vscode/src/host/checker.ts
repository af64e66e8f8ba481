import type { CallOptions } from "../shared/bridge";
import { Failure } from "../shared/failure";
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
  private sinceAsked = { reloaded: false, checked: false };

  constructor(
    private readonly bisect: (options: CallOptions) => Promise<Verdict>,
    private readonly changed: () => void,
  ) {}

  /** Asks for the verdict. The old one stays on show meanwhile. */
  async ask(): Promise<void> {
    this.asking?.abort();
    const asking = (this.asking = new AbortController());
    this.sinceAsked = { reloaded: false, checked: false };
    this.set({ verdict: this.state.verdict, running: true, cancellable: true });
    const onProgress = (progress: string) => this.asking === asking && this.set({ ...this.state, progress });
    const answer = await this.bisect({ signal: asking.signal, onProgress }).catch((error: unknown) => Failure.from(error));
    if (this.asking !== asking) return;
    this.asking = undefined;
    this.repeated = !(answer instanceof Failure);
    const { reloaded, checked } = this.sinceAsked;
    const again = checked || (reloaded && !this.repeated);
    if (!(answer instanceof Failure)) this.set({ verdict: answer, running: again || reloaded });
    else if (!again) this.set(answer.routine ? { running: false } : { running: false, problem: answer.problem });
    if (again) void this.ask();
  }

  cancel(): void {
    if (this.asking) this.forget({ running: false, cancelled: true });
  }

  /** Drops the verdict, as the question has changed or can no longer be asked. */
  forget(state: CheckState = { running: false }): void {
    this.asking?.abort();
    this.asking = undefined;
    this.repeated = false;
    this.set(state);
  }

  /** One of the sides has a new revision. */
  reloaded(): void {
    if (this.asking) this.sinceAsked.reloaded = true;
    else if (this.repeated) this.set({ ...this.state, running: true });
    else void this.ask();
  }

  checked({ verdict, problem, change, previousStep }: Checked, outdated: boolean): void {
    // It may be of the comparison before the one being asked for.
    if (this.asking) this.sinceAsked.checked = true;
    else if (this.repeated) this.set({ running: outdated, verdict, problem, change, previousStep: previousStep ?? undefined });
  }

  private set(state: CheckState): void {
    this.state = state;
    this.changed();
  }
}
