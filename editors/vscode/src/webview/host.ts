// The webview's only way out.

import { Caller, type CallOptions } from "../shared/bridge";
import { Emitter } from "../shared/emitter";
import type { EditorProblem } from "../shared/failure";
import type { Calls, FromWebview, HostAction, SessionState, ToWebview, ViewAction } from "../shared/messages";
import type { Status } from "../shared/protocol";

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview): void;
  getState(): unknown;
  setState(state: unknown): void;
};

const api = acquireVsCodeApi();
const caller = new Caller((message) => api.postMessage(message), Date.now() * 1000);

export function call<M extends keyof Calls>(
  method: M,
  params: Calls[M]["params"],
  options?: CallOptions,
): Promise<Calls[M]["result"]> {
  return caller.call(method, params, options) as Promise<Calls[M]["result"]>;
}

/** The host shows its own errors. */
export function act(action: HostAction, problem?: EditorProblem): void {
  void call("editor/act", { action, problem });
}

export const session = {
  state: { name: "", trusted: false, epoch: 0, check: { running: false } } as SessionState,
  get status(): Status | undefined {
    return this.state.status;
  },
  /** Anything but the playhead has changed. */
  changed: new Emitter(),
  /** The status may have changed. */
  moved: new Emitter<Status>(),
  /** What was fetched about the playhead no longer holds. */
  outdated: new Emitter(),
  logged: new Emitter(),
  asked: new Emitter<ViewAction>(),
};

function playheadKey({ epoch, status }: SessionState): string {
  return [epoch, status?.step, status?.approximate, status?.playing].join();
}

function update(state: SessionState, whole: boolean): void {
  const outdated = playheadKey(state) !== playheadKey(session.state);
  session.state = state;
  reportWhenDrawn();
  if (whole) session.changed.fire();
  if (!state.status) return;
  session.moved.fire(state.status);
  if (outdated) session.outdated.fire();
}

let drawRequested = false;

/** The host holds further changes back until then. */
function reportWhenDrawn(): void {
  if (drawRequested) return;
  drawRequested = true;
  requestAnimationFrame(() => {
    drawRequested = false;
    api.postMessage({ kind: "drawn" });
  });
}

export function connect(): void {
  window.addEventListener("message", ({ data: message }: MessageEvent<ToWebview>) => {
    if (message.kind === "state") update(message.state, true);
    else if (message.kind === "status") update({ ...session.state, status: message.status }, false);
    else if (message.kind === "logged") session.logged.fire();
    else if (message.kind === "action") session.asked.fire(message.action);
    else caller.receive(message);
  });
  void call("editor/ready", null);
}

/** A value that outlives the page, which VS Code drops whenever the editor is hidden. */
export function remembered<T>(key: string, initial: T): { value: T } {
  const all = () => (api.getState() ?? {}) as Record<string, unknown>;
  let current = (all()[key] ?? initial) as T;
  return {
    get value() {
      return current;
    },
    set value(next) {
      current = next;
      api.setState({ ...all(), [key]: next });
    },
  };
}
