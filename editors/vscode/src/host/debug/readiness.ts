import type { DapBreakpoint, DapMessage } from "./messages";

/** Reads another debugger's messages, to tell when the user's breakpoints are set. It knows nothing of VS Code. */
export class Readiness {
  private attached = false;
  private configured = false;
  /** The request that VS Code makes once it has sent every breakpoint. */
  private lastOfConfiguration = "threads";
  /** What each unanswered request sets: a source's breakpoints, or one of the other kinds. */
  private readonly asked = new Map<number | undefined, string>();
  private readonly sets = new Map<string, DapBreakpoint[]>();

  /** Whether the debugger has the process, and has answered for every breakpoint. */
  get ready(): boolean {
    return this.attached && this.configured && this.asked.size === 0;
  }

  /** For each breakpoint, whether the debugger has found its place in the process. */
  get verified(): boolean[] {
    return [...this.sets.values()].flat().map(({ verified }) => verified);
  }

  clientSent({ type, seq, command = "", arguments: given }: DapMessage): void {
    if (type === "request" && /^set\w*Breakpoints$/.test(command))
      this.asked.set(seq, `${command} ${given?.source?.path ?? ""}`);
  }

  adapterSent({ type, request_seq, command, event, success, body }: DapMessage): void {
    if (event === "breakpoint" && body?.breakpoint) this.update(body.breakpoint, body.reason === "removed");
    if (type !== "response") return;
    if (success && (command === "attach" || command === "launch")) this.attached = true;
    if (command === "initialize" && body?.supportsConfigurationDoneRequest)
      this.lastOfConfiguration = "configurationDone";
    if (command === this.lastOfConfiguration) this.configured = true;
    const set = this.asked.get(request_seq);
    this.asked.delete(request_seq);
    if (set && command !== "setExceptionBreakpoints") this.sets.set(set, body?.breakpoints ?? []);
  }

  private update(changed: DapBreakpoint, removed: boolean): void {
    if (changed.id === undefined) return;
    for (const [name, set] of this.sets)
      this.sets.set(
        name,
        set.flatMap((old) => (old.id !== changed.id ? [old] : removed ? [] : [changed])),
      );
  }
}
