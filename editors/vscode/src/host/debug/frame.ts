// VS Code selects only a stack frame that has a source, and shows no variables until one is selected.

import * as vscode from "vscode";

/** VS Code takes a moment to read a stack, and does not say when it has. */
const retryMs = [10, 30, 100, 300, 1000, 3000];

let retrying: NodeJS.Timeout | undefined;
let yielded = false;
const sourceless = new WeakSet<vscode.DebugSession>();

export function setSourceless(session: vscode.DebugSession, is: boolean): void {
  if (is) sourceless.add(session);
  else sourceless.delete(session);
}

function isSourceless(session: vscode.DebugSession | undefined): boolean {
  return session !== undefined && sourceless.has(session);
}

export function keepFrameSelected(): vscode.Disposable {
  return vscode.debug.onDidChangeActiveStackItem((item) => {
    if (item instanceof vscode.DebugThread) selectFrame();
    else if (item) yielded = false;
  });
}

export function selectFrame(tries = 0): void {
  clearTimeout(retrying);
  if (tries === retryMs.length) return;
  retrying = setTimeout(() => {
    if (yielded || !isSourceless(vscode.debug.activeDebugSession)) return;
    if (vscode.debug.activeStackItem instanceof vscode.DebugStackFrame) return;
    // callStackTop, too, would pass over the frame.
    void vscode.commands.executeCommand("workbench.action.debug.callStackBottom");
    selectFrame(tries + 1);
  }, retryMs[tries]);
}

/** Lets go of the replay's frame while `work` runs. VS Code would not leave it for another debugger's breakpoint. */
export async function yieldingFrame<T>(work: () => Promise<T>): Promise<T> {
  if (!isSourceless(vscode.debug.activeDebugSession)) return work();
  yielded = true;
  try {
    await vscode.commands.executeCommand("workbench.action.debug.callStackTop");
    return await work();
  } finally {
    yielded = false;
    selectFrame();
  }
}
