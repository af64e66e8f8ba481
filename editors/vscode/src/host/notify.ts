import * as vscode from "vscode";
import type { CallOptions } from "../shared/bridge";
import { Failure } from "../shared/failure";
import { plainText } from "../shared/plain";
import { sentence } from "../shared/wording";

export async function reportingErrors(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    const failure = Failure.from(error);
    if (!failure.routine) void vscode.window.showErrorMessage(plainText(sentence(failure.message)));
  }
}

/** Shows a message with one button, and does not wait for it. */
export function offer(severity: "information" | "warning", message: string, button: string, act: () => unknown): void {
  const show = severity === "warning" ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void reportingErrors(async () => {
    if (await show(plainText(message), button)) await act();
  });
}

/** Runs work under a notification with a Cancel button. */
export async function withProgress<T>(title: string, work: (options: Required<CallOptions>) => Promise<T>): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: plainText(title), cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    const onProgress = (message: string) => progress.report({ message: plainText(message) });
    try {
      return await work({ signal: controller.signal, onProgress });
    } catch (error) {
      throw controller.signal.aborted ? Failure.cancelled() : error;
    }
  });
}
