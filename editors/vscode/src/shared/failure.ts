import type { Problem } from "./protocol";

export const ErrorCode = {
  cancelled: -32800,
  contentModified: -32801,
  superseded: -32802,
  failed: -32803,
} as const;

/** An error in a form that survives being posted between the daemon, the host and the webview. */
export interface FailureData {
  code: number;
  problem: EditorProblem;
}

/** A problem of the daemon's, or one with the daemon itself. */
export interface EditorProblem
  extends Omit<Problem, "kind" | "code" | "text">, Partial<Pick<Problem, "code" | "text">> {
  kind: Problem["kind"] | "daemon";
}

/** Whether a problem only says why no target is run, with nothing broken. */
export function isHarmless({ kind }: EditorProblem): boolean {
  return kind === "noTarget" || kind === "log" || kind === "untrusted";
}

export class Failure extends Error implements FailureData {
  constructor(
    readonly code: number,
    readonly problem: EditorProblem,
  ) {
    super(problem.message);
  }

  static of(kind: EditorProblem["kind"], message: string, code: number = ErrorCode.failed): Failure {
    return new Failure(code, { kind, message });
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    return Failure.of("daemon", error instanceof Error ? error.message : String(error));
  }

  static cancelled(): Failure {
    return Failure.of("request", "the request was cancelled", ErrorCode.cancelled);
  }

  /** Whether something newer made the answer needless, so that the user need not hear of it. */
  get routine(): boolean {
    return (
      this.code === ErrorCode.cancelled || this.code === ErrorCode.contentModified || this.code === ErrorCode.superseded
    );
  }
}
