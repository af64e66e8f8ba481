import type { CallOptions } from "../shared/bridge";
import { Failure } from "../shared/failure";
import type { AnalysisState } from "../shared/messages";

/** Runs a long analysis for one session when the user asks for it, and keeps its last report. */
export class Analysis<Report> {
  private current: AnalysisState<Report> = { running: false };
  private running?: AbortController;
  private analysed?: string;

  /** @param revision names what is analysed, as it is now. It gives nothing while that cannot be used. */
  constructor(
    private readonly analyse: (options: CallOptions) => Promise<Report>,
    private readonly revision: () => string | undefined,
    private readonly changed: () => void,
  ) {}

  get state(): AnalysisState<Report> {
    const isCurrent = this.analysed !== undefined && this.analysed === this.revision();
    return { ...this.current, outdated: this.current.report !== undefined && !isCurrent };
  }

  /**
   * The old report stays until there is a new one.
   * Returns whether there is: the analysis may fail, be cancelled, or be running already.
   */
  async run(): Promise<boolean> {
    if (this.running) return false;
    const running = new AbortController();
    this.running = running;
    const { report } = this.current;
    this.set({ running: true, report });
    const onProgress = (progress: string) => {
      if (this.running === running) this.set({ running: true, report, progress });
    };
    const answer = await this.analyse({ signal: running.signal, onProgress }).catch(
      (error: unknown) => Failure.from(error),
    );
    if (this.running !== running) return false;
    this.running = undefined;
    if (answer instanceof Failure) {
      this.set({ running: false, report, problem: answer.problem });
      return false;
    }
    // The daemon reloads before it begins, and fails the request if it reloads again.
    this.analysed = this.revision();
    this.set({ running: false, report: answer });
    return true;
  }

  cancel(): void {
    if (this.running) this.stop({ running: false, report: this.current.report, cancelled: true });
  }

  /** Cancels, and drops the report. */
  forget(): void {
    this.stop({ running: false });
  }

  private stop(state: AnalysisState<Report>): void {
    this.running?.abort();
    this.running = undefined;
    this.set(state);
  }

  private set(state: AnalysisState<Report>): void {
    this.current = state;
    this.changed();
  }
}
